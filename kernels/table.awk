# Turns the output of `go test -bench` into a table of each kernel against its portable twin.
/^cpu:|FAIL|^panic/ { print }

/^Benchmark/ && $6 == "ns/row" {
	sub(/^Benchmark/, "", $1)
	sub(/-[0-9]+$/, "", $1)
	level = kernel = $1
	sub(/.*\//, "", level)
	sub(/\/[^\/]*$/, "", kernel)
	if (level != "portable" && !(level in seen)) {
		seen[level] = 1
		levels[++levelCount] = level
	}
	if (level == "portable" && !((kernel, level) in best)) kernels[++count] = kernel
	if (!((kernel, level) in best) || $5 + 0 < best[kernel, level]) best[kernel, level] = $5 + 0
}

function cell(kernel, level) {
	if (!((kernel, level) in best)) return "-"
	return sprintf("%.3f (%.1fx)", best[kernel, level], best[kernel, "portable"] / best[kernel, level])
}

END {
	printf "%-26s %9s", "ns per row", "portable"
	for (j = 1; j <= levelCount; j++) printf " %15s", levels[j]
	for (i = 1; i <= count; i++) {
		printf "\n%-26s %9.3f", kernels[i], best[kernels[i], "portable"]
		for (j = 1; j <= levelCount; j++) printf " %15s", cell(kernels[i], levels[j])
	}
	print ""
}
