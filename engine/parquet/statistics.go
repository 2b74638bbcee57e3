package parquet

import (
	"encoding/binary"
	"math"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/prune"
	"bellows.dev/bellows/engine/vector"
)

// statistics returns what can be trusted of a column chunk's statistics.
func (g rowGroup) statistics(f *field) prune.Statistics {
	s := prune.Unknown()
	if f.isMissing() && f.fill.Null {
		s.MayHaveValue = false
	}
	if f.stored == nil || f.repetition > 0 || f.levelsOnly {
		return s
	}
	stored := g.footer.RowGroups[g.index].Columns[f.leaf].MetaData.Statistics
	if stored == nil {
		return s
	}
	if stored.IsSetNullCount() {
		s.MayHaveNull, s.MayHaveValue = stored.GetNullCount() != 0, stored.GetNullCount() != g.rows()
	}
	if stored.IsSetNanCount() && stored.GetNanCount() == 0 {
		s.MayHaveNaN = false
	}
	switch {
	case stored.MinValue != nil && stored.MaxValue != nil && g.hasOrderedBounds(f):
		f.bound(&s, stored.MinValue, stored.MaxValue)
	case f.isSignedNumber():
		// The deprecated pair was computed with signed comparisons, whatever the type.
		f.bound(&s, stored.Min, stored.Max)
	}
	return s
}

func (f *field) bound(s *prune.Statistics, low, high []byte) {
	var hasMin, hasMax bool
	s.Min, hasMin = f.decodeBound(low)
	s.Max, hasMax = f.decodeBound(high)
	// Unsigned bounds that wrap when read as signed are out of order here.
	s.Bounded = hasMin && hasMax && f.addedPlaces == 0 && prune.Compare(s.Min, s.Max) <= 0
}

func (f *field) isBinary() bool {
	physical := f.stored.PhysicalType()
	return physical == format.Types.ByteArray || physical == format.Types.FixedLenByteArray
}

func (f *field) isSignedNumber() bool {
	return !f.isBinary() && f.stored.SortOrder() == schema.SortSIGNED
}

// hasOrderedBounds reports whether the writer computed min_value and max_value in the order that Spark compares in.
func (g rowGroup) hasOrderedBounds(f *field) bool {
	orders := g.footer.ColumnOrders
	if len(orders) == 0 {
		return f.isSignedNumber()
	}
	order := f.stored.SortOrder()
	if f.leaf >= len(orders) || !orders[f.leaf].IsSetTYPE_ORDER() || f.Type.Kind == vector.String && order != schema.SortUNSIGNED {
		return false
	}
	return g.footer.WriterVersion().HasCorrectStatistics(f.stored.PhysicalType(), f.stored.LogicalType(), metadata.EncodedStatistics{}, order)
}

func (f *field) decodeBound(encoded []byte) (value vector.Value, ok bool) {
	value.Type = f.Type
	switch physical := f.stored.PhysicalType(); {
	case f.Type.Kind == vector.String:
		value.Text = string(encoded)
		return value, true
	case f.isBinary():
		value.Decimal, ok = parseDecimal(encoded)
		return value, ok && (physical == format.Types.ByteArray || len(encoded) == f.stored.TypeLength())
	case physical == format.Types.Boolean && len(encoded) == 1:
		value.Int = int64(encoded[0] & 1)
	case physical == format.Types.Double && len(encoded) == 8:
		value.Float = math.Float64frombits(binary.LittleEndian.Uint64(encoded))
		return value, !math.IsNaN(value.Float)
	case physical == format.Types.Float && len(encoded) == 4:
		value.Float = float64(math.Float32frombits(binary.LittleEndian.Uint32(encoded)))
		return value, !math.IsNaN(value.Float)
	case physical == format.Types.Int64 && len(encoded) == 8:
		value.Int = int64(binary.LittleEndian.Uint64(encoded))
		if value.Int < 0 && f.isUnsigned(64) && f.Type.Kind == vector.Decimal {
			return value, false
		}
	case physical == format.Types.Int32 && len(encoded) == 4:
		value.Int = int64(int32(binary.LittleEndian.Uint32(encoded)))
		if f.Type.Kind == vector.Int64 && f.isUnsigned(32) {
			value.Int = int64(uint32(value.Int))
		}
	default:
		return value, false
	}
	if value.Int, ok = f.adjustBound(value.Int); !ok {
		return value, false
	}
	value.Decimal, value.Float = decimal.FromInt64(value.Int), float64(value.Int)
	// Spark truncates what is too large for a tinyint or a smallint, and that loses the order.
	return value, (f.Type.Kind != vector.Int8 || value.Int == int64(int8(value.Int))) &&
		(f.Type.Kind != vector.Int16 || value.Int == int64(int16(value.Int)))
}
