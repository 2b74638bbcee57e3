package json

import (
	"regexp"
	"strconv"
	"unicode/utf8"
)

// Path is a path of get_json_object.
type Path []step

// step goes to the members with a name, or else to an element or to every element.
type step struct {
	name  string
	index int
}

const everyElement = -1

// Spark skips white space before a name, and takes a star there for a wildcard.
var stepSyntax = regexp.MustCompile(`^(?:\.([^.\[*\s\v][^.\[]*)|\['([^'*\s\v][^']*)'\]|\[(\d{1,9}|\*)\])`)

// ParsePath knows names, indexes and one [*] that follows no index. It returns nil for any other path, right or wrong.
func ParsePath(text string) Path {
	if len(text) < 2 || text[0] != '$' || !utf8.ValidString(text) {
		return nil
	}
	var path Path
	for rest, spreads := text[1:], false; rest != ""; {
		match := stepSyntax.FindStringSubmatch(rest)
		if match == nil {
			return nil
		}
		next := step{name: match[1] + match[2]}
		if next.index, _ = strconv.Atoi(match[3]); match[3] == "*" {
			if spreads || len(path) > 0 && path[len(path)-1].name == "" {
				return nil
			}
			next.index, spreads = everyElement, true
		}
		path, rest = append(path, next), rest[len(match[0]):]
	}
	return path
}

// Select returns the Text of what a path leads to. Several values, which [*] may give, become an array.
func (d *Document) Select(path Path) (text []byte, found, sure bool) {
	v, rest, found := d.follow(Root, path)
	switch {
	case !found:
		return nil, false, true
	case rest == nil:
		text, sure = d.Text(v)
		return text, true, sure
	}
	text, count := d.space(), 0
	for element := range d.Elements(v) {
		if match, _, found := d.follow(element, rest[1:]); found {
			if text, sure = d.print(append(text, ','), match, false); !sure {
				return nil, true, false
			}
			count++
		}
	}
	if count == 1 {
		return text[1:], true, true
	}
	text[0] = '['
	return append(text, ']'), true, true
}

// follow returns the first value that a path leads to. At a [*] that leads to any, it returns the array and the
// rest of the path. A member that is null counts as missing, but an element does not.
func (d *Document) follow(v Value, path Path) (end Value, rest Path, found bool) {
	switch {
	case len(path) == 0:
		return v, nil, true
	case path[0].name != "" && d.Kind(v) == Object:
		for name, member := range d.Members(v) {
			if string(name) == path[0].name && d.Kind(member) != Null {
				if end, rest, found = d.follow(member, path[1:]); found {
					return end, rest, true
				}
			}
		}
	case path[0].name == "" && d.Kind(v) == Array:
		index := 0
		for element := range d.Elements(v) {
			if index == path[0].index {
				return d.follow(element, path[1:])
			}
			if index++; path[0].index == everyElement {
				if _, _, found = d.follow(element, path[1:]); found {
					return v, path, true
				}
			}
		}
	}
	return 0, nil, false
}
