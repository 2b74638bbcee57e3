package json

import (
	"bytes"
	standard "encoding/json"
	"reflect"
	"strings"
	"testing"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

const logLine = `{"user":{"id":123456,"name":"Zoë \"z\" \ud83d\ude00"},"at":"2024-03-10T09:30:00.250Z","amount":12.50,` +
	`"tags":["a","b"],"extra":{"k":[1,2e3,null,true]},"agent":"Mozilla/5.0 (X11; Linux x86_64) Firefox/125.0"}`

func newAccount(t testing.TB) *memory.Account {
	account := memory.NewPool(1 << 28).NewAccount()
	t.Cleanup(account.Close)
	return account
}

func logReading() Reading {
	text := vector.Type{Kind: vector.String}
	return Reading{
		Type: vector.StructOf(
			vector.StructOf(vector.Type{Kind: vector.Int64}, text), vector.TypeMeaning(vector.Timestamp),
			vector.Type{Kind: vector.Decimal, Precision: 9, Scale: 2}, vector.ArrayOf(text), vector.MapOf(text, text), text,
		),
		Names: []string{"user", "id", "name", "at", "amount", "tags", "extra", "bad"}, Zone: calendar.FixedZone(0), Corrupt: 5,
	}
}

func TestLimitsAreLeftToSpark(t *testing.T) {
	d := NewDocument(newAccount(t))
	for name, c := range map[string]struct {
		limit int
		text  func(n int) string
	}{
		"depth":  {maximumDepth, func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }},
		"number": {maximumNumberBytes, func(n int) string { return "[" + strings.Repeat("1", n) + "]" }},
		"name":   {maximumNameBytes, func(n int) string { return `{"` + strings.Repeat("a", n-2) + `":1}` }},
		"text":   {maximumBytes, func(n int) string { return `["` + strings.Repeat("a", n-4) + `"]` }},
	} {
		if at, past := d.Parse([]byte(c.text(c.limit))), d.Parse([]byte(c.text(c.limit+1))); at != Valid || past != Odd {
			t.Errorf("%s: the verdicts are %d at the limit and %d past it", name, at, past)
		}
	}
}

// FuzzDocument compares the verdict and the printed text with encoding/json, and sends a record round through both coders.
func FuzzDocument(f *testing.F) {
	for _, seed := range []string{logLine, logLine[:70], `[1,]`, `{'a':1}`, ` [-0.0,1E400,0.001,"\u0000\/"] x`, `{"tags":[{}],"at":5}`, `{"a" 1}`} {
		f.Add([]byte(seed), "$.extra.k[*]")
	}
	account, reading := newAccount(f), logReading()
	d, decoder, out := NewDocument(account), NewDecoder(reading), vector.NewAppender(account, reading.Type)
	encoder := NewEncoder(reading.Type, reading.Names, reading.Zone, true)
	f.Fuzz(func(t *testing.T, text []byte, path string) {
		var first standard.RawMessage
		err, verdict := standard.NewDecoder(bytes.NewReader(text)).Decode(&first), d.Parse(text)
		if verdict == Valid && err != nil || verdict == Broken && err == nil {
			t.Fatalf("the verdict is %d, but encoding/json says %v", verdict, err)
		}
		if verdict == Valid {
			var want, got any
			printed, sure := d.Text(Root)
			if sure && standard.Unmarshal(first, &want) == nil && (standard.Unmarshal(printed, &got) != nil || !reflect.DeepEqual(want, got)) {
				t.Fatalf("it is printed as %s", printed)
			}
			d.Select(ParsePath(path))
		}
		out.Truncate(0)
		decoder.Decode(d, text, out)
		rows := out.Vector()
		for _, column := range append([]*vector.Vector{rows}, rows.Children...) {
			if column.Len != 1 {
				t.Fatalf("one record gave %d rows of %v", column.Len, column.Type)
			}
		}
		if encoded, sure := encoder.Encode(account, rows, 0); sure && !standard.Valid(encoded) {
			t.Fatalf("the record is encoded as %s", encoded)
		}
	})
}

func BenchmarkLogLine(b *testing.B) {
	account, text, reading := newAccount(b), []byte(logLine), logReading()
	d, decoder, out, path := NewDocument(account), NewDecoder(reading), vector.NewAppender(account, reading.Type), ParsePath("$.user.id")
	for name, read := range map[string]func(){
		"select": func() { d.Parse(text); d.Select(path) },
		"decode": func() { out.Truncate(0); decoder.Decode(d, text, out) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				read()
			}
		})
	}
}
