package orc

import (
	"encoding/binary"
	"math/bits"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// longestDecimal is the size of a varint of 128 bits.
const longestDecimal = 19

// decimalValues are varints that each have a scale of their own, since writers drop trailing zeros.
type decimalValues struct {
	*target
	data       stream
	scales     integerRuns
	calculator decimal.Calculator
	// A value that lacks i places is multiplied by shifts[i].factor, and fits if it is less than the limit.
	shifts [decimal.MaxNarrowPrecision + 1]struct{ factor, limit int64 }
}

func newDecimalValues(c *column) *decimalValues {
	d := &decimalValues{target: &c.target}
	digits := min(c.Type.Precision, decimal.MaxNarrowPrecision)
	for i := range d.shifts {
		d.shifts[i].factor, d.shifts[i].limit = int64(decimal.PowerOfTen(i).Lo), int64(decimal.PowerOfTen(max(digits-i, 0)).Lo)
	}
	return d
}

func (d *decimalValues) open(s *stripeStreams, id int) {
	s.open(&d.data, id, dataStream)
	s.openIntegers(&d.scales, id, secondaryStream, true)
}

func (d *decimalValues) seek(to *positions) {
	d.data.seek(to)
	d.scales.seek(to)
}

func (d *decimalValues) free() {
	d.data.free()
	d.scales.free()
}

func (d *decimalValues) read(rows presence) *vector.Vector {
	scales := d.scales.take(rows.count)
	if v := d.storage.Reset(d.Type, rows.n); d.readShort(scales, v.Int64[:rows.count]) {
		rows.spread64(v.Int64)
		return v
	}
	v := d.storage.ResetWide(d.Type, rows.n)
	for i, scale := range scales {
		if scale < -decimal.MaxPrecision || scale > 2*decimal.MaxPrecision {
			damaged("a decimal has the scale %d", scale)
		}
		value, exact := d.calculator.Rescale(d.nextLong(), d.Type.Scale-int(scale))
		if !exact || !value.Fits(d.Type.Precision) {
			tooManyDigits(d.Type.Precision)
		}
		v.Wide[i] = value
	}
	if rows.valid != nil {
		kernels.Spread(v.Wide, rows.valid, rows.count)
	}
	return d.storage.Narrow()
}

// readShort reads nothing unless every value is stored in 8 bytes, needs no rounding, and has at most 18 digits.
func (d *decimalValues) readShort(scales, out []int64) bool {
	data, at, wanted := d.data.peek(8*len(out)), 0, int64(d.Type.Scale)
	for i, scale := range scales[:len(out)] {
		if at >= len(data) {
			return false
		}
		word := binary.LittleEndian.Uint64(data[at : at+8])
		ends, lacking := ^word&0x8080808080808080, uint64(wanted-scale)
		if ends == 0 || lacking >= uint64(len(d.shifts)) {
			return false
		}
		at += bits.TrailingZeros64(ends)>>3 + 1
		// This drops the later values' bytes, then closes the gaps that the continuation bits leave.
		word &= ends ^ (ends - 1)
		word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
		word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
		word = word&0x000000000fffffff | word&0x0fffffff00000000>>4
		shift := &d.shifts[lacking]
		if magnitude := int64(word+1) >> 1; magnitude >= shift.limit {
			return false
		}
		out[i] = unzigzag(word) * shift.factor
	}
	d.data.take(at)
	return true
}

func (d *decimalValues) nextLong() decimal.Int128 {
	var low, high uint64
	data := d.data.peek(longestDecimal)
	for i, next := range data[:min(len(data), longestDecimal)] {
		part, shift := uint64(next&0x7f), uint(7*i)
		low |= part << shift
		high |= part>>(64-shift) | part<<(shift-64)
		if next < 0x80 && (i < longestDecimal-1 || next < 4) {
			d.data.data = data[i+1:]
			sign := -(low & 1)
			return decimal.Int128{Lo: (low>>1 | high<<63) ^ sign, Hi: int64(high>>1 ^ sign)}
		}
	}
	damaged("a decimal is cut short, or too long")
	return decimal.Int128{}
}

func checkDigits(values []int64, precision int) {
	limit := int64(decimal.PowerOfTen(precision).Lo)
	if least, most := kernels.BoundsInt64(values, nil); len(values) > 0 && (least <= -limit || most >= limit) {
		tooManyDigits(precision)
	}
}

func tooManyDigits(precision int) { damaged("a decimal has more than its type's %d digits", precision) }
