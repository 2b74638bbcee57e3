package function

import (
	"bytes"
	"unicode/utf8"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/json"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The text of what a path leads to.
	definitions["get_json_object"] = definition{arity: 2, reaches: always, bind: bindJSONPath}
	// A struct, never NULL, of the texts of an object's members with the names that follow it.
	definitions["json_tuple"] = definition{arity: variadic, reaches: always, bind: bindJSONTuple}
	// The number of the outermost array's elements.
	definitions["json_array_length"] = ofOutermost(json.Array, vector.Int32, func(d *json.Document, out *vector.Appender) {
		var length int64
		for range d.Elements(json.Root) {
			length++
		}
		out.Int(length)
	})
	// The names of the outermost object's members.
	definitions["json_object_keys"] = ofOutermost(json.Object, vector.Array, func(d *json.Document, out *vector.Appender) {
		for name := range d.Members(json.Root) {
			out.Child(0).Text(name)
		}
		out.End()
	})
}

// jsonKernel has a function append each row's result, with a document for space.
func jsonKernel(appendRow func(c *call, row int, d *json.Document, out *vector.Appender)) kernel {
	var document *json.Document
	var out *vector.Appender
	return func(c *call) *vector.Vector {
		if out == nil {
			document, out = json.NewDocument(c.account), vector.NewAppender(c.account, c.Type)
		}
		out.Truncate(0)
		for row := range c.rows {
			appendRow(c, row, document, out)
		}
		return out.Vector()
	}
}

// parseJSON reports whether a row of the first argument is an object or an array. It asks Spark about an odd one.
func parseJSON(c *call, row int, d *json.Document) bool {
	if !c.args[0].IsValid(row) {
		return false
	}
	verdict := d.Parse(c.args[0].StringAt(row))
	if verdict == json.Odd {
		c.ask(row)
	}
	return verdict == json.Valid
}

func ofOutermost(outermost json.Kind, result vector.Kind, compute func(d *json.Document, out *vector.Appender)) definition {
	return withLiterals(func(*expr.Expr) kernel {
		return jsonKernel(func(c *call, row int, d *json.Document, out *vector.Appender) {
			if parseJSON(c, row, d) && d.Kind(json.Root) == outermost {
				compute(d, out)
			} else {
				out.Null()
			}
		})
	}, result, vector.String)
}

func bindJSONPath(e *expr.Expr) kernel {
	if !hasKinds(e, vector.String, []vector.Kind{vector.String, vector.String}) {
		return nil
	}
	var source string
	var path json.Path
	return jsonKernel(func(c *call, row int, d *json.Document, out *vector.Appender) {
		if !c.args[0].IsValid(row) || !c.args[1].IsValid(row) {
			out.Null()
			return
		}
		if text := c.args[1].StringAt(row); string(text) != source {
			source = string(text)
			path = json.ParsePath(source)
		}
		if path == nil {
			c.ask(row)
		} else if parseJSON(c, row, d) {
			if text, found, sure := d.Select(path); !sure {
				c.ask(row)
			} else if found {
				out.Text(text)
				return
			}
		}
		out.Null()
	})
}

func bindJSONTuple(e *expr.Expr) kernel {
	if e.Type.Kind != vector.Struct || len(e.Type.Members()) != len(e.Args)-1 || !alike(vector.Type{Kind: vector.String}, e.Args...) {
		return nil
	}
	names, found := make([][]byte, len(e.Args)-1), make([]json.Value, len(e.Args)-1)
	return jsonKernel(func(c *call, row int, d *json.Document, out *vector.Appender) {
		clear(found)
		if parseJSON(c, row, d) && d.Kind(json.Root) == json.Object {
			for i, arg := range c.args[1:] {
				if names[i] = arg.StringAt(row); arg.IsValid(row) && !utf8.Valid(names[i]) {
					c.ask(row)
				}
			}
			// The last of equal names wins, unless it is null.
			for name, value := range d.Members(json.Root) {
				for i := range names {
					if bytes.Equal(name, names[i]) && d.Kind(value) != json.Null {
						found[i] = value
					}
				}
			}
		}
		for i, value := range found {
			if value == json.Root || !c.args[1+i].IsValid(row) {
				out.Child(i).Null()
				continue
			}
			text, sure := d.Text(value)
			if out.Child(i).Text(text); !sure {
				c.ask(row)
			}
		}
		out.End()
	})
}
