package regex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	escapePlaces = map[byte]place{'A': textStart, 'z': textEnd, 'Z': lastLineEnd, 'b': wordEdge, 'B': notWordEdge}
	controlCodes = map[rune]rune{'a': '\a', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
)

// withoutQuotes writes each character between \Q and \E as an escape.
func withoutQuotes(pattern string) string {
	var plain []byte
	for {
		before, after, _ := strings.Cut(pattern, `\`)
		if after == "" {
			return string(plain) + pattern
		}
		if plain = append(plain, before...); after[0] != 'Q' {
			plain, pattern = append(plain, '\\', after[0]), after[1:]
			continue
		}
		var quoted string
		quoted, pattern, _ = strings.Cut(after[1:], `\E`)
		for _, character := range quoted {
			plain = fmt.Appendf(plain, `\x{%x}`, character)
		}
	}
}

// escape reads what follows a backslash outside a class.
func (p *parser) escape() *node {
	switch {
	case p.comesAnyOf("AzZbB"):
		return &node{kind: anchor, place: escapePlaces[byte(p.next())]}
	case p.take("k<"):
		return p.backReference(p.names[p.name()])
	case p.comesAnyOf(digits[1:]):
		group := int(p.next() - '0')
		if p.comesAnyOf(digits) {
			return p.refuse()
		}
		return p.backReference(group)
	}
	if named, found := p.namedSet(); found {
		return &node{set: named}
	}
	character := p.escapedCharacter()
	return &node{set: p.between(character, character)}
}

// namedSet reads a class such as d or p{Alpha}, if one follows the backslash.
func (p *parser) namedSet() (named set, found bool) {
	if !p.comesAnyOf("dDsSwWhHvVpP") {
		return nil, false
	}
	letter := p.next()
	if named, found = escapeSets[unicode.ToLower(letter)]; !found {
		named = p.property()
	}
	if unicode.IsUpper(letter) {
		named = named.negated()
	}
	return named, true
}

func (p *parser) property() set {
	name := string(p.next())
	if name == "{" {
		var closed bool
		if name, p.rest, closed = strings.Cut(p.rest, "}"); !closed {
			p.refuse()
		}
	}
	switch {
	case p.ignoreCase && strings.Contains(" Lower Upper Ll Lu Lt ", " "+name+" "):
	case posixSets[name] != nil:
		return posixSets[name]
	case unicode.Categories[name] != nil && name != "LC" && name != "C" && name != "Cn":
		p.repertoire = max(p.repertoire, settledCharacters)
		return categorySet(unicode.Categories[name])
	}
	return p.refuse().set
}

func (p *parser) escapedCharacter() rune {
	switch character := p.next(); {
	case controlCodes[character] != 0:
		return controlCodes[character]
	case character == 'x' && p.take("{"):
		code := p.code(strings.IndexByte(p.rest, '}'), 16)
		p.take("}")
		return code
	case character == 'x':
		return p.code(2, 16)
	case character == 'u':
		return p.code(4, 16)
	case character == '0':
		length := min(len(p.rest)-len(strings.TrimLeft(p.rest, "01234567")), 3)
		if length == 3 && p.rest[0] > '3' {
			length = 2
		}
		return p.code(length, 8)
	case strings.ContainsRune(letters+digits, character):
		p.refuse()
		return 0
	default:
		return character
	}
}

// code reads a character's number. That of a surrogate is refused.
func (p *parser) code(length, base int) rune {
	if length > 0 && length <= len(p.rest) {
		if code, err := strconv.ParseUint(p.rest[:length], base, 31); err == nil && utf8.ValidRune(rune(code)) {
			p.rest = p.rest[length:]
			return rune(code)
		}
	}
	p.refuse()
	return 0
}

// between returns a range of characters, in both cases if the flags say so.
func (p *parser) between(low, high rune) set {
	if p.ignoreCase && p.unicodeCase {
		if p.repertoire = onlyASCII; high >= utf8.RuneSelf {
			p.refuse()
		}
	}
	if p.ignoreCase {
		return set{{low, high}}.withOtherCase()
	}
	return set{{low, high}}
}

// class reads what follows an opening bracket. It takes no class within, and no intersection.
func (p *parser) class() (members set) {
	negative := p.take("^")
	for first := true; !p.refused && (first || !p.take("]")); first = false {
		members = append(members, p.classMember()...)
	}
	if negative {
		return members.negated()
	}
	return members.sorted()
}

func (p *parser) classMember() set {
	if p.take("[") || p.take("&&") || p.take(`\v-`) {
		return p.refuse().set
	}
	low := p.next()
	if low == '\\' {
		if named, found := p.namedSet(); found {
			return named
		}
		low = p.escapedCharacter()
	}
	high := low
	if !strings.HasPrefix(p.rest, "-]") && p.take("-") {
		if high = p.next(); high == '[' {
			return p.refuse().set
		} else if high == '\\' {
			high = p.escapedCharacter()
		}
	}
	if high < low {
		return p.refuse().set
	}
	return p.between(low, high)
}
