package orc

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/prune"
	"bellows.dev/bellows/engine/vector"
)

// The Java writer's versions that mended its statistics.
const (
	soundMaxima         = 1
	timestampsOnTheWall = 6
	soundShortDecimals  = 7
)

// statistics returns what can be trusted of a column's statistics for some rows. They may be nil.
func (t *tail) statistics(c *column, stored message, rows int64) prune.Statistics {
	s := prune.Unknown()
	count, counted := stored.find(1)
	if !counted || t.writerVersion < soundMaxima {
		return s
	}
	hasNull, stated := stored.find(10)
	// Some writers fill statistics with zeros, so two of them must agree.
	s.MayHaveNull = !stated || hasNull.number != 0 || count.number != uint64(rows)
	s.MayHaveValue = count.number != 0 || hasNull.number == 0
	s.Min.Type, s.Max.Type = c.Type, c.Type
	s.Bounded = count.number != 0 && t.bounds(c, stored, &s.Min, &s.Max) && prune.Compare(s.Min, s.Max) <= 0
	s.MayHaveNaN = !s.Bounded
	return s
}

func (t *tail) bounds(c *column, stored message, least, most *vector.Value) bool {
	switch c.stored.kind {
	case booleanKind:
		trues := stored.get(5).bytes.numbers(1, mostBuckets)
		if len(trues) == 0 {
			return false
		}
		least.Int, most.Int = min(trues[0]/stored.get(1).size(), 1), min(trues[0], 1)
		return true
	case byteKind, shortKind, intKind, longKind:
		limit := int64(math.MaxInt64) >> (64 - 8<<(c.stored.kind-byteKind))
		return integerBounds(stored.get(2).bytes, least, most) && least.Int >= ^limit && most.Int <= limit
	case dateKind:
		// Rebasing does not keep earlier dates in order.
		return integerBounds(stored.get(7).bytes, least, most) && least.Int > calendar.LastJulianDay
	case floatKind, doubleKind:
		// Only the sum shows a NaN, and a NaN in one row group can hide its other values from a stripe's bounds.
		low, high, found := both(stored.get(3).bytes, 1)
		sum, summed := stored.get(3).bytes.find(3)
		least.Float, most.Float = low.double(), high.double()
		return found && summed && !slices.ContainsFunc([]float64{sum.double(), least.Float, most.Float}, math.IsNaN)
	case stringKind, varcharKind:
		// Java replaces the bytes of a bound that are not UTF-8. A char's bounds have spaces that its values lose.
		low, high, found := both(stored.get(4).bytes, 1)
		least.Text, most.Text = string(low.bytes[:min(len(low.bytes), longestBound)]), string(high.bytes[:min(len(high.bytes), longestBound)])
		return found && len(high.bytes) <= longestBound && !strings.ContainsRune(least.Text+most.Text, utf8.RuneError)
	case decimalKind:
		low, high, found := both(stored.get(6).bytes, 1)
		faulty := t.byJava && t.writerVersion == soundShortDecimals-1 && c.stored.precision <= decimal.MaxNarrowPrecision
		return found && !faulty && parseDecimal(low.bytes, least) && parseDecimal(high.bytes, most)
	case timestampKind:
		return t.writerVersion >= timestampsOnTheWall && timestampBounds(stored.get(9).bytes, c.values.(*timestampValues).calendar.Local, least, most)
	}
	return false
}

const (
	// longestBound is where Java's writer cuts a string's bounds.
	longestBound = 1024
	// mostBuckets is more than any writer counts booleans in.
	mostBuckets = 16
)

func integerBounds(stored message, least, most *vector.Value) bool {
	low, high, found := both(stored, 1)
	least.Int, most.Int = low.signed(), high.signed()
	return found
}

// timestampBounds takes milliseconds on a wall clock to be any instants that the reader's zone could make of them.
func timestampBounds(stored message, local *Zone, least, most *vector.Value) bool {
	// Writers drop fractions, and round those before 1970 in different ways.
	const slack = 2
	low, high, found := both(stored, 3)
	first, last := low.signed()/1e3-slices.Max(local.offsets)-slack, high.signed()/1e3-slices.Min(local.offsets)+slack
	least.Int, most.Int = first*1e6, last*1e6
	return found && first >= firstKnownSecond && first <= last && last <= lastKnownSecond
}

func parseDecimal(text []byte, value *vector.Value) bool {
	var verdict numeral.Verdict
	value.Decimal, verdict = numeral.ParseDecimal(text, value.Type.Precision, value.Type.Scale)
	return verdict == numeral.Valid
}
