// Package uri takes URIs apart as java.net.URI does, by RFC 2396 with Java's deviations, and without allocating.
package uri

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// Parts are slices of a URI, with their escapes. One that is absent is nil.
type Parts struct {
	Scheme, Authority, User, Host, Path, Query, Fragment []byte
}

// Verdict says what Java makes of a URI.
type Verdict uint8

// Unknown is for an authority with brackets or beyond ASCII.
const (
	Valid Verdict = iota
	Invalid
	Unknown
)

// alphabet has the ASCII characters of a part. With %, it takes escapes and visible characters beyond ASCII.
type alphabet [256]bool

const (
	letters    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits     = "0123456789"
	everywhere = letters + digits + "_-!.~'()*%$,;:@&=+"
)

var (
	letter, digit, hexDigit = alphabetOf(letters), alphabetOf(digits), alphabetOf(digits + "abcdefABCDEF")
	inScheme, inLabel       = alphabetOf(letters + digits + "+-."), alphabetOf(letters + digits + "-")
	inAuthority, inPath     = alphabetOf(everywhere), alphabetOf(everywhere + "/")
	inQuery                 = alphabetOf(everywhere + "/?[]")
)

func alphabetOf(characters string) *alphabet {
	var a alphabet
	for _, character := range characters {
		a[character] = true
	}
	return &a
}

func (a *alphabet) spells(text []byte) bool {
	for at := 0; at < len(text); at++ {
		switch b := text[at]; {
		case b >= utf8.RuneSelf && a['%']:
			character, length := utf8.DecodeRune(text[at:])
			if at += length - 1; unicode.IsControl(character) || unicode.Is(unicode.Z, character) {
				return false
			}
		case !a[b], b == '%' && (at+2 >= len(text) || !hexDigit[text[at+1]] || !hexDigit[text[at+2]]):
			return false
		}
	}
	return true
}

// Parse takes apart text that is valid UTF-8.
func Parse(text []byte) (parts Parts, verdict Verdict) {
	rest, fragment, hasFragment := bytes.Cut(text, []byte{'#'})
	if hasFragment {
		if parts.Fragment = fragment; !inQuery.spells(fragment) {
			return parts, Invalid
		}
	}
	if end := bytes.IndexAny(rest, ":/?"); end >= 0 && rest[end] == ':' {
		parts.Scheme, rest = rest[:end], rest[end+1:]
		switch {
		case !letter[text[0]] || !inScheme.spells(parts.Scheme) || len(rest) == 0:
			return parts, Invalid
		case rest[0] != '/':
			// An opaque URI has no further parts.
			return parts, validIf(inQuery.spells(rest))
		}
	}
	path, query, hasQuery := bytes.Cut(rest, []byte{'?'})
	if hasQuery {
		parts.Query = query
	}
	if after, found := bytes.CutPrefix(path, []byte("//")); found {
		authority, _, _ := bytes.Cut(after, []byte{'/'})
		switch path = after[len(authority):]; {
		case len(after) == 0 && !hasQuery && !hasFragment:
			return parts, Invalid
		case bytes.ContainsFunc(authority, func(r rune) bool { return r >= utf8.RuneSelf || r == '[' || r == ']' }):
			return parts, Unknown
		case len(authority) > 0:
			parts.Authority = authority
			parts.User, parts.Host = server(authority)
		}
	}
	if parts.Path = path; path == nil {
		parts.Path = []byte{}
	}
	return parts, validIf(inAuthority.spells(parts.Authority) && inPath.spells(path) && inQuery.spells(parts.Query))
}

func validIf(valid bool) Verdict {
	if valid {
		return Valid
	}
	return Invalid
}
