package function

import (
	"bytes"
	"unicode/utf8"

	"bellows.dev/bellows/engine/uri"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	const text = vector.String
	// To and from the encoding of HTML forms. A broken escape is rejected.
	definitions["url_encode"] = stringFunction(appendFormEncoded, text)
	definitions["url_decode"] = stringFunction(appendFormDecoded, text)
	// A named part of a URL, and the value of a key in the part QUERY. A flag says whether an invalid URL fails or is NULL.
	definitions["parse_url"] = stringFunction(appendURLPart, text, text, vector.Bool)
	definitions["parse_url_key"] = stringFunction(findURLParameter, text, text, text, vector.Bool)
}

func isWordByte(b byte) bool { return b&^0x20-'A' < 26 || b-'0' < 10 || b == '_' }

func appendFormEncoded(to []byte, in *operands) []byte {
	for _, b := range in.javaText(0) {
		switch {
		case isWordByte(b) || b == '.' || b == '-' || b == '*':
			to = append(to, b)
		case b == ' ':
			to = append(to, '+')
		default:
			to = append(to, '%', capitalHexDigits[b>>4], capitalHexDigits[b&15])
		}
	}
	return to
}

func appendFormDecoded(to []byte, in *operands) []byte {
	for text := in.javaText(0); len(text) > 0; text = text[1:] {
		switch {
		case text[0] == '+':
			to = append(to, ' ')
		case text[0] != '%':
			to = append(to, text[0])
		case len(text) < 3:
			return in.reject()
		case hexDigitValues[text[1]]|hexDigitValues[text[2]] != noDigit:
			to, text = append(to, hexDigitValues[text[1]]<<4|hexDigitValues[text[2]]), text[2:]
		case text[1] == '+' || text[1] == '-' || !isASCIIText(text[1:3]):
			// Some versions of Java read a sign, and the digits of other scripts.
			return in.ask()
		default:
			return in.reject()
		}
	}
	if utf8.Valid(to) {
		return to
	}
	in.spare[0] = appendRepaired(in.spare[0][:0], to, true)
	return in.spare[0]
}

// parseURL sets the row's outcome unless the URL is valid.
func parseURL(in *operands) (uri.Parts, bool) {
	parts, verdict := uri.Parse(in.javaText(0))
	switch {
	case verdict == uri.Unknown:
		in.ask()
	case verdict == uri.Invalid && in.number(len(in.vectors)-1) != 0:
		in.reject()
	case verdict == uri.Invalid:
		in.null()
	}
	return parts, verdict == uri.Valid
}

func appendURLPart(to []byte, in *operands) (part []byte) {
	parts, valid := parseURL(in)
	if !valid {
		return nil
	}
	switch string(in.text(1)) {
	case "PROTOCOL":
		part = parts.Scheme
	case "AUTHORITY":
		part = parts.Authority
	case "USERINFO":
		part = parts.User
	case "HOST":
		part = parts.Host
	case "PATH":
		part = parts.Path
	case "QUERY":
		part = parts.Query
	case "REF":
		part = parts.Fragment
	case "FILE":
		if part = parts.Path; parts.Query != nil {
			part = append(append(append(to, part...), '?'), parts.Query...)
		}
	}
	if part == nil {
		return in.null()
	}
	return part
}

func findURLParameter(_ []byte, in *operands) []byte {
	if string(in.text(1)) != "QUERY" {
		return in.null()
	}
	parts, valid := parseURL(in)
	if !valid {
		return nil
	}
	key := in.text(2)
	for _, b := range key {
		// Spark puts the key into a regular expression as it is.
		if !isWordByte(b) && b != '-' {
			return in.ask()
		}
	}
	for parameter := range bytes.SplitSeq(parts.Query, []byte{'&'}) {
		if name, value, found := bytes.Cut(parameter, []byte{'='}); found && bytes.Equal(name, key) {
			return value
		}
	}
	return in.null()
}
