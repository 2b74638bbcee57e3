package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// The arguments after those named are the columns that a lambda captures.
func init() {
	// An array, and a lambda of an element and perhaps its index.
	definitions["transform"] = definition{arity: variadic, bind: bindTransform}
	// The elements for which such a lambda is true, or the entries of a map for which one of a key and a value is.
	definitions["filter"] = definition{arity: variadic, bind: bindLambdaFilter}
	// Whether a lambda is true of some element. It is NULL if the answer rests on a NULL.
	definitions["exists"] = elementQuantifier(true, true)
	// The same, but false then.
	definitions["exists_two_valued"] = elementQuantifier(true, false)
	// Whether it is true of all.
	definitions["forall"] = elementQuantifier(false, true)
	// Two arrays, and a lambda of the elements that arrays_zip pairs.
	definitions["zip_with"] = definition{arity: variadic, bind: bindZipWith}
}

// bindElementLambda binds the lambda of a call whose first argument is an array or a map.
func bindElementLambda(e *expr.Expr, result vector.Type) *lambdaBody {
	t := e.Args[0].Type
	switch {
	case t.Kind != vector.Array || len(e.Lambdas) != 1:
		return nil
	case t.Meaning == vector.Map:
		return bindLambda(e, 0, result, t.Element().Members()...)
	case len(e.Lambdas[0].Parameters) == 2:
		return bindLambda(e, 0, result, t.Element(), vector.Type{Kind: vector.Int32})
	}
	return bindLambda(e, 0, result, t.Element())
}

// lambdaOperands returns an array's elements, or a map's keys and values.
func lambdaOperands(arrays *vector.Vector) []*vector.Vector {
	if arrays.Type.Meaning == vector.Map {
		return arrays.Elements().Children
	}
	return arrays.Children
}

func bindTransform(e *expr.Expr) kernel {
	if !areArrays(e) {
		return nil
	}
	body := bindElementLambda(e, e.Type.Element())
	return kernelIf(body != nil, func(c *call) *vector.Vector {
		out := c.arraysLike(c.args[0], nil)
		out.Children[0] = body.onEveryElement(c, c.args[0], lambdaOperands(c.args[0])...)
		return out
	})
}

func bindLambdaFilter(e *expr.Expr) kernel {
	var picks elementPicks
	body := bindElementLambda(e, vector.Type{Kind: vector.Bool})
	return kernelIf(body != nil && e.Type == e.Args[0].Type, func(c *call) *vector.Vector {
		arrays := c.args[0]
		c.resultOver(arrays)
		kept := body.onEveryElement(c, arrays, lambdaOperands(arrays)...)
		return picks.fill(c, kept.Len, arrays.Children, func(row int) {
			for at, end := arrays.Span(row); at < end; at++ {
				if isTrue(kept, at) {
					picks.add(0, at)
				}
			}
		})
	})
}

// elementQuantifier stops, as Spark does, at the first element for which the lambda gives the deciding value.
func elementQuantifier(deciding, threeValued bool) definition {
	return definition{arity: variadic, bind: func(e *expr.Expr) kernel {
		body := bindElementLambda(e, e.Type)
		return kernelIf(body != nil && e.Type.Kind == vector.Bool, func(c *call) *vector.Vector {
			arrays := c.args[0]
			out, tests := c.resultOver(arrays), body.onElements(c, arrays, lambdaOperands(arrays)...)
			for row := range c.validRows() {
				decided, unknown := false, false
				for at, end := arrays.Span(row); at < end && !decided; at++ {
					if body.failed != nil && body.failed.Has(at) {
						c.failAsNull(row)
					}
					decided, unknown = tests.IsValid(at) && tests.Bits.Has(at) == deciding, unknown || !tests.IsValid(at)
				}
				if !decided && unknown && threeValued {
					c.out.Validity().Unset(row)
				} else if decided == deciding {
					out.Bits.Set(row)
				}
			}
			return out
		})
	}}
}

func bindZipWith(e *expr.Expr) kernel {
	if len(e.Args) < 2 || !areArrays(e, e.Args[0], e.Args[1]) {
		return nil
	}
	var zipper arrayZipper
	body := bindLambda(e, 0, e.Type.Element(), elementTypesOf(e.Args[:2])...)
	return kernelIf(body != nil, func(c *call) *vector.Vector {
		pairs, out := zipper.zip(c, c.args[:2]), c.out.Vector()
		out.Children[0] = body.onEveryElement(c, out, pairs...)
		return out
	})
}
