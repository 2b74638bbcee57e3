package orc

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/prune"
)

// excludes reports whether the conditions rule out the rows that some statistics describe.
func (r *Reader) excludes(statistics func(*column) prune.Statistics) bool {
	return prune.Excludes(r.pruning, func(e *expr.Expr) prune.Statistics {
		switch c := r.columnOf(e); {
		case c == nil:
		case c.stored == nil && c.absent.Null:
			return prune.Statistics{MayHaveNull: true}
		case c.stored != nil && !c.Type.IsNested():
			return statistics(c)
		}
		return prune.Unknown()
	})
}

// columnOf returns the column or the struct's field that an expression is, or nil.
func (r *Reader) columnOf(e *expr.Expr) *column {
	parent, place := r.rows, e.Column
	if e.Function == "struct_field" && len(e.Args) == 2 && e.Args[1].Function == expr.LiteralFunction {
		c := r.columnOf(e.Args[0])
		if c == nil {
			return nil
		}
		parent, _ = c.values.(*structValues)
		place = int(e.Args[1].Literal.Int)
	} else if e.Function != expr.ColumnFunction {
		return nil
	}
	if parent == nil || place < 0 || place >= len(parent.fields) {
		return nil
	}
	return parent.fields[place]
}

// pruneStripes drops those that the file's statistics, or their own, rule out.
func (r *Reader) pruneStripes(fileRows int64) {
	usesStatistics := false
	if r.excludes(func(c *column) prune.Statistics {
		usesStatistics = true
		return r.tail.statistics(c, r.tail.footer.at(7, c.stored.id), fileRows)
	}) {
		for _, s := range r.stripes {
			r.countPruned(s)
		}
		r.stripes = nil
	}
	if !usesStatistics || len(r.stripes) == 0 {
		return
	}
	all, fits := r.scratch.metadata(&r.source, r.tail.stripeStatistics)
	if !fits {
		return
	}
	unjudged, kept, number := r.stripes, r.stripes[:0], 0
	for stored := range all.each(1) {
		if len(unjudged) > 0 && unjudged[0].number == number {
			s := unjudged[0]
			if r.excludes(func(c *column) prune.Statistics { return r.tail.statistics(c, stored.at(1, c.stored.id), s.rows) }) {
				r.countPruned(s)
			} else {
				kept = append(kept, s)
			}
			unjudged = unjudged[1:]
		}
		number++
	}
	r.stripes = append(kept, unjudged...)
}

func (r *Reader) countPruned(s stripe) {
	r.stats.StripesPruned++
	r.stats.RowGroupsPruned += r.tail.groupsIn(s.rows)
}

// groupsIn takes a stripe with no row index as one row group.
func (t *tail) groupsIn(rows int64) int64 {
	if t.groupRows == 0 {
		return 1
	}
	return (rows + t.groupRows - 1) / t.groupRows
}
