package function

import (
	"encoding/base64"
	"math/bits"
	"strings"

	"bellows.dev/bellows/engine/vector"
)

func init() {
	const text = vector.String
	// Bytes, or a number without a sign, in capital hexadecimal.
	definitions["hex"] = stringFunction(func(to []byte, in *operands) []byte {
		for _, b := range in.text(0) {
			to = append(to, capitalHexDigits[b>>4], capitalHexDigits[b&15])
		}
		return to
	}, text)
	definitions["hex_of_number"] = stringFunction(func(to []byte, in *operands) []byte {
		number := uint64(in.number(0))
		for shift := (bits.Len64(number|1) - 1) &^ 3; shift >= 0; shift -= 4 {
			to = append(to, capitalHexDigits[number>>shift&15])
		}
		return to
	}, vector.Int64)
	// The bytes of hexadecimal digits, of which the first may stand alone. Anything else is rejected.
	definitions["unhex"] = stringFunction(appendUnhexed, text)
	// Base 64, in lines of 76 characters if a flag says so.
	definitions["base64"] = stringFunction(appendBase64, text, vector.Bool)
	// Its bytes. Foreign characters are skipped, or with a flag rejected unless they are white space.
	definitions["unbase64"] = stringFunction(appendUnbase64, text, vector.Bool)
}

const capitalHexDigits = "0123456789ABCDEF"

// noDigit marks a byte that is not in an alphabet.
const noDigit = 0xff

var (
	hexDigitValues    = alphabetValues(capitalHexDigits, strings.ToLower(capitalHexDigits))
	base64DigitValues = alphabetValues("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
)

func alphabetValues(alphabets ...string) (values [256]byte) {
	for b := range values {
		values[b] = noDigit
	}
	for _, alphabet := range alphabets {
		for value, b := range alphabet {
			values[b] = byte(value)
		}
	}
	return values
}

func appendUnhexed(to []byte, in *operands) []byte {
	text, high := in.text(0), byte(0)
	for at, b := range text {
		switch value := hexDigitValues[b]; {
		case value == noDigit:
			return in.reject()
		case (len(text)-at)%2 == 0:
			high = value << 4
		default:
			to = append(to, high|value)
		}
	}
	return to
}

func appendBase64(to []byte, in *operands) []byte {
	const bytesPerLine = 57
	data := in.text(0)
	for ; in.number(1) != 0 && len(data) > bytesPerLine; data = data[bytesPerLine:] {
		to = append(base64.StdEncoding.AppendEncode(to, data[:bytesPerLine]), "\r\n"...)
	}
	return base64.StdEncoding.AppendEncode(to, data)
}

func appendUnbase64(to []byte, in *operands) []byte {
	text, strict := in.text(0), in.number(1) != 0
	digits, pending, padding := 0, uint32(0), text[:0]
	for at, b := range text {
		if value := base64DigitValues[b]; value != noDigit {
			if pending, digits = pending<<6|uint32(value), digits+1; digits%4 != 1 {
				to = append(to, byte(pending>>(6*digits%8)))
			}
		} else if b == '=' {
			padding = text[at:]
			break
		} else if strict && b >= 0x80 {
			return in.ask()
		} else if strict && !isJavaWhiteSpace(b) {
			return in.reject()
		}
	}
	switch {
	case digits%4 != 1 && (len(padding) == 0 || string(padding) == "==="[:-digits&3]):
		return to
	case strict:
		return in.reject()
	}
	// Java forgives some odd endings, and fails on others.
	return in.ask()
}

func isJavaWhiteSpace(b byte) bool { return b >= '\t' && b <= '\r' || b >= 0x1c && b <= ' ' }
