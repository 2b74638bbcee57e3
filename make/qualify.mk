GENERATORS += generate-qualify

# Go embeds only files below a package's folder.
generate-qualify:
	sed -n '/^<!-- The rest is generated/,$$p' docs/functions.md | grep '^|' > internal/qualify/functions.generated.txt
