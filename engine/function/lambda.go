package function

import (
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// lambdaBatchRows keeps a body's vectors in the cache, however many elements a batch has.
const lambdaBatchRows = 4096

// lambdaBody evaluates a lambda on many elements at a time.
type lambdaBody struct {
	*expr.Lambda
	// captures has the call's arguments that the body reads.
	captures []int
	root     *Node
	columns  *vector.Storage
	batch    vector.Batch
	results  *vector.Builder

	// failed marks the elements on which the last application raised an error. It is nil when there are none.
	failed                       vector.Bitmap
	failedBuffer, selectedBuffer memory.Buffer[uint64]
	ownerBuffer, indexBuffer     memory.Buffer[int32]
}

// bindLambda returns nil unless a call has such a lambda, and the engine can compute it.
func bindLambda(e *expr.Expr, i int, result vector.Type, parameters ...vector.Type) *lambdaBody {
	if i >= len(e.Lambdas) || e.Lambdas[i].Body.Type != result || !slices.Equal(e.Lambdas[i].Parameters, parameters) {
		return nil
	}
	l := &lambdaBody{Lambda: e.Lambdas[i]}
	// The program that runs needs the call's account, which only a kernel sees.
	if _, err := NewProgram(nil, nil).Compile(l.Body); err != nil {
		return nil
	}
	l.findCaptures(l.Body)
	return l
}

func (l *lambdaBody) findCaptures(e *expr.Expr) {
	if arg := e.Column - len(l.Parameters); e.Function == expr.ColumnFunction && arg >= 0 && !slices.Contains(l.captures, arg) {
		l.captures = append(l.captures, arg)
	}
	for _, arg := range e.Args {
		l.findCaptures(arg)
	}
}

func (l *lambdaBody) compile(c *call) {
	nodes, err := NewProgram(c.account, c.spark).Compile(l.Body)
	if err != nil {
		panic(err)
	}
	l.root, l.columns, l.results = nodes[0], vector.NewStorage(c.account), vector.NewBuilder(c.account, []vector.Type{l.Body.Type})
	l.batch.Columns = make([]*vector.Vector, len(l.Parameters)+len(c.args))
}

// onElements applies the lambda to columns that are laid out as the elements of some arrays. A parameter
// beyond them is the element's index.
func (l *lambdaBody) onElements(c *call, arrays *vector.Vector, columns ...*vector.Vector) *vector.Vector {
	var owners []int32
	if total := columns[0].Len; len(l.captures) > 0 || len(l.Parameters) > len(columns) || hasElementsUnderNull(arrays) {
		owners = l.ownerBuffer.Resize(c.account, total)
		for row := range c.rows {
			for at, end := arrays.Span(row); at < end; at++ {
				owners[at] = int32(row)
			}
		}
	}
	if len(l.Parameters) > len(columns) {
		indexes := &vector.Vector{Type: vector.Type{Kind: vector.Int32}, Len: len(owners), Int32: l.indexBuffer.Resize(c.account, len(owners))}
		for at, row := range owners {
			indexes.Int32[at] = int32(at) - arrays.Offsets[row]
		}
		columns = append(slices.Clip(columns), indexes)
	}
	return l.apply(c, owners, arrays.Valid, columns)
}

func hasElementsUnderNull(arrays *vector.Vector) bool {
	for row := 0; row < arrays.Len && arrays.Valid != nil; row++ {
		if !arrays.Valid.Has(row) && arrays.Offsets[row] < arrays.Offsets[row+1] {
			return true
		}
	}
	return false
}

// apply returns the body's value for each row of the parameters. Owners has the call's row for each, in ascending
// order, and only those that wanted has are selected. It may be nil if all are, and nothing is captured.
func (l *lambdaBody) apply(c *call, owners []int32, wanted vector.Bitmap, parameters []*vector.Vector) *vector.Vector {
	if l.root == nil {
		l.compile(c)
	}
	var captured []*vector.Vector
	for _, arg := range l.captures {
		captured = append(captured, c.args[arg])
	}
	total := parameters[0].Len
	l.failed = nil
	l.results.Reset()
	for start := 0; start < total; start += l.batch.Len {
		l.batch.Len, l.batch.Selection = min(lambdaBatchRows, total-start), nil
		if owners != nil {
			l.capture(c, captured, owners[start:][:l.batch.Len], wanted)
		}
		for i, parameter := range parameters {
			l.batch.Columns[i] = l.columns.Child(i).View(parameter, start, start+l.batch.Len)
		}
		l.root.program.Bind(&l.batch)
		values := l.root.Evaluate()
		if l.noteFailures(c, start, total); l.batch.Len == total {
			return values
		}
		l.results.Append(&vector.Batch{Len: l.batch.Len, Columns: []*vector.Vector{values}})
	}
	if total == 0 {
		return l.columns.Child(len(l.batch.Columns)).ResetEmpty(l.Body.Type)
	}
	return l.results.Batch().Columns[0]
}

// capture repeats the captured columns for as many elements as memory allows, and selects among those.
func (l *lambdaBody) capture(c *call, captured []*vector.Vector, owners []int32, wanted vector.Bitmap) {
	owners = owners[:vector.FittingRows(captured, owners)]
	l.batch.Len = len(owners)
	for i, arg := range l.captures {
		column := len(l.Parameters) + arg
		l.batch.Columns[column] = l.columns.Child(column).Fanout(captured[i], owners)
	}
	if wanted != nil {
		l.batch.Selection = l.selectedBuffer.Resize(c.account, vector.Words(len(owners)))
		kernels.GatherBits(wanted, owners, l.batch.Selection)
	}
}

func (l *lambdaBody) noteFailures(c *call, start, total int) {
	for at := range l.root.failed.Rows() {
		if l.failed == nil {
			l.failed = l.failedBuffer.Resize(c.account, vector.Words(total))
			clear(l.failed)
		}
		l.failed.Set(start + at)
	}
}

// failOwners fails the arrays that have an element which failed. Spark then finds the error by running the whole call.
func (l *lambdaBody) failOwners(c *call, arrays *vector.Vector) {
	row := 0
	for at := range l.failed.Rows() {
		for int(arrays.Offsets[row+1]) <= at {
			row++
		}
		if arrays.IsValid(row) {
			c.failAsNull(row)
		}
	}
}

// onEveryElement is onElements for a call that skips none. c.out must have been started.
func (l *lambdaBody) onEveryElement(c *call, arrays *vector.Vector, columns ...*vector.Vector) *vector.Vector {
	values := l.onElements(c, arrays, columns...)
	l.failOwners(c, arrays)
	return values
}
