package parquetwrite

import "encoding/binary"

// The types of Thrift's compact protocol. A boolean field's value is its type.
const (
	thriftTrue   = 1
	thriftFalse  = 2
	thriftByte   = 3
	thriftI32    = 5
	thriftI64    = 6
	thriftBinary = 8
	thriftList   = 9
	thriftStruct = 12
)

// thrift encodes one struct of parquet.thrift, whose field numbers the callers give. The structs that arrow-go
// generates from it are internal to that module.
type thrift struct {
	out  []byte
	last int
}

func (t *thrift) field(id int, kind byte) {
	if step := id - t.last; step > 0 && step <= 15 {
		t.out = append(t.out, byte(step)<<4|kind)
	} else {
		t.out = binary.AppendVarint(append(t.out, kind), int64(id))
	}
	t.last = id
}

func (t *thrift) i32(id, value int)         { t.field(id, thriftI32); t.number(value) }
func (t *thrift) i64(id, value int)         { t.field(id, thriftI64); t.number(value) }
func (t *thrift) i8(id int, value byte)     { t.field(id, thriftByte); t.out = append(t.out, value) }
func (t *thrift) text(id int, value string) { t.field(id, thriftBinary); t.bytes(value) }
func (t *thrift) flag(id int, value bool)   { t.field(id, truth(value)) }

func (t *thrift) structure(id int, fields func()) { t.field(id, thriftStruct); t.element(fields) }
func (t *thrift) emptyStruct(id int)              { t.structure(id, func() {}) }

func (t *thrift) encodedStruct(id int, encoded []byte) {
	t.field(id, thriftStruct)
	t.out = append(t.out, encoded...)
}

// list starts a field whose elements follow, through number, bytes, boolean or element.
func (t *thrift) list(id int, kind byte, length int) {
	t.field(id, thriftList)
	if t.out = append(t.out, byte(min(length, 15))<<4|kind); length >= 15 {
		t.out = binary.AppendUvarint(t.out, uint64(length))
	}
}

func (t *thrift) number(value int)   { t.out = binary.AppendVarint(t.out, int64(value)) }
func (t *thrift) boolean(value bool) { t.out = append(t.out, truth(value)) }

func (t *thrift) bytes(value string) {
	t.out = append(binary.AppendUvarint(t.out, uint64(len(value))), value...)
}

func (t *thrift) element(fields func()) {
	outer := t.last
	t.last = 0
	fields()
	t.out, t.last = append(t.out, 0), outer
}

// finish returns the struct, which is valid until another is written.
func (t *thrift) finish() []byte {
	encoded := append(t.out, 0)
	t.out, t.last = encoded[:0], 0
	return encoded
}

func truth(value bool) byte {
	if value {
		return thriftTrue
	}
	return thriftFalse
}
