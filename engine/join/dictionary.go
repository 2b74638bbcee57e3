package join

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// Later operators may work on every string of a dictionary, so it is kept to a size that files have.
const (
	maximumDictionaryStrings = 1 << 16
	maximumDictionaryBytes   = 2 << 20
)

// dictionary is a build column as codes, which are cheaper than strings to emit, compare and group by.
type dictionary struct {
	encoded vector.Vector
	codes   memory.Buffer[int32]
	strings *vector.Storage
}

// newDictionary returns nil when a flat column has too many different strings.
func newDictionary(account *memory.Account, column *vector.Vector) *dictionary {
	if !account.Allows(4*int64(column.Len) + 2*maximumDictionaryBytes) {
		return nil
	}
	var slotBuffer, firstBuffer memory.Buffer[int32]
	defer slotBuffer.Free(account)
	defer firstBuffer.Free(account)
	most := min(column.Len, maximumDictionaryStrings)
	// A slot in use has a code plus one, and firsts has the first row of each code.
	slots, firsts := slotBuffer.Grow(account, 2<<bits.Len(uint(most))), firstBuffer.Resize(account, most)[:0]
	d := &dictionary{strings: vector.NewStorage(account)}
	codes, mask, size := d.codes.Resize(account, column.Len), uint64(len(slots)-1), 0
	for row := range codes {
		text := column.StringAt(row)
		at := xxh3.Hash(text) & mask
		for slots[at] != 0 && !bytes.Equal(text, column.StringAt(int(firsts[slots[at]-1]))) {
			at = (at + 1) & mask
		}
		if slots[at] == 0 {
			if size += len(text); len(firsts) == most || size > maximumDictionaryBytes {
				d.free(account)
				return nil
			}
			firsts = append(firsts, int32(row))
			slots[at] = int32(len(firsts))
		}
		codes[row] = slots[at] - 1
	}
	strings := d.strings.Gather(column, firsts)
	d.encoded = vector.Vector{Type: column.Type, Len: column.Len, Valid: column.Valid, Codes: codes, Dictionary: vector.NewDictionary(strings)}
	return d
}

func (d *dictionary) free(account *memory.Account) {
	d.codes.Free(account)
	d.strings.Free()
}
