package orc

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"bellows.dev/bellows/engine/parquet"
)

var hiveName = regexp.MustCompile(`^_col[0-9]+$`)

var transactionNames = []string{"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"}

// matchColumns returns the file's column for each requested one, or nil.
func matchColumns(root *storedType, request parquet.Request, options Options) []*storedType {
	if slices.EqualFunc(root.names, transactionNames, strings.EqualFold) {
		leaveToSpark("it belongs to a transactional Hive table")
	}
	for _, timestamp := range options.Timestamps {
		checkTimestamp(root, timestamp)
	}
	byPlace := options.ByPlace || !slices.ContainsFunc(root.names, func(name string) bool { return !strings.HasPrefix(name, "_col") })
	// Spark and ORC disagree on which names are Hive's.
	if byPlace && !options.ByPlace && slices.ContainsFunc(root.names, func(name string) bool { return !hiveName.MatchString(name) }) {
		leaveToSpark("its names only start like Hive's")
	}
	if byPlace && (len(root.names) > options.TableColumns || len(options.Places) != len(request.Columns) || slices.Contains(options.Places, -1)) {
		leaveToSpark("its columns cannot be matched by their places")
	}
	matches, byName := make([]*storedType, len(request.Columns)), fieldsByName(root, request.CaseSensitive)
	for i, column := range request.Columns {
		if !byPlace {
			matches[i] = byName(column.Name)
		} else if place := options.Places[i]; place >= 0 && place < len(root.children) {
			matches[i] = root.children[place]
		}
	}
	return matches
}

func checkTimestamp(t *storedType, wanted Timestamp) {
	for _, place := range wanted.Path {
		if t.kind != structKind || place < 0 || place >= len(t.children) {
			return
		}
		t = t.children[place]
	}
	hasZone := t.sparkType == "timestamp" || t.sparkType == "" && t.kind == timestampKind
	if wanted.HasZone && t.sparkType == "timestamp_ntz" || !wanted.HasZone && hasZone {
		leaveToSpark("it has one kind of timestamp where the table has the other")
	}
}

// fieldsByName returns a function that finds a struct's field, or nil.
func fieldsByName(parent *storedType, caseSensitive bool) func(name string) *storedType {
	fold := func(name string) string {
		if !utf8.ValidString(name) || !caseSensitive && strings.ContainsAny(name, "İΣ") {
			leaveToSpark("Java compares the name %q in its own way", name)
		}
		if caseSensitive {
			return name
		}
		return strings.ToLower(name)
	}
	fields := map[string][]*storedType{}
	for i, name := range parent.names {
		fields[fold(name)] = append(fields[fold(name)], parent.children[i])
	}
	return func(name string) *storedType {
		matches := fields[fold(name)]
		if len(matches) > 1 {
			leaveToSpark("it has more than one field named %q", name)
		}
		if len(matches) == 0 {
			return nil
		}
		return matches[0]
	}
}
