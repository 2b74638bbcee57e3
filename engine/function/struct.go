package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// A struct of the arguments.
	definitions["struct"] = definition{arity: anyArity, reaches: always, bind: func(e *expr.Expr) kernel {
		return kernelIf(e.Type == vector.StructOf(expr.Types(e.Args)...), func(c *call) *vector.Vector {
			return c.out.ResetNested(c.Type, c.rows, c.args...)
		})
	}}
	// A struct and the number of a field.
	definitions["struct_field"] = definition{arity: 1, literalTail: true, bind: func(e *expr.Expr) kernel {
		var field maskedVector
		return kernelIf(len(e.Args) == 2 && hasField(e.Args[0].Type, e.Args[1], e.Type), func(c *call) *vector.Vector {
			return field.of(c, c.args[0].Children[e.Args[1].Literal.Int], c.args[0].Valid)
		})
	}}
	// The same for each struct of an array. It also gives a map's keys, as field 0, or its values.
	definitions["array_field"] = definition{arity: 2, bind: func(e *expr.Expr) kernel {
		var field maskedVector
		fits := areArrays(e, e.Args[0]) && hasField(e.Args[0].Type.Element(), e.Args[1], e.Type.Element())
		return kernelIf(fits, func(c *call) *vector.Vector {
			structs := c.args[0].Elements()
			return c.arraysLike(c.args[0], field.of(c, structs.Children[e.Args[1].Literal.Int], structs.Valid))
		})
	}}
	// Its argument, and an error for NULL.
	definitions["assert_not_null"] = definition{arity: 1, bind: func(e *expr.Expr) kernel {
		return kernelIf(e.Type == e.Args[0].Type, func(c *call) *vector.Vector {
			for row := 0; row < c.rows && c.args[0].Valid != nil; row++ {
				if !c.args[0].Valid.Has(row) {
					c.fail(row)
				}
			}
			return c.args[0]
		})
	}}
}

func hasField(t vector.Type, ordinal *expr.Expr, field vector.Type) bool {
	fields, i := t.Members(), ordinal.Literal.Int
	return t.Kind == vector.Struct && !varies(ordinal) && i >= 0 && i < int64(len(fields)) && fields[i] == field
}

// kernelIf returns the kernel if a call's types fit it.
func kernelIf(fits bool, body kernel) kernel {
	if !fits {
		return nil
	}
	return body
}

// areArrays is true of arrays and maps.
func areArrays(expressions ...*expr.Expr) bool {
	return !slices.ContainsFunc(expressions, func(e *expr.Expr) bool { return e.Type.Kind != vector.Array })
}

func allOfType(t vector.Type, expressions ...*expr.Expr) bool {
	return !slices.ContainsFunc(expressions, func(e *expr.Expr) bool { return e.Type != t })
}

// maskedVector shares another vector's values, and has more NULLs.
type maskedVector struct {
	vector vector.Vector
	valid  memory.Buffer[uint64]
}

func (m *maskedVector) of(c *call, source *vector.Vector, valid vector.Bitmap) *vector.Vector {
	if valid == nil {
		return source
	}
	m.vector = *source
	m.vector.Constant, m.vector.Valid = false, m.valid.Resize(c.account, len(valid))
	copy(m.vector.Valid, valid)
	m.vector.Valid.And(source.Valid)
	return &m.vector
}
