package kernels

import (
	"bytes"
	"testing"

	"github.com/pierrec/lz4/v4"
	"pgregory.net/rapid"
)

// drawText mixes noise, runs and copies from as far back as an offset reaches, and beyond.
func drawText(t *rapid.T) (text []byte) {
	lengths := rapid.OneOf(rapid.IntRange(0, 40), rapid.SampledFrom([]int{15, 19, 270, 274, 65535, 65536}))
	for range rapid.IntRange(0, 12).Draw(t, "parts") {
		length, back := lengths.Draw(t, "length"), lengths.Draw(t, "back")
		for range length {
			if back > 0 && back <= len(text) {
				text = append(text, text[len(text)-back])
			} else {
				text = append(text, byte(uint64(len(text)*len(text))*0x9e3779b97f4a7c15>>56))
			}
		}
	}
	return text
}

func TestALibraryDecodesLZ4(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := fenced(t, drawText(t))
		out, back := fenced(t, make([]byte, LZ4Room(len(text)))), make([]byte, len(text))
		block := out[:EncodeLZ4(text, out)]
		if size, err := lz4.UncompressBlock(block, back); err != nil || size != len(text) || !bytes.Equal(back, text) {
			t.Fatalf("%d bytes came back as %d, %v", len(text), size, err)
		}
		// Java's decoder insists on this.
		if tail := min(len(text), lz4LastLiterals); !bytes.HasSuffix(block, text[len(text)-tail:]) {
			t.Fatal("the block does not end in literals")
		}
	})
}
