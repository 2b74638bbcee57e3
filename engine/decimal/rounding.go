package decimal

// Rounding says where a value goes that lies between two others.
type Rounding uint8

// These mean what they mean in Java.
const (
	HalfUp Rounding = iota
	HalfEven
	Ceiling
	Floor
)

// Round drops the last digits of x, which may be more than it has.
func Round(x Int128, digits int, mode Rounding) Int128 {
	magnitude, negative := x.Abs(), x.Hi < 0
	kept, rest, againstHalf := Int128{}, magnitude, -1
	if digits <= MaxPrecision {
		kept = Truncate(magnitude, digits)
		lower, _ := kept.multiply(powersOfTen[digits])
		rest = magnitude.Add(lower.Negate())
		againstHalf = rest.Compare(powersOfTen[digits].Add(rest.Negate()))
	}
	var away bool
	switch mode {
	case HalfUp:
		away = againstHalf >= 0
	case HalfEven:
		away = againstHalf > 0 || againstHalf == 0 && kept.Lo&1 == 1
	default:
		away = rest != Int128{} && negative == (mode == Floor)
	}
	if away {
		kept = kept.Add(FromInt64(1))
	}
	if negative {
		return kept.Negate()
	}
	return kept
}

// QuoRem divides by a y that is not zero, towards zero. The remainder has the sign of x.
func (c *Calculator) QuoRem(x, y Int128) (quotient, rest Int128) {
	if divisor := y.Abs(); divisor.Hi == 0 {
		quotient, rest.Lo = x.Abs().divideMagnitude(divisor.Lo)
		if x.Hi^y.Hi < 0 {
			quotient = quotient.Negate()
		}
		if x.Hi < 0 {
			rest = rest.Negate()
		}
		return quotient, rest
	}
	c.x.QuoRem(x.toBig(&c.x), y.toBig(&c.y), &c.rest)
	quotient, _ = fromBig(&c.x)
	rest, _ = fromBig(&c.rest)
	return quotient, rest
}
