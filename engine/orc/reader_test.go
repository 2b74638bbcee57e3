package orc

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"bellows.dev/bellows/engine/parquet"
	"bellows.dev/bellows/engine/vector"
)

func listOf(child int, lengths ...int) madeColumn {
	return madeColumn{stored: encode(1, int(listKind), 2, child), streams: map[int][]byte{lengthStream: unsigned(lengths...)}}
}

func TestBatchesShrinkWhenValuesAreLarge(t *testing.T) {
	const large = batchBytes / 3
	text, anyText := make([]byte, 8*large), encode(1, int(stringKind))
	coded := func(codes ...int) madeColumn {
		streams := map[int][]byte{dataStream: unsigned(codes...), lengthStream: unsigned(1, large), dictionaryStream: text[:1+large]}
		return madeColumn{anyText, encode(1, 1, 2, 2), streams}
	}
	for name, c := range map[string]struct {
		file []byte
		want []int
	}{
		"strings, with NULLs, and one that is beyond the limit": {makeFile(8, madeColumn{stored: anyText, streams: map[int][]byte{
			presentStream: {0xff, 0b11010110}, lengthStream: unsigned(large, large, large, 4*large, large), dataStream: text,
		}}), []int{5, 1, 2}},
		// Spelled out, these are more than 2 GiB.
		"codes":             {makeFile(3000, coded(slices.Repeat([]int{1}, 3000)...)), slices.Repeat([]int{3}, 1000)},
		"mostly short ones": {makeFile(4000, coded(append(make([]int, 3999), 1)...)), []int{4000}},
		"strings in arrays": {makeFile(4, listOf(2, 2, 1, 2, 0), coded(1, 1, 1, 1, 1)), []int{2, 2}},
		"long arrays":       {makeFile(3, listOf(2, batchElements, 1, 1), madeColumn{stored: encode(1, int(structKind))}), []int{1, 2}},
	} {
		var sizes []int
		_, err := scan(t, c.file, must(requestFor(c.file)), func(batch *vector.Batch) bool {
			sizes = append(sizes, batch.Len)
			return true
		})
		if err != nil || !slices.Equal(sizes, c.want) {
			t.Errorf("%s: got batches of %v rows, %v", name, sizes, err)
		}
	}
}

func TestCharsAreCutAsJavaCutsThem(t *testing.T) {
	stored := []string{"a  ", "é€😀x", "a  b", " "}
	for kind, want := range map[kind][]string{charKind: {"a", "é€😀", "a", ""}, varcharKind: {"a  ", "é€😀", "a  ", " "}} {
		streams := map[int][]byte{dataStream: []byte(strings.Join(stored, "")), lengthStream: unsigned(3, 10, 4, 1)}
		file := makeFile(len(stored), madeColumn{stored: encode(1, int(kind), 4, 3), streams: streams})
		var got []string
		_, err := scan(t, file, must(requestFor(file)), func(batch *vector.Batch) bool {
			for row := range batch.Len {
				got = append(got, string(batch.Columns[0].StringAt(row)))
			}
			return true
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

// Spark needs a further library to write Brotli.
func TestBrotli(t *testing.T) {
	text := bytes.Repeat([]byte("brotli "), 100)
	var stored bytes.Buffer
	writer := brotli.NewWriter(&stored)
	must(writer.Write(text))
	must(0, writer.Close())
	out := make([]byte, len(text), len(text)+1)
	if size, err := codecs[6](stored.Bytes(), out); err != nil || !bytes.Equal(out[:size], text) {
		t.Errorf("got %q, %v", out[:size], err)
	}
	if _, err := codecs[6](stored.Bytes(), out[1:]); !errors.Is(err, errLargeChunk) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsLeftToSpark(t *testing.T) {
	var deep []madeColumn
	for id := range deepestType {
		deep = append(deep, listOf(id+2))
	}
	request := parquet.Request{Columns: []vector.Field{{Name: "C", Type: vector.Type{Kind: vector.Int32}}}, BatchRows: 1}
	for reason, columns := range map[string][]madeColumn{
		"nested more than":        append(deep, madeColumn{}),
		"a union":                 {{stored: encode(1, int(unionKind))}},
		"a stored bigint, as int": {{stored: encode(1, int(longKind))}},
	} {
		_, err := scan(t, makeFile(1, columns...), request, nil)
		if unsupported, is := errors.AsType[*parquet.UnsupportedError](err); !is || !strings.Contains(unsupported.Reason, reason) {
			t.Errorf("got %v, want %s", err, reason)
		}
	}
}
