package regex

import "bytes"

// Expand appends a replacement for the last match, with its groups for $1 and ${name}, and any character after a
// backslash as it is. It returns false for a replacement on which Java would fail.
func (m *Matcher) Expand(to, replacement []byte) (_ []byte, valid bool) {
	for len(replacement) > 0 {
		first, rest := replacement[0], replacement[1:]
		switch {
		case first != '\\' && first != '$':
			to = append(to, first)
		case len(rest) == 0:
			return to, false
		case first == '\\':
			to, rest = append(to, rest[0]), rest[1:]
		default:
			var group int
			if group, rest = m.reference(rest); group < 0 {
				return to, false
			}
			to = append(to, m.Group(group)...)
		}
		replacement = rest
	}
	return to, true
}

// reference reads what follows a dollar sign. A number goes on for as long as it names a group.
func (m *Matcher) reference(text []byte) (group int, rest []byte) {
	if text[0] == '{' {
		name, rest, closed := bytes.Cut(text[1:], []byte{'}'})
		if group = m.names[string(name)]; !closed || group == 0 {
			return -1, nil
		}
		return group, rest
	}
	length := 0
	for ; length < len(text) && text[length]-'0' < 10 && 10*group+int(text[length]-'0') <= m.Groups(); length++ {
		group = 10*group + int(text[length]-'0')
	}
	if length == 0 {
		return -1, nil
	}
	return group, text[length:]
}
