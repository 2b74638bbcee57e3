package function

import (
	"iter"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// A kernel computes one call on a batch. It may return an argument unchanged.
type kernel func(c *call) *vector.Vector

const (
	// variadic is one argument or more.
	variadic = -1
	anyArity = -2
)

// definition is a function. The file that implements it registers it.
type definition struct {
	arity int
	// bind returns the kernel for a call's types, or nil when there is none.
	bind func(e *expr.Expr) kernel
	// reaches says whether Spark evaluates an argument for a row. When it is nil, Spark stops at the first NULL.
	reaches    func(c *call, arg, row int) bool
	rightFirst bool
	// literalTail says that bind reads every argument after the first, so they are not made into vectors.
	literalTail bool
}

var definitions = map[string]definition{}

func (d definition) accepts(arguments int) bool {
	return arguments == d.arity || d.arity == variadic && arguments > 0 || d.arity == anyArity
}

func always(*call, int, int) bool { return true }

// signature binds a kernel that takes exactly these kinds.
func signature(body kernel, result vector.Kind, args ...vector.Kind) definition {
	return definition{arity: len(args), bind: func(e *expr.Expr) kernel {
		if !hasKinds(e, result, args) {
			return nil
		}
		return body
	}}
}

func argumentTypes(e *expr.Expr) (types []vector.Type) {
	for _, arg := range e.Args {
		types = append(types, arg.Type)
	}
	return types
}

// alike reports whether the expressions' values can be compared with, or stand for, values of a type.
func alike(t vector.Type, expressions ...*expr.Expr) bool {
	return !slices.ContainsFunc(expressions, func(e *expr.Expr) bool { return e.Type.Kind != t.Kind || e.Type.Scale != t.Scale })
}

// call is what a kernel sees.
type call struct {
	*expr.Expr
	args    []*vector.Vector
	rows    int
	out     *vector.Storage
	account *memory.Account
	spark   Spark

	// asked marks the rows that Spark computes. It is nil when there are none.
	asked       vector.Bitmap
	askedBuffer memory.Buffer[uint64]
	// failed marks the rows that raise an error. It is nil when there are none.
	failed       vector.Bitmap
	failedBuffer memory.Buffer[uint64]
}

// result starts the output, NULL wherever an argument is.
func (c *call) result() *vector.Vector {
	c.out.Reset(c.Type, c.rows)
	return c.inheritNulls()
}

// wideResult is result for a decimal of 128 bits.
func (c *call) wideResult() *vector.Vector {
	c.out.ResetWide(c.Type, c.rows)
	return c.inheritNulls()
}

func (c *call) inheritNulls() *vector.Vector {
	for _, arg := range c.args {
		if arg.Valid != nil {
			c.out.Validity().And(arg.Valid)
		}
	}
	return c.out.Vector()
}

// reject gives a row no result: an error under ANSI, and NULL otherwise. A NULL row is left alone,
// since its operands are garbage.
func (c *call) reject(row int) {
	if !c.out.Vector().IsValid(row) {
		return
	}
	c.out.Validity().Unset(row)
	if c.Mode == expr.ANSI {
		c.fail(row)
	}
}

func (c *call) fail(row int) {
	if c.failed == nil {
		c.failed = c.failedBuffer.Resize(c.account, vector.Words(c.rows))
		clear(c.failed)
	}
	c.failed.Set(row)
}

// validRows yields the rows of the output that are not NULL so far.
func (c *call) validRows() iter.Seq[int] {
	return func(yield func(int) bool) {
		for row := range c.rows {
			if c.out.Vector().IsValid(row) && !yield(row) {
				return
			}
		}
	}
}

func isTrue(v *vector.Vector, row int) bool { return v.IsValid(row) && v.Bits.Has(row) }

// withLiterals defines a function of exactly these kinds, whose arguments after the first are literals and not NULL.
func withLiterals(bind func(e *expr.Expr) kernel, result vector.Kind, args ...vector.Kind) definition {
	return definition{arity: variadic, literalTail: true, bind: func(e *expr.Expr) kernel {
		if !hasKinds(e, result, args) || slices.ContainsFunc(e.Args[1:], func(arg *expr.Expr) bool { return varies(arg) || arg.Literal.Null }) {
			return nil
		}
		return bind(e)
	}}
}

func hasKinds(e *expr.Expr, result vector.Kind, args []vector.Kind) bool {
	return e.Type.Kind == result && slices.EqualFunc(e.Args, args, func(arg *expr.Expr, kind vector.Kind) bool { return arg.Type.Kind == kind })
}

func varies(e *expr.Expr) bool { return e.Function != expr.LiteralFunction }
