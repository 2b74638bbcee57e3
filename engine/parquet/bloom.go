package parquet

import (
	"encoding/binary"
	"math"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/cespare/xxhash/v2"

	"bellows.dev/bellows/engine/prune"
	"bellows.dev/bellows/engine/vector"
)

const (
	bloomBlockSize = 32
	// bloomProbes bounds the reads that a row group's filters may cost.
	bloomProbes = 64
)

// bloomSalts choose one bit in each word of a block. The format fixes them.
var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// bloomFilters looks values up in a row group's filters. It reads only the block of each value.
type bloomFilters struct {
	source  *source
	group   rowGroup
	known   map[*field]bloomFilter
	probes  int
	failure error
}

// bloomFilter has no blocks when it is absent or not understood.
type bloomFilter struct{ offset, blocks int64 }

func (b *bloomFilters) statistics(f *field) prune.Statistics {
	s := b.group.statistics(f)
	if f.stored != nil && b.group.footer.RowGroups[b.group.index].Columns[f.leaf].MetaData.IsSetBloomFilterOffset() {
		s.MayHold = func(value vector.Value) bool { return b.mayHold(f, value) }
	}
	return s
}

func (b *bloomFilters) mayHold(f *field, value vector.Value) bool {
	plain, ok := f.encodePlain(value)
	if !ok || b.probes == bloomProbes || b.group.mayHaveOldTimes(f) {
		return true
	}
	filter := b.open(f)
	hash, block := xxhash.Sum64(plain), make([]byte, bloomBlockSize)
	if b.probes++; filter.blocks == 0 || !b.read(block, filter.offset+int64(hash>>32*uint64(filter.blocks)>>32)*bloomBlockSize) {
		return true
	}
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}

func (b *bloomFilters) open(f *field) (filter bloomFilter) {
	if filter, known := b.known[f]; known {
		return filter
	} else if b.known == nil {
		b.known = map[*field]bloomFilter{}
	}
	offset, header := b.group.footer.RowGroups[b.group.index].Columns[f.leaf].MetaData.GetBloomFilterOffset(), make([]byte, 32)
	if offset > 0 && offset < b.source.size-int64(len(header)) && b.read(header, offset) {
		var size int
		var splitBlocks, xxHash, uncompressed bool
		length, err := parseStruct(header, fields{1: &size, 2: fields{1: &splitBlocks}, 3: fields{1: &xxHash}, 4: fields{1: &uncompressed}})
		offset += int64(length)
		if err == nil && splitBlocks && xxHash && uncompressed && size > 0 && size%bloomBlockSize == 0 && int64(size) <= b.source.size-offset {
			filter = bloomFilter{offset, int64(size / bloomBlockSize)}
		}
	}
	b.known[f] = filter
	return filter
}

func (b *bloomFilters) read(into []byte, offset int64) bool {
	if b.failure == nil {
		b.failure = b.source.read(into, offset)
	}
	return b.failure == nil
}

// encodePlain returns the bytes that a writer hashed for a value. It fails unless only they are read as an equal value.
func (f *field) encodePlain(value vector.Value) (plain []byte, ok bool) {
	t, physical, integer := f.Type, f.stored.PhysicalType(), value.Int
	if t.Kind == vector.Decimal {
		integer = int64(value.Decimal.Lo)
	}
	switch {
	case value.Type != t || f.factor != 0 || f.addedPlaces != 0 || f.levelsOnly || !value.Decimal.IsInt64():
	case t.Kind == vector.String:
		return []byte(value.Text), t.Meaning != vector.Collated
	case t.Kind == vector.Float64 && (value.Float == 0 || math.IsNaN(value.Float)):
		// Zero has two forms, and NaN has many.
	case physical == format.Types.Double:
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(value.Float)), true
	case physical == format.Types.Float:
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(value.Float))), true
	case t.Kind == vector.Float64 || t.Kind == vector.Int8 || t.Kind == vector.Int16:
	case physical == format.Types.Int64:
		return binary.LittleEndian.AppendUint64(nil, uint64(integer)), true
	case physical == format.Types.Int32:
		return binary.LittleEndian.AppendUint32(nil, uint32(integer)), true
	case physical == format.Types.FixedLenByteArray:
		plain = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(value.Decimal.Hi)), value.Decimal.Lo)
		return plain[16-f.width():], true
	}
	return nil, false
}
