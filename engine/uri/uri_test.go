package uri_test

import (
	"testing"
	"unicode/utf8"

	"bellows.dev/bellows/engine/uri"
)

// text-functions.sql compares the parts with Java's. This shows that they lose nothing.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"https://u:p@a.org:80/%41é?q=1#r", "//1.2.3.4", "file:///x", "mailto:a@b", "a/b:c", "http://[::1]/", ":", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		parts, verdict := uri.Parse([]byte(text))
		if verdict != uri.Valid || parts.Path == nil {
			return
		}
		around := func(before string, part []byte, after string) string {
			if part == nil {
				return ""
			}
			return before + string(part) + after
		}
		start := around("", parts.Scheme, ":")
		rest := string(parts.Path) + around("?", parts.Query, "") + around("#", parts.Fragment, "")
		if text != start+"//"+string(parts.Authority)+rest && (parts.Authority != nil || text != start+rest) {
			t.Fatalf("%q has the parts %q", text, parts)
		}
	})
}
