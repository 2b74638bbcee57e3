package parquetwrite

import (
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
)

// storage is how Parquet holds one of Spark's types. A group has only the annotations.
type storage struct {
	physical parquet.Type
	// width is the bytes of a plain value, and 0 for booleans and byte arrays.
	width int
	// converted is the annotation for old readers. logical writes the member of the LogicalType union, or is nil.
	converted int
	logical   func(*thrift)
}

const notConverted = -1

// The members of the LogicalType union, and then of TimeUnit.
const (
	logicalString    = 1
	logicalMap       = 2
	logicalList      = 3
	logicalDecimal   = 5
	logicalDate      = 6
	logicalTime      = 7
	logicalTimestamp = 8
	logicalInteger   = 10
	logicalUnknown   = 11

	unitMillis = 1
	unitMicros = 2
)

const maxInt32Precision = 9

func storageOf(t vector.Type, timestamps Timestamps) storage {
	physical, converted := parquet.Types, schema.ConvertedTypes
	int32s, int64s := bare(physical.Int32, 4), bare(physical.Int64, 8)
	switch t.Meaning {
	case vector.Float:
		return bare(physical.Float, 4)
	case vector.Binary:
		return bare(physical.ByteArray, 0)
	case vector.Void:
		return bare(physical.Boolean, 0).as(converted.None, named(logicalUnknown))
	case vector.Map:
		return storage{}.as(converted.Map, named(logicalMap))
	case vector.Time:
		return int64s.as(converted.TimeMicros, clock(logicalTime, false, unitMicros))
	case vector.TimestampNTZ:
		return int64s.as(converted.TimestampMicros, clock(logicalTimestamp, false, unitMicros))
	case vector.Timestamp:
		switch timestamps {
		case Micros:
			return int64s.as(converted.TimestampMicros, clock(logicalTimestamp, true, unitMicros))
		case Millis:
			return int64s.as(converted.TimestampMillis, clock(logicalTimestamp, true, unitMillis))
		}
		return bare(physical.Int96, 12)
	}
	switch t.Kind {
	case vector.Bool:
		return bare(physical.Boolean, 0)
	case vector.Int8:
		return int32s.as(converted.Int8, signed(8))
	case vector.Int16:
		return int32s.as(converted.Int16, signed(16))
	case vector.Int32:
		return int32s
	case vector.Int64:
		return int64s
	case vector.Float64:
		return bare(physical.Double, 8)
	case vector.Date:
		return int32s.as(converted.Date, named(logicalDate))
	case vector.String:
		return bare(physical.ByteArray, 0).as(converted.UTF8, named(logicalString))
	case vector.Array:
		return storage{}.as(converted.List, named(logicalList))
	case vector.Decimal:
		stored := int32s
		if t.Precision > decimal.MaxNarrowPrecision {
			stored = bare(physical.FixedLenByteArray, int(math.Ceil((float64(t.Precision)*math.Log2(10)+1)/8)))
		} else if t.Precision > maxInt32Precision {
			stored = int64s
		}
		return stored.as(converted.Decimal, func(out *thrift) {
			out.structure(logicalDecimal, func() { out.i32(1, t.Scale); out.i32(2, t.Precision) })
		})
	}
	return storage{converted: notConverted}
}

func bare(physical parquet.Type, width int) storage {
	return storage{physical: physical, width: width, converted: notConverted}
}

func (s storage) as(converted schema.ConvertedType, logical func(*thrift)) storage {
	s.converted, s.logical = int(converted), logical
	return s
}

func named(member int) func(*thrift) { return func(t *thrift) { t.emptyStruct(member) } }

func signed(bits byte) func(*thrift) {
	return func(t *thrift) { t.structure(logicalInteger, func() { t.i8(1, bits); t.flag(2, true) }) }
}

func clock(member int, utc bool, unit int) func(*thrift) {
	return func(t *thrift) {
		t.structure(member, func() { t.flag(1, utc); t.structure(2, func() { t.emptyStruct(unit) }) })
	}
}
