package uri

import (
	"bytes"
	"math"
)

// server returns nothing for an authority that is not [user@]host[:port], which Java takes for a registry's name.
func server(authority []byte) (user, host []byte) {
	if before, after, found := bytes.Cut(authority, []byte{'@'}); found {
		user, authority = before, after
	}
	host, port, _ := bytes.Cut(authority, []byte{':'})
	if !isNumberUpTo(port, math.MaxInt32) || !isIPv4(host) && !isHostName(host) {
		return nil, nil
	}
	return user, host
}

// isNumberUpTo is true of empty text.
func isNumberUpTo(text []byte, most int) bool {
	value := 0
	for _, b := range text {
		if value = 10*value + int(b-'0'); !digit[b] || value > most {
			return false
		}
	}
	return true
}

func isIPv4(host []byte) bool {
	count := 0
	for number := range bytes.SplitSeq(host, []byte{'.'}) {
		if count++; len(number) == 0 || !isNumberUpTo(number, math.MaxUint8) {
			return false
		}
	}
	return count == 4
}

func isHostName(host []byte) bool {
	var last []byte
	host = bytes.TrimSuffix(host, []byte{'.'})
	for last = range bytes.SplitSeq(host, []byte{'.'}) {
		if len(last) == 0 || last[0] == '-' || last[len(last)-1] == '-' || !inLabel.spells(last) {
			return false
		}
	}
	return len(last) == len(host) || letter[last[0]]
}
