package regex_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"bellows.dev/bellows/engine/regex"
)

// regex-dialect.sql compares matches with Java's.

func TestCompileRefusesWhatItCannotPromise(t *testing.T) {
	for why, patterns := range map[string][]string{
		"invalid in Java":    {`(`, `)`, `[a`, `[]`, `*a`, `a{`, `a{2,1}`, `[z-a]`, `\`, `\y`, `\xg`, `\09`, `(?<1>a)`, `(?<n>a)(?<n>b)`, `\k<n>`, `(?<=a|(?:b|cd)*)`, `\p{Nope}`},
		"other syntax":       {`[a&&b]`, `[a[b]]`, `(?x)a`, `(?U)\w`, `\G`, `\R`, `\p{IsGreek}`, `\ud83d`, `(?iu)é`, `(?i)(a)\1`, "\xff"},
		"captures that stay": {`(?=(a))`, `(?>(a))`, `(a)++`, `(?:(a)b)*`, `(?:(a)*b)+`},
		"empty rounds":       {`(a*)*`, `(?:a|)+`, `^*`},
		"too large":          {`(?:a|b){5000}`, `((?:(?:aa){999}){999}){999}`, strings.Repeat("(", 60) + strings.Repeat(")", 60), strings.Repeat("a", 20000)},
	} {
		for _, pattern := range patterns {
			if regex.Compile(pattern, false) != nil {
				t.Errorf("%s: %.40q compiles", why, pattern)
			}
		}
	}
}

func TestMatcherGivesUpRatherThanGuess(t *testing.T) {
	for _, c := range []struct{ pattern, unsure, sure string }{
		{`x*`, "😀", "é"},
		{`(?<=.)a`, "😀a", "éa"},
		{`\ba`, "éa", "é a"},
		{`(?iu)k`, "\u212a", "K"},
		{`\p{L}`, "\u0870", "Ж"},
		{`^(?:a|aa)+$`, strings.Repeat("a", 60) + "b", strings.Repeat("a", 60)},
		{`(?:(a)|b)*`, strings.Repeat("a", 1<<16), strings.Repeat("a", 1<<10)},
	} {
		m := regex.Compile(c.pattern, false)
		if spans(m, c.unsure); !m.GaveUp() {
			t.Errorf("%s is sure of %.20q", c.pattern, c.unsure)
		}
		if found := spans(m, c.sure); m.GaveUp() || found == nil {
			t.Errorf("%s finds %v in %.20q", c.pattern, found, c.sure)
		}
	}
}

func TestALeadingRunIsNotScannedAgain(t *testing.T) {
	m := regex.Compile(`(.*)x\d`, false)
	if found := spans(m, strings.Repeat("ax", 1<<16)); found != nil || m.GaveUp() {
		t.Errorf("found %v, gave up: %t", found, m.GaveUp())
	}
}

func TestSearchingAllocatesNothing(t *testing.T) {
	m, text := regex.Compile(`(?<user>\w+(?:\.\w+)*)@(.+?)(?=,|$)`, false), []byte("a.b@c.org, d@e.net")
	replacement, out := []byte(`$2\$${user}`), make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		out = out[:0]
		for m.Reset(text); m.Find(); {
			out, _ = m.Expand(out, replacement)
		}
	})
	if allocations != 0 || string(out) != "c.org$a.be.net$d" {
		t.Errorf("%v allocations for %q", allocations, out)
	}
}

// Go's dialect means the same by these patterns, on text with no line terminator.
func TestFirstMatchIsThatOfGo(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		pattern := commonPattern(r, 2)
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aabbc é")), 0, 10, -1).Draw(r, "text")
		m := regex.Compile(pattern, false)
		if m == nil {
			return
		}
		m.Reset([]byte(text))
		var got []string
		if m.Find() {
			for group := range m.Groups() + 1 {
				got = append(got, string(m.Group(group)))
			}
		}
		if want := regexp.MustCompile(pattern).FindStringSubmatch(text); !m.GaveUp() && !slices.Equal(got, want) {
			r.Fatalf("%s in %q: %q, want %q", pattern, text, got, want)
		}
	})
}

func commonPattern(r *rapid.T, depth int) (pattern string) {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(r, "") }
	for range rapid.IntRange(1, 3).Draw(r, "parts") {
		part := pick("a", "b", ".", "[^a]", `\w`, "é", "(%s)", "(?:%s)")
		if strings.Contains(part, "%") {
			inner := "ab"
			if depth > 0 {
				inner = commonPattern(r, depth-1) + pick("", "|a", "|bc")
			}
			part = fmt.Sprintf(part, inner)
		}
		pattern += part + pick("", "", "*", "+", "?", "*?", "+?", "{1,2}", "$")
	}
	return pattern
}

func FuzzCompile(f *testing.F) {
	for _, pattern := range []string{`^(?<n>[\w.-]+?)@(?:a|b{2,3}+)*\k<n>$`, `(?im)(?<!\Qa.\E)\x{e9}\0141(?=\P{Lu})\b`, `[^]\s-]|(?>é+)\Z`} {
		f.Add(pattern, "é.a@bb\r\n😀", "$1${n}\\$")
	}
	f.Fuzz(func(t *testing.T, pattern, text, replacement string) {
		m := regex.Compile(pattern, len(text)%5 == 0)
		if m == nil || !utf8.ValidString(text) {
			return
		}
		last := [2]int{-1, 0}
		for m.Reset([]byte(text)); m.Find(); {
			start, end := m.Span()
			if start <= last[0] || start < last[1] || !utf8.ValidString(text[start:end]) {
				t.Fatalf("%d to %d follows %v", start, end, last)
			}
			last = [2]int{start, end}
			for group := range m.Groups() + 1 {
				if !utf8.Valid(m.Group(group)) {
					t.Fatalf("group %d is %q", group, m.Group(group))
				}
			}
			m.Expand(nil, []byte(replacement))
		}
	})
}

func spans(m *regex.Matcher, text string) (found [][2]int) {
	for m.Reset([]byte(text)); m.Find(); {
		start, end := m.Span()
		found = append(found, [2]int{start, end})
	}
	return found
}
