package parquetwrite

import (
	"bytes"
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/decimal"
)

const (
	// A chunk has exact bounds or none. Those of a page are cut short.
	longestChunkBound = 2048
	longestPageBound  = 64
)

// bounds are the least and the greatest of some values, as statistics store them.
type bounds struct {
	least, most []byte
	known       bool
}

// statistics has a chunk's bounds, cut to one byte more than may be written.
type statistics struct {
	bounds
	// unordered is set by a page whose values have no bounds, and unindexed by one that has no short ones.
	unordered, unindexed bool
}

// add takes in a page's bounds, and returns those for the column index.
func (s *statistics) add(physical parquet.Type, page bounds) (least, most string) {
	if !page.known {
		s.unordered = true
		return "", ""
	}
	if !s.known || isLess(physical, page.least, s.least) {
		s.least = append(s.least[:0], page.least[:min(len(page.least), longestChunkBound+1)]...)
	}
	if !s.known || isLess(physical, s.most, page.most) {
		s.most = append(s.most[:0], page.most[:min(len(page.most), longestChunkBound+1)]...)
	}
	s.known = true
	most, exists := shortUpperBound(page.most)
	s.unindexed = s.unindexed || !exists
	return string(shortPrefix(page.least)), most
}

func isLess(physical parquet.Type, a, b []byte) bool {
	switch little := binary.LittleEndian; physical {
	case parquet.Types.Int32:
		return int32(little.Uint32(a)) < int32(little.Uint32(b))
	case parquet.Types.Int64:
		return int64(little.Uint64(a)) < int64(little.Uint64(b))
	case parquet.Types.Float:
		return math.Float32frombits(little.Uint32(a)) < math.Float32frombits(little.Uint32(b))
	case parquet.Types.Double:
		return math.Float64frombits(little.Uint64(a)) < math.Float64frombits(little.Uint64(b))
	case parquet.Types.FixedLenByteArray:
		return decimal.FromBigEndian(a).Compare(decimal.FromBigEndian(b)) < 0
	}
	return bytes.Compare(a, b) < 0
}

// shortPrefix does not cut a character, so that the bound of a string is a string.
func shortPrefix(value []byte) []byte {
	end := min(len(value), longestPageBound)
	for end < len(value) && end > longestPageBound-utf8.UTFMax && !utf8.RuneStart(value[end]) {
		end--
	}
	return value[:end]
}

// shortUpperBound raises the last character of a long value's prefix that can be raised, and drops those after it.
func shortUpperBound(value []byte) (bound string, exists bool) {
	if len(value) <= longestPageBound {
		return string(value), true
	}
	for prefix := shortPrefix(value); len(prefix) > 0; {
		last, size := utf8.DecodeLastRune(prefix)
		lastByte := prefix[len(prefix)-1]
		prefix = prefix[:len(prefix)-size]
		switch isCharacter := last != utf8.RuneError || size > 1; {
		case isCharacter && utf8.ValidRune(last+1):
			return string(prefix) + string(last+1), true
		case !isCharacter && lastByte < math.MaxUint8:
			return string(prefix) + string([]byte{lastByte + 1}), true
		}
	}
	return "", false
}

// describeStatistics writes the fields of the chunk's Statistics.
func (c *chunk) describeStatistics(t *thrift) {
	s, nulls := c.statistics, 0
	for _, page := range c.records {
		nulls += page.nulls
	}
	bounded := s.known && !s.unordered && max(len(s.least), len(s.most)) <= longestChunkBound
	// Old readers look in these two fields, where bytes have another order.
	if bounded && c.stored.physical != parquet.Types.ByteArray && c.stored.physical != parquet.Types.FixedLenByteArray {
		t.text(1, string(s.most))
		t.text(2, string(s.least))
	}
	if t.i64(3, nulls); bounded {
		t.text(5, string(s.most))
		t.text(6, string(s.least))
	}
}

// columnIndex returns the chunk's ColumnIndex, or nothing if it can have none.
func (c *chunk) columnIndex() []byte {
	if c.statistics.unordered || c.statistics.unindexed || c.stored.physical == parquet.Types.Int96 {
		return nil
	}
	var t thrift
	column := func(id int, kind byte, write func(pageRecord)) {
		t.list(id, kind, len(c.records))
		for _, page := range c.records {
			write(page)
		}
	}
	column(1, thriftTrue, func(page pageRecord) { t.boolean(!page.hasValues) })
	column(2, thriftBinary, func(page pageRecord) { t.bytes(page.least) })
	column(3, thriftBinary, func(page pageRecord) { t.bytes(page.most) })
	t.i32(4, 0) // The pages are in no known order.
	column(5, thriftI64, func(page pageRecord) { t.number(page.nulls) })
	return t.finish()
}
