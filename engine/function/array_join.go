package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// An array of strings and a delimiter. NULL elements are skipped, unless a string to stand for them comes first.
	definitions["array_join"] = definition{arity: variadic, bind: func(e *expr.Expr) kernel {
		fits := hasKinds(e, vector.String, []vector.Kind{vector.Array, vector.String}) ||
			hasKinds(e, vector.String, []vector.Kind{vector.String, vector.Array, vector.String})
		return kernelIf(fits && e.Args[len(e.Args)-2].Type.Element().Kind == vector.String, joinElements)
	}}
}

func joinElements(c *call) *vector.Vector {
	out, arrays, delimiters := c.result(), c.args[len(c.args)-2], c.args[len(c.args)-1]
	elements, size := arrays.Elements(), 0
	for row := range c.rows {
		var delimiter []byte
		for at, end := arrays.Span(row); at < end && out.IsValid(row); at++ {
			var text []byte
			if elements.IsValid(at) {
				text = elements.StringAt(at)
			} else if len(c.args) == 3 {
				text = c.args[0].StringAt(row)
			} else {
				continue
			}
			c.out.ReserveBytes(size + len(delimiter) + len(text))
			size += copy(out.Bytes[size:], delimiter)
			size += copy(out.Bytes[size:], text)
			delimiter = delimiters.StringAt(row)
		}
		out.Offsets[row+1] = int32(size)
	}
	return out
}
