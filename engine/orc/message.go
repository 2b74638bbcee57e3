package orc

import (
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a Protocol Buffers message, still encoded. Callers know its fields by the numbers in orc_proto.proto.
type message []byte

// item is one field's value. Its bytes are nil unless it is a string, a message or a packed list.
type item struct {
	number uint64
	bytes  message
}

func (m message) items() iter.Seq2[protowire.Number, item] {
	return func(yield func(protowire.Number, item) bool) {
		for len(m) > 0 {
			field, wireType, size := protowire.ConsumeTag(m)
			m = m.after(size)
			var value item
			switch wireType {
			case protowire.VarintType:
				value.number, size = protowire.ConsumeVarint(m)
			case protowire.Fixed64Type:
				value.number, size = protowire.ConsumeFixed64(m)
			case protowire.Fixed32Type:
				_, size = protowire.ConsumeFixed32(m)
			case protowire.BytesType:
				value.bytes, size = protowire.ConsumeBytes(m)
			default:
				size = -1
			}
			if m = m.after(size); !yield(field, value) {
				return
			}
		}
	}
}

func (m message) after(size int) message {
	if size < 0 {
		damaged("its metadata is corrupt")
	}
	return m[size:]
}

// each yields the values of a repeated message or string.
func (m message) each(wanted protowire.Number) iter.Seq[message] {
	return func(yield func(message) bool) {
		for field, value := range m.items() {
			if field == wanted && !yield(value.bytes) {
				return
			}
		}
	}
}

// find returns a single field.
func (m message) find(wanted protowire.Number) (last item, found bool) {
	for field, value := range m.items() {
		if field == wanted {
			last, found = value, true
		}
	}
	return last, found
}

// get returns a single field, or zero.
func (m message) get(wanted protowire.Number) item {
	value, _ := m.find(wanted)
	return value
}

// numbers returns a repeated number, packed or not, that should have at most so many values.
func (m message) numbers(wanted protowire.Number, most int) (all []int64) {
	add := func(value item) {
		if all = append(all, value.size()); len(all) > most {
			damaged("a list in its metadata has more than %d numbers", most)
		}
	}
	for field, value := range m.items() {
		if field != wanted {
			continue
		}
		if value.bytes == nil {
			add(value)
		}
		for packed := value.bytes; len(packed) > 0; {
			number, size := protowire.ConsumeVarint(packed)
			packed = packed.after(size)
			add(item{number: number})
		}
	}
	return all
}

// size returns a length, an offset or a count. It is small enough for sums of thousands not to overflow.
func (i item) size() int64 {
	if i.number > 1<<50 {
		damaged("its metadata has a size of %d", i.number)
	}
	return int64(i.number)
}

func (i item) signed() int64 { return protowire.DecodeZigZag(i.number) }

func (i item) double() float64 { return math.Float64frombits(i.number) }

// both returns a field and the one after it, such as a minimum and a maximum.
func both(m message, first protowire.Number) (low, high item, found bool) {
	low, hasLow := m.find(first)
	high, hasHigh := m.find(first + 1)
	return low, high, hasLow && hasHigh
}

// at returns one value of a repeated message, or nil.
func (m message) at(wanted protowire.Number, index int) message {
	for value := range m.each(wanted) {
		if index--; index < 0 {
			return value
		}
	}
	return nil
}
