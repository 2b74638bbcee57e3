package operator

import (
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// Generator describes the rows that come of each input row.
type Generator struct {
	// Source is an array or a map, which gives a row for each element, or an integer that is the number of rows.
	Source *expr.Expr
	// Carried is repeated in each of them. Its errors are not raised.
	Carried []*expr.Expr
	// Outer gives an input row with no elements one row, whose position and element are NULL.
	Outer bool
}

// Types returns the output: what is carried, the position from 0, and the element if the source has any.
func (g Generator) Types() []vector.Type {
	types := append(expr.Types(g.Carried), vector.Type{Kind: vector.Int32})
	if g.Source.Type.Kind == vector.Array {
		types = append(types, g.Source.Type.Element())
	}
	return types
}

type generate struct {
	task    *Task
	input   Operator
	program *function.Program
	// nodes are what is carried, then the source.
	nodes   []*function.Node
	carried []*vector.Vector
	rows    liveRows
	cursor  elementCursor
	// pending is what the cursor has listed, and no batch has had room for yet.
	pending generatedRows
	indexes memory.Buffer[int32]
	columns []*vector.Storage
	batch   vector.Batch
}

// NewGenerate emits a generator's rows in order, in batches whose size does not depend on that of an array.
func NewGenerate(task *Task, input Operator, generator Generator) (Operator, error) {
	if t := generator.Source.Type; t.Kind != vector.Array && !t.Kind.IsInteger() {
		return nil, fmt.Errorf("a %v generates no rows", t)
	}
	g := &generate{
		task: task, program: task.NewProgram(),
		rows: liveRows{account: task.Memory}, cursor: elementCursor{account: task.Memory, outer: generator.Outer},
	}
	for range generator.Types() {
		column := vector.NewStorage(task.Memory)
		g.columns, g.batch.Columns = append(g.columns, column), append(g.batch.Columns, column.Vector())
	}
	var err error
	g.nodes, err = g.program.Compile(slices.Concat(generator.Carried, []*expr.Expr{generator.Source})...)
	g.input = InPortions(task, input, g.program)
	return g, err
}

func (g *generate) Next() (*vector.Batch, error) {
	if err := g.task.Check(); err != nil {
		return nil, err
	}
	for len(g.pending.parents) == 0 {
		if g.pending = g.cursor.next(g.task.BatchRows); len(g.pending.parents) > 0 {
			break
		}
		if g.rows.failure != nil {
			return nil, g.rows.failure
		}
		batch, err := g.input.Next()
		if batch == nil {
			return nil, err
		}
		g.start(batch)
	}
	n := vector.FittingRows(g.carried, g.pending.parents)
	if g.cursor.source.Type.Kind == vector.Array {
		n = g.emitElements(n)
	}
	for i, column := range g.carried {
		g.columns[i].Fanout(column, g.pending.parents[:n])
	}
	positions := g.columns[len(g.carried)]
	copy(positions.Reset(vector.Type{Kind: vector.Int32}, n).Int32, g.pending.positions)
	g.clearPadding(positions)
	g.batch.Len, g.pending.parents, g.pending.positions = n, g.pending.parents[n:], g.pending.positions[n:]
	return &g.batch, nil
}

func (g *generate) start(batch *vector.Batch) {
	g.program.Bind(batch)
	g.rows.start(batch)
	last := len(g.nodes) - 1
	g.cursor.start(g.rows.evaluate(g.nodes[last], g.rows.live), g.rows.live)
	g.carried = g.carried[:0]
	for _, node := range g.nodes[:last] {
		g.carried = append(g.carried, node.Evaluate())
	}
}

// emitElements sets the last column for at most n pending rows, and returns for how many.
func (g *generate) emitElements(n int) int {
	arrays, out := g.cursor.source, g.columns[len(g.columns)-1]
	elements, parents, positions := arrays.Elements(), g.pending.parents[:n], g.pending.positions[:n]
	first, last := int(arrays.Offsets[parents[0]]+positions[0]), int(arrays.Offsets[parents[n-1]]+positions[n-1])
	if !g.pending.padded && last-first == n-1 {
		n = vector.FittingRange(elements, first, n)
		out.View(elements, first, first+n)
		return n
	}
	// Padding takes a neighbour's element, which is then made NULL. Where there is none, the index is negative.
	indexes := g.indexes.Resize(g.task.Memory, n)
	for i, parent := range parents {
		indexes[i] = min(arrays.Offsets[parent]+max(positions[i], 0), int32(elements.Len-1))
	}
	n = vector.FittingRows([]*vector.Vector{elements}, indexes)
	out.Take(elements, indexes[:n])
	g.clearPadding(out)
	return n
}

func (g *generate) clearPadding(column *vector.Storage) {
	if !g.pending.padded {
		return
	}
	valid := column.Validity()
	for row, position := range g.pending.positions[:column.Vector().Len] {
		if position == padding {
			valid.Unset(row)
		}
	}
}
