package function

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/json"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Both take literals after their operand: an array of the names of all fields, and a zone's rules.
	// Then from_json has the field for corrupt records, or -1. Under ANSI it fails on those.
	definitions["from_json"] = withFieldNames(bindFromJSON)
	// Then to_json has whether to write the fields that are NULL.
	definitions["to_json"] = withFieldNames(bindToJSON)
}

func withFieldNames(bind func(e *expr.Expr, names []string, zone *calendar.Zone, setting int64) kernel) definition {
	return definition{arity: variadic, literalTail: true, bind: func(e *expr.Expr) kernel {
		if len(e.Args) != 4 {
			return nil
		}
		zone, _ := calendar.DecodeZone(e.Args[2].Literal.Text)
		if zone == nil {
			return nil
		}
		var names []string
		for _, name := range e.Args[1].Literal.Items() {
			names = append(names, name.Text)
		}
		return bind(e, names, zone, e.Args[3].Literal.Int)
	}}
}

func bindFromJSON(e *expr.Expr, names []string, zone *calendar.Zone, corrupt int64) kernel {
	decoder := json.NewDecoder(json.Reading{Type: e.Type, Names: names, Zone: zone, Corrupt: int(corrupt), Strict: e.Mode == expr.ANSI})
	if decoder == nil || e.Args[0].Type.Kind != vector.String {
		return nil
	}
	return jsonKernel(func(c *call, row int, d *json.Document, out *vector.Appender) {
		if !c.args[0].IsValid(row) {
			out.Null()
		} else if !decoder.Decode(d, c.args[0].StringAt(row), out) {
			c.ask(row)
		}
	})
}

func bindToJSON(e *expr.Expr, names []string, zone *calendar.Zone, keepNulls int64) kernel {
	encoder := json.NewEncoder(e.Args[0].Type, names, zone, keepNulls != 0)
	if encoder == nil || e.Type.Kind != vector.String {
		return nil
	}
	return func(c *call) *vector.Vector {
		out := c.result()
		for row := range c.rows {
			text, sure := encoder.Encode(c.account, c.args[0], row)
			if c.out.SetString(row, text); !sure {
				c.ask(row)
			}
		}
		return out
	}
}
