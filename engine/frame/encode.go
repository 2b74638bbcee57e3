package frame

import (
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

const (
	// Compression gains nothing on a body this small.
	minimumCompressed = 128
	// After a body that LZ4 shrinks by less than an eighth, this many times its size goes by uncompressed.
	restingFactor = 7
)

// Encoder makes frames. One that it returns is valid until its next call.
type Encoder struct {
	account             *memory.Account
	gathered            *vector.Storage
	rows, lengths, ends memory.Buffer[int32]
	offsets             memory.Buffer[uint32]
	raw, compressed     memory.Buffer[byte]
	used, resting       int
}

// NewEncoder returns an encoder that allocates from an account.
func NewEncoder(account *memory.Account) *Encoder {
	return &Encoder{account: account, gathered: vector.NewStorage(account)}
}

// Encode returns a frame of a batch's selected rows, of which there is at least one.
func (e *Encoder) Encode(batch *vector.Batch) []byte {
	if batch.Selection != nil {
		rows := e.rows.Resize(e.account, batch.Len)
		return e.EncodeRows(batch.Columns, rows[:kernels.SelectIndexes(batch.Selection, rows)])
	}
	e.start()
	for _, column := range batch.Columns {
		e.column(column)
	}
	return e.finish(batch.Len)
}

// EncodeRows returns a frame of the given rows, of which there is at least one.
func (e *Encoder) EncodeRows(columns []*vector.Vector, rows []int32) []byte {
	e.start()
	for _, column := range columns {
		if column.Type.Kind != vector.String || column.Dictionary != nil {
			e.column(e.gathered.Gather(column, rows))
			continue
		}
		valid := e.gathered.GatherValidity(column, rows)
		e.header(&vector.Vector{Len: len(rows), Valid: valid})
		e.stringRows(column, rows, nil)
	}
	return e.finish(len(rows))
}

// Free gives the memory back. The encoder can be used again.
func (e *Encoder) Free() {
	e.gathered.Free()
	e.rows.Free(e.account)
	e.lengths.Free(e.account)
	e.ends.Free(e.account)
	e.offsets.Free(e.account)
	e.raw.Free(e.account)
	e.compressed.Free(e.account)
}

func (e *Encoder) start() {
	e.used = 0
	e.take(HeaderSize)
}

func (e *Encoder) take(size int) []byte {
	e.used += size
	return e.raw.Extend(e.account, e.used)[e.used-size:]
}

func (e *Encoder) put(bytes []byte) { copy(e.take(len(bytes)), bytes) }

func (e *Encoder) finish(rows int) []byte {
	frame := e.raw.Slice()
	body := frame[HeaderSize:]
	if e.resting >= len(body) {
		e.resting -= len(body)
	} else if len(body) >= minimumCompressed {
		out := e.compressed.Resize(e.account, HeaderSize+kernels.LZ4Room(len(body)))
		if size := kernels.EncodeLZ4(body, out[HeaderSize:]); size < len(body) {
			frame = out[:HeaderSize+size]
		}
		if len(frame)-HeaderSize > len(body)-len(body)/8 {
			e.resting = restingFactor * len(body)
		}
	}
	little.PutUint32(frame, uint32(len(frame)-HeaderSize))
	little.PutUint32(frame[4:], uint32(len(body)))
	little.PutUint32(frame[8:], uint32(rows))
	little.PutUint32(frame[12:], checksum(frame))
	return frame
}
