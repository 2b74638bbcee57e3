package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

// memberCast casts all the values of one member of a nested type.
type memberCast struct {
	call
	kernel kernel
}

func (s casting) betweenNested(from, to vector.Type) kernel {
	sources, targets := from.Members(), to.Members()
	if from.Kind != to.Kind || from.Meaning != to.Meaning || len(sources) != len(targets) {
		return nil
	}
	members := make([]memberCast, len(sources))
	for i := range members {
		members[i].Expr = expr.Call(castLongFraction, targets[i], s.mode, expr.Column(0, sources[i]))
		if members[i].kernel = s.bind(sources[i], targets[i]); members[i].kernel == nil {
			return nil
		}
	}
	out := vector.Vector{Type: to, Children: make([]*vector.Vector, len(members))}
	return func(c *call) *vector.Vector {
		in := c.args[0]
		out.Len, out.Valid, out.Offsets = in.Len, in.Valid, in.Offsets
		for i := range members {
			member := &members[i]
			out.Children[i] = member.run(c, i)
			forOwners(in, member.failed, c.fail)
			forOwners(in, member.asked, c.ask)
		}
		if to.Meaning == vector.Map {
			askAboutNullKeys(c, &out)
		}
		return &out
	}
}

func (m *memberCast) run(parent *call, i int) *vector.Vector {
	values := parent.args[0].Children[i]
	m.account, m.out, m.args, m.rows = parent.account, parent.out.Child(i), append(m.args[:0], values), values.Len
	if m.failed, m.asked = nil, nil; m.rows == 0 {
		return m.out.ResetEmpty(m.Type)
	}
	return m.kernel(&m.call)
}

// forOwners visits the rows that have a marked member, unless they are NULL.
func forOwners(nested *vector.Vector, members vector.Bitmap, visit func(row int)) {
	row := 0
	for member := range members.Rows() {
		if nested.Type.Kind == vector.Struct {
			row = member
		}
		for nested.Type.Kind == vector.Array && int(nested.Offsets[row+1]) <= member {
			row++
		}
		if nested.IsValid(row) {
			visit(row)
		}
	}
}

// Spark lets a cast make a key NULL, and what becomes of such a map is its own affair.
func askAboutNullKeys(c *call, maps *vector.Vector) {
	keys := maps.MapKeys()
	for row := 0; row < c.rows && keys.Valid != nil; row++ {
		for at, end := maps.Span(row); at < end && maps.IsValid(row); at++ {
			if !keys.IsValid(at) {
				c.ask(row)
			}
		}
	}
}
