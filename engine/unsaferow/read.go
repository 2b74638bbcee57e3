package unsaferow

import (
	"encoding/binary"
	"math"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
)

// Reader appends states to a column of arrays. A method returns false for malformed bytes, of which it may
// have appended a part.
type Reader struct{ root column }

// column is an appender with what reading a value needs of its type.
type column struct {
	*vector.Appender
	t        vector.Type
	children []column
}

// NewReader returns a reader into an appender of arrays.
func NewReader(arrays *vector.Appender) *Reader { return &Reader{newColumn(arrays)} }

func newColumn(out *vector.Appender) column {
	c := column{Appender: out, t: out.Type()}
	for i := range c.t.Members() {
		c.children = append(c.children, newColumn(out.Child(i)))
	}
	return c
}

// List reads what Writer.List wrote.
func (r *Reader) List(bytes []byte) bool { return readRow(bytes, []column{r.root}) }

// ByteLists reads what Writer.ByteLists wrote.
func (r *Reader) ByteLists(bytes []byte) bool {
	outer, _ := openRow(bytes, 1)
	inner, _ := outer.follow(0)
	lists, ok := openArray(inner, word)
	for i := 0; ok && i < lists.n; i++ {
		list, _ := lists.follow(i)
		var value container
		if value, ok = openArray(list, 1); ok {
			r.root.Child(0).Text(value.slots[:value.n])
		}
	}
	r.root.End()
	return ok
}

// Counts reads what Writer.Counts wrote.
func (r *Reader) Counts(bytes []byte) bool {
	for entries := &r.root.children[0]; len(bytes) >= 4; entries.End() {
		size := int(binary.BigEndian.Uint32(bytes))
		if size == endOfCounts {
			r.root.End()
			return true
		}
		if bytes = bytes[4:]; size > len(bytes) || !readRow(bytes[:size], entries.children) {
			break
		}
		bytes = bytes[size:]
	}
	return false
}

// container is a row or an array of n slots. The values that they point to may not start before free.
type container struct {
	bytes, nulls, slots []byte
	n, width, free      int
}

func open(bytes []byte, header, n, width int) (container, bool) {
	slots := header + bitmapBytes(n)
	end := slots + n*width
	if end > len(bytes) {
		return container{}, false
	}
	return container{bytes, bytes[header:slots], bytes[slots:end], n, width, end}, true
}

func openRow(bytes []byte, fields int) (container, bool) { return open(bytes, 0, fields, word) }

func openArray(bytes []byte, width int) (container, bool) {
	if len(bytes) < word || little.Uint64(bytes) > uint64(len(bytes)) {
		return container{}, false
	}
	return open(bytes, word, int(little.Uint64(bytes)), width)
}

// follow returns the value that a slot points to. Values never overlap, so what is read is no larger than its bytes allow.
func (c *container) follow(i int) ([]byte, bool) {
	if i >= c.n {
		return nil, false
	}
	size, start := int(little.Uint32(c.slots[word*i:])), int(little.Uint32(c.slots[word*i+4:]))
	if start < c.free || start+size > len(c.bytes) {
		return nil, false
	}
	c.free = start + size
	return c.bytes[start:c.free], true
}

func readRow(bytes []byte, fields []column) bool {
	row, ok := openRow(bytes, len(fields))
	for i := 0; ok && i < len(fields); i++ {
		ok = row.read(i, &fields[i])
	}
	return ok
}

func readArray(bytes []byte, elements *column) (n int, ok bool) {
	array, ok := openArray(bytes, slotBytes(elements.t))
	for i := 0; ok && i < array.n; i++ {
		ok = array.read(i, elements)
	}
	return array.n, ok
}

func readMap(bytes []byte, entries *column) bool {
	if len(bytes) < word || little.Uint64(bytes) > uint64(len(bytes)-word) {
		return false
	}
	split := word + little.Uint64(bytes)
	keys, keysOK := readArray(bytes[word:split], &entries.children[0])
	values, valuesOK := readArray(bytes[split:], &entries.children[1])
	for range keys {
		entries.End()
	}
	return keysOK && valuesOK && keys == values
}

func (c *container) read(i int, out *column) bool {
	if c.nulls[i/8]>>(i%8)&1 != 0 {
		out.Null()
		return true
	}
	if fitsSlot(out.t) {
		out.appendSlot(c.slots[c.width*i:])
		return true
	}
	value, ok := c.follow(i)
	switch {
	case !ok || out.t.Kind == vector.Decimal && (len(value) == 0 || len(value) > wideBytes):
		return false
	case out.t.Kind == vector.String:
		out.Text(value)
		return true
	case out.t.Kind == vector.Decimal:
		out.Decimal(decimal.FromBigEndian(value))
		return true
	case out.t.Kind == vector.Struct:
		ok = readRow(value, out.children)
	case out.t.Meaning == vector.Map:
		ok = readMap(value, &out.children[0])
	default:
		_, ok = readArray(value, &out.children[0])
	}
	out.End()
	return ok
}

func (c *column) appendSlot(slot []byte) {
	switch width := slotBytes(c.t); {
	case c.t.Meaning == vector.Float:
		c.Float(float64(math.Float32frombits(little.Uint32(slot))))
	case c.t.Kind == vector.Float64:
		c.Float(math.Float64frombits(little.Uint64(slot)))
	case width == word:
		c.Int(int64(little.Uint64(slot)))
	case width == 4:
		c.Int(int64(int32(little.Uint32(slot))))
	case width == 2:
		c.Int(int64(int16(little.Uint16(slot))))
	default:
		c.Int(int64(int8(slot[0])))
	}
}
