package frame_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/frame"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// FuzzDecode gives each frame a right checksum, so that the damage reaches the columns.
func FuzzDecode(f *testing.F) {
	for i, t := range AllTypes {
		var rows []Row
		for seed := range 5 {
			rows = append(rows, rapid.Map(Values(t, false), func(v vector.Value) Row { return Row{v} }).Example(seed))
		}
		task := NewTask(f, 64<<20)
		batch, _ := NewSource(task, Layout{BatchRows: len(rows)}, []vector.Type{t}, rows).Next()
		encoded := slices.Clone(frame.NewEncoder(task.Memory).Encode(batch))
		for _, length := range []int{len(encoded), len(encoded) - 1, (frame.HeaderSize + len(encoded)) / 2} {
			f.Add(uint8(i), uint32(frame.RawSize(encoded)+length-len(encoded)), uint32(len(rows)), encoded[frame.HeaderSize:length])
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, rawSize, rows uint32, body []byte) {
		defer func() {
			if cause := recover(); cause != nil {
				if _, withinBudget := cause.(*memory.Exhausted); !withinBudget {
					panic(cause)
				}
			}
		}()
		header, _ := binary.Append(nil, binary.LittleEndian, []uint32{uint32(len(body)), rawSize, rows})
		sum := crc32.Checksum(slices.Concat(header, body), crc32.MakeTable(crc32.Castagnoli))
		decoder := frame.NewDecoder(NewTask(t, 1<<20).Memory, []vector.Type{AllTypes[int(kind)%len(AllTypes)]})
		batch, err := decoder.Decode(slices.Concat(binary.LittleEndian.AppendUint32(header, sum), body))
		if err != nil {
			return
		}
		// Every row of an accepted frame can be read.
		if batch.Len = min(batch.Len, 1000); len(RowsOf(batch)) == 0 {
			t.Error("a frame of no rows was accepted")
		}
	})
}
