package function

import (
	"cmp"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The most frequent of some values with their counts. A literal says whether the least, or the greatest, wins a tie.
	definitions["most_frequent"] = definition{arity: variadic, literalTail: true, bind: bindMostFrequent}
	// Joins an array of strings, or of structs that begin with one, by a literal delimiter. It first sorts them by
	// the literal array of orders, each the field (or -1 for the element), whether it descends and whether NULLs are last.
	definitions["listagg"] = withLiterals(bindListagg, vector.String, vector.Array, vector.String, vector.Array)
}

func bindMostFrequent(e *expr.Expr) kernel {
	if len(e.Args) != 2 || e.Args[0].Type.Kind != vector.Array {
		return nil
	}
	wins := 1 - 2*int(e.Args[1].Literal.Int)
	var picks memory.Buffer[int32]
	return func(c *call) *vector.Vector {
		fields, picked := c.args[0].Elements().Children, picks.Resize(c.account, c.rows)
		values, counts := fields[0], fields[1].Int64
		for row := range picked {
			best := -1
			for at, end := c.args[0].Span(row); at < end; at++ {
				if best < 0 || counts[at] > counts[best] || counts[at] == counts[best] && vector.Compare(values, at, values, best) == wins {
					best = at
				}
			}
			picked[row] = int32(best)
		}
		c.out.Take(values, picked)
		return c.out.Narrow()
	}
}

func bindListagg(e *expr.Expr) kernel {
	delimiter, orders := e.Args[1].Literal.Text, e.Args[2].Literal.Items()
	var places memory.Buffer[int32]
	var text memory.Buffer[byte]
	return func(c *call) *vector.Vector {
		out, elements := c.result(), c.args[0].Elements()
		strings := elements
		if elements.Type.Kind == vector.Struct {
			strings = elements.Children[0]
		}
		for row := range c.rows {
			start, end := c.args[0].Span(row)
			if start == end {
				c.reject(row)
			}
			order := places.Resize(c.account, end-start)
			for i := range order {
				order[i] = int32(start + i)
			}
			if len(orders) > 0 {
				slices.SortFunc(order, func(x, y int32) int { return compareListed(elements, int(x), int(y), orders) })
			}
			size := strings.VariableBytes(start, end) + len(order)*len(delimiter)
			joined := text.Resize(c.account, int(vector.CheckOffset(size)))[:0]
			for i, at := range order {
				if i > 0 {
					joined = append(joined, delimiter...)
				}
				joined = append(joined, strings.StringAt(int(at))...)
			}
			c.out.SetString(row, joined)
		}
		return out
	}
}

// compareListed keeps the order of elements that tie.
func compareListed(elements *vector.Vector, x, y int, orders []vector.Value) int {
	for _, order := range orders {
		parts, key := order.Items(), elements
		if parts[0].Int >= 0 {
			key = elements.Children[parts[0].Int]
		}
		reversed := parts[1]
		if key.IsValid(x) != key.IsValid(y) {
			reversed = parts[2]
		}
		if result := vector.Compare(key, x, key, y); result != 0 {
			return result * (1 - 2*int(reversed.Int))
		}
	}
	return cmp.Compare(x, y)
}
