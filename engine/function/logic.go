package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	definitions["and"] = connective(false)
	definitions["or"] = connective(true)
	definitions["not"] = signature(not, vector.Bool, vector.Bool)
	definitions["is_null"] = nullTest(true)
	definitions["is_not_null"] = nullTest(false)
}

// flipMask returns all ones, which inverts a word by exclusive or, or zero.
func flipMask(flip bool) uint64 {
	if flip {
		return ^uint64(0)
	}
	return 0
}

// connective is OR when true on either side decides the result, and AND when false does.
func connective(deciding bool) definition {
	flip := flipMask(!deciding)
	d := signature(func(c *call) *vector.Vector {
		out, x, y := c.result(), c.args[0], c.args[1]
		for i := range out.Bits {
			decided := (x.Bits[i]^flip)&x.Valid.Word(i) | (y.Bits[i]^flip)&y.Valid.Word(i)
			out.Bits[i] = decided ^ flip
			if out.Valid != nil {
				out.Valid[i] |= decided
			}
		}
		out.Bits.Truncate(c.rows)
		if out.Valid != nil {
			out.Valid.Truncate(c.rows)
		}
		return out
	}, vector.Bool, vector.Bool, vector.Bool)
	d.reaches = func(c *call, arg, row int) bool {
		return arg == 0 || !c.args[0].IsValid(row) || c.args[0].Bits.Has(row) != deciding
	}
	return d
}

func not(c *call) *vector.Vector {
	out := c.result()
	out.Bits.Fill(c.rows)
	out.Bits.AndNot(c.args[0].Bits)
	return out
}

func nullTest(null bool) definition {
	flip := flipMask(null)
	return definition{arity: 1, bind: func(e *expr.Expr) kernel {
		if e.Type.Kind != vector.Bool {
			return nil
		}
		return func(c *call) *vector.Vector {
			out := c.out.Reset(c.Type, c.rows)
			for i := range out.Bits {
				out.Bits[i] = c.args[0].Valid.Word(i) ^ flip
			}
			out.Bits.Truncate(c.rows)
			return out
		}
	}}
}
