package eventlog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	startBytes = 1024
	// The rest bound the work on text that is not an expression.
	mostNameBytes = 200
	mostCalls     = 500
)

// Text is what is kept of a plan's text, which can be megabytes long.
type Text struct {
	Start string
	// Calls are the functions in the whole text, each once.
	Calls []Call
	// Abridged is whether Spark left some of a list out.
	Abridged bool
	// HasVariant is whether a schema has a variant.
	HasVariant bool
	// Groups is whether a column tells grouping sets or DISTINCT aggregates apart.
	Groups bool
}

// Call is a name that is followed by arguments. It may have a class before it, as in HiveSimpleUDF#com.example.Mask.
type Call struct {
	Name string
	// Aggregates is whether it is an entry of an aggregate's functions=[...].
	Aggregates bool
}

var variantType = regexp.MustCompile(`[:<,]variant[,>]`)

// UnmarshalText never fails.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Text{
		Start:      strings.ToValidUTF8(string(text[:min(len(text), startBytes)]), ""),
		Calls:      callsIn(text),
		Abridged:   bytes.Contains(text, []byte(" more fields")),
		HasVariant: bytes.Contains(text, []byte("variant")) && variantType.Match(text),
		Groups:     bytes.Contains(text, []byte("spark_grouping_id#")) || bytes.Contains(text, []byte(" gid#")),
	}
	return nil
}

func callsIn(text []byte) (calls []Call) {
	aggregatesFrom := bytes.Index(text, []byte("functions=["))
	var callsBefore []int // For each open parenthesis.
	for i, c := range text {
		switch {
		case c == '(':
			callsBefore = append(callsBefore, len(calls))
			name, aggregates := nameBefore(text[:i]), aggregatesFrom >= 0 && i > aggregatesFrom && len(callsBefore) == 2
			isSame := func(call Call) bool { return call.Aggregates == aggregates && call.Name == string(name) }
			if len(name) > 0 && len(calls) < mostCalls && !slices.ContainsFunc(calls, isSame) {
				calls = append(calls, Call{string(name), aggregates})
			}
		case c == ')' && len(callsBefore) > 0:
			last := len(callsBefore) - 1
			// sum(x)#12 is the name of a column, and computes nothing.
			if i+1 < len(text) && text[i+1] == '#' {
				calls = calls[:callsBefore[last]]
			}
			callsBefore = callsBefore[:last]
		}
	}
	return calls
}

func nameBefore(text []byte) []byte {
	isLetter := func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' }
	start := len(text)
	for ; start > 0 && len(text)-start < mostNameBytes; start-- {
		if c := text[start-1]; !isLetter(c) && (c < '0' || c > '9') && c != '.' && c != '#' && c != '$' {
			break
		}
	}
	if start == len(text) || !isLetter(text[start]) {
		return nil
	}
	return text[start:]
}
