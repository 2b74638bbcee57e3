package function

import (
	"bytes"

	"bellows.dev/bellows/engine/regex"
	"bellows.dev/bellows/engine/vector"
)

// Each takes a string and a pattern first, and ignores case under UTF8_LCASE. Spark computes the rows whose pattern,
// text, group or replacement is invalid or beyond package regex.
func init() {
	const text, number = vector.String, vector.Int32
	// Whether there is a match, how many there are, and the position of the first, from 1 in UTF-16 units, or 0.
	definitions["rlike"] = freshKernel(func() kernel { return measureStrings(new(regexCache).matches) }, vector.Bool, text, text)
	definitions["regexp_count"] = freshKernel(func() kernel { return measureStrings(new(regexCache).count) }, number, text, text)
	definitions["regexp_instr"] = freshKernel(func() kernel { return measureStrings(new(regexCache).position) }, number, text, text, number)
	// A group of the first match, or of each. It is empty if there is no match, or the group took no part.
	definitions["regexp_extract"] = freshKernel(func() kernel { return mapToString(new(regexCache).extract) }, text, text, text, number)
	definitions["regexp_extract_all"] = freshKernel(func() kernel { return listStrings(new(regexCache).extractAll) }, vector.Array, text, text, number)
	// The string with a replacement for each match from a position on.
	definitions["regexp_replace"] = freshKernel(func() kernel { return mapToString(new(regexReplacer).append) }, text, text, text, text, number)
}

// mostCachedPatterns is how many of a column's patterns stay compiled.
const mostCachedPatterns = 32

// regexCache has the patterns of one argument. One that does not compile has no matcher.
type regexCache struct {
	pattern []byte
	matcher *regex.Matcher
	known   map[string]*regex.Matcher
}

// compile returns the matcher of an argument, or asks Spark and returns nil.
func (r *regexCache) compile(in *operands, arg int) *regex.Matcher {
	if pattern := in.text(arg); r.known == nil || !bytes.Equal(pattern, r.pattern) {
		found := false
		if r.matcher, found = r.known[string(pattern)]; !found {
			if r.known == nil || len(r.known) == mostCachedPatterns {
				r.known = map[string]*regex.Matcher{}
			}
			r.matcher = regex.Compile(string(pattern), in.meaning == vector.Collated)
			r.known[string(pattern)] = r.matcher
		}
		r.pattern = append(r.pattern[:0], pattern...)
	}
	if r.matcher == nil {
		in.ask()
	}
	return r.matcher
}

// start begins a search of the row's string, and reports whether it could.
func (r *regexCache) start(in *operands) bool {
	if r.compile(in, 1) == nil {
		return false
	}
	r.matcher.Reset(in.javaText(0))
	return true
}

// next finds another match. If the matcher gives up, it asks Spark.
func (r *regexCache) next(in *operands) bool {
	found := r.matcher.Find()
	if r.matcher.GaveUp() {
		in.ask()
	}
	return found
}

func (r *regexCache) matches(in *operands) int64 { return measureOf(r.start(in) && r.next(in)) }

func (r *regexCache) count(in *operands) (count int64) {
	for started := r.start(in); started && r.next(in); {
		count++
	}
	return count
}

func (r *regexCache) position(in *operands) int64 {
	if r.matches(in) == 0 {
		return 0
	}
	start, _ := r.matcher.Span()
	return 1 + int64(lengthInUTF16(r.matcher.Text()[:start]))
}

func (r *regexCache) extract(_ []byte, in *operands) []byte {
	if r.matches(in) == 0 {
		return nil
	}
	return r.group(in)
}

func (r *regexCache) extractAll(to *stringList, in *operands) {
	for started := r.start(in); started && r.next(in); {
		to.add(r.group(in))
	}
}

func (r *regexCache) group(in *operands) []byte {
	if index := int(in.number(2)); index >= 0 && index <= r.matcher.Groups() {
		return r.matcher.Group(index)
	}
	return in.ask()
}

type regexReplacer struct{ regexCache }

func (r *regexReplacer) append(to []byte, in *operands) []byte {
	if !r.start(in) {
		return nil
	}
	text, replacement := r.matcher.Text(), in.javaText(2)
	if skipped := int(in.number(3) - 1); skipped != 0 {
		if skipped >= lengthInUTF16(text) {
			return in.text(0)
		}
		// Java's region may start within a pair of surrogates, and $ looks for a carriage return before it.
		if skipped < 0 || !isASCIIText(text[:skipped]) || text[skipped-1] == '\r' {
			return in.ask()
		}
		to, text = append(to, text[:skipped]...), text[skipped:]
		r.matcher.Reset(text)
	}
	copied := 0
	for r.next(in) {
		var valid bool
		start, end := r.matcher.Span()
		if to, valid = r.matcher.Expand(append(to, text[copied:start]...), replacement); !valid || len(to) > longestReplaced {
			return in.ask()
		}
		copied = end
	}
	return append(to, text[copied:]...)
}
