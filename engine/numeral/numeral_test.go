package numeral_test

import (
	"math"
	"math/big"
	"strconv"
	"testing"

	"bellows.dev/bellows/engine/numeral"
)

func TestDigitsThatJavasDisagreeOnAreNotSure(t *testing.T) {
	for x, size := range map[float64]int{2e23: 64, 1e23: 64, 0x1p-44: 64, 5e-324: 64, 0x1p62: 64, 1.9400994884341945e25: 64, 0x1p30: 32} {
		if text, sure := numeral.AppendFloat(nil, x, size); sure {
			t.Errorf("sure of %s", text)
		}
	}
}

func TestPrintingAllocatesNothing(t *testing.T) {
	text := make([]byte, 0, 64)
	if n := testing.AllocsPerRun(10, func() {
		text, _ = numeral.AppendFloat(text[:0], 12.345, 64)
		x, _ := numeral.ParseDecimal(text, 38, 30)
		_, _ = numeral.ParseFloat(numeral.AppendDecimal(text[:0], x, 30), 64)
		numeral.DecimalToFloat(x, 30, 64)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzPrintedDoublesReadBack(f *testing.F) {
	for _, x := range []float64{0, -0.001, 9.99e-4, 1e7, 123456.789, math.MaxFloat64, 5e-324, math.Inf(-1)} {
		f.Add(x)
	}
	f.Fuzz(func(t *testing.T, x float64) {
		text, _ := numeral.AppendFloat(nil, x, 64)
		if got, verdict := numeral.ParseFloat(text, 64); verdict != numeral.Valid || got != x && !math.IsNaN(x) {
			t.Errorf("%v printed as %s, which reads as %v", x, text, got)
		}
	})
}

func FuzzNumbersAgreeWithExactFractions(f *testing.F) {
	for _, text := range []string{"-9223372036854775808", "9223372036854775808", "-.005", "1.e2", "12e-3", "99999999999999999999999999999999999.995", "1e", ""} {
		f.Add(text, uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, places uint8) {
		text, scale := string(numeral.TrimControls([]byte(text))), int(places%39)
		want, err := strconv.ParseInt(text, 10, 64)
		if got, ok := numeral.ParseInteger([]byte(text), false); ok != (err == nil) || ok && got != want {
			t.Errorf("%q as a bigint is %d, %t", text, got, ok)
		}
		got, verdict := numeral.ParseDecimal([]byte(text), 38, scale)
		if verdict != numeral.Valid {
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		rounded, _ := new(big.Rat).SetString(exact.FloatString(scale))
		for _, printed := range [][]byte{numeral.AppendDecimal(nil, got, scale), numeral.AppendPlainDecimal(nil, got, scale)} {
			if back, _ := new(big.Rat).SetString(string(printed)); back.Cmp(rounded) != 0 {
				t.Errorf("%q at scale %d is %s", text, scale, printed)
			}
		}
	})
}
