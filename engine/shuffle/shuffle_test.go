package shuffle

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/frame"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// shuffled is what a writer sent.
type shuffled struct {
	blocks   [][]byte
	messages int
	metrics  operator.Metrics
}

func write(task *operator.Task, input operator.Operator, types []vector.Type, count int, partitioner Partitioner) (*shuffled, error) {
	out, last := &shuffled{blocks: make([][]byte, count), metrics: operator.Metrics{}}, int32(0)
	send := func(partitions, sizes []int32, frames []byte) error {
		out.messages++
		for i, partition := range partitions {
			if partition < last {
				return errors.New("the partitions fell")
			}
			out.blocks[partition] = append(out.blocks[partition], frames[:sizes[i]]...)
			frames, last = frames[sizes[i]:], partition
		}
		return nil
	}
	_, err := NewWriter(task, input, Write{Types: types, Partitions: count, Partitioner: partitioner, Send: send, Metrics: out.metrics}).Next()
	return out, err
}

// read overwrites each message once the next is asked for, as the connection does.
func read(task *operator.Task, types []vector.Type, blocks ...[]byte) operator.Operator {
	var message []byte
	return NewReader(task, types, func() ([]byte, error) {
		if clear(message); len(blocks) == 0 {
			return nil, nil
		}
		message, blocks = append([]byte{}, blocks[0]...), blocks[1:]
		return message, nil
	})
}

func TestEachPartitionGetsItsRowsInOrder(t *testing.T) {
	Check(t, func(r *rapid.T) {
		types := rapid.SliceOfN(rapid.SampledFrom(AllTypes), 0, 4).Draw(r, "types")
		count := rapid.SampledFrom([]int{1, 2, 7, 2000}).Draw(r, "partitions")
		rows := slices.Repeat(Rows(r, types, false, 40), rapid.SampledFrom([]int{1, 100}).Draw(r, "copies"))
		step, want := rapid.IntRange(0, 9).Draw(r, "step"), make([][]Row, count)
		for i, row := range rows {
			partition := i * step / 3 % count
			want[partition] = append(want[partition], row)
			rows[i] = append(slices.Clip(row), Of(Int32, partition))
		}
		task := NewTask(r, 64<<20)
		task.BatchRows = rapid.SampledFrom([]int{1, 5, 4096}).Draw(r, "written rows")
		out, err := write(task, NewSource(task, Layouts(r), append(slices.Clip(types), Int32), rows), types, count, Given)
		if err != nil || out.metrics[operator.OutputRows] != int64(len(rows)) {
			r.Fatal(err, out.metrics)
		}
		task.BatchRows = rapid.SampledFrom([]int{1, 5, 4096}).Draw(r, "read rows")
		for partition, block := range out.blocks {
			if got, err := Collect(read(task, types, block)); err != nil || Text(got) != Text(want[partition]) {
				r.Fatalf("partition %d has\n%swant\n%s%v", partition, Text(got), Text(want[partition]), err)
			}
		}
	})
}

func TestRangeCountsTheBoundsThatARowExceeds(t *testing.T) {
	Check(t, func(r *rapid.T) {
		types := rapid.SliceOfN(rapid.SampledFrom(AllTypes), 1, 3).Draw(r, "types")
		orders, small := Orders(r, len(types)), rapid.Bool().Draw(r, "small")
		compare := func(x, y Row) int { return CompareRows(orders, x, y) }
		task, bounds := NewTask(r, 64<<20), slices.SortedFunc(slices.Values(Rows(r, types, small, 8)), compare)
		partitioner, err := Range(task.Memory, orders, NewSource(task, Layout{BatchRows: 3}, types, bounds))
		if err != nil {
			r.Fatal(err)
		}
		rows := append(Rows(r, types, small, 20), bounds...)
		batch, _ := NewSource(task, Layout{BatchRows: 4096}, types, rows).Next()
		if batch == nil {
			return
		}
		got := make([]int32, len(rows))
		partitioner(batch.Columns, got)
		for i, row := range rows {
			exceeded := slices.DeleteFunc(slices.Clone(bounds), func(bound Row) bool { return compare(row, bound) <= 0 })
			if int(got[i]) != len(exceeded) {
				r.Fatalf("%v went to partition %d with the bounds\n%s", row, got[i], Text(bounds))
			}
		}
	})
}

func TestHashTakesSparksPositiveRemainder(t *testing.T) {
	// Spark's hash(1) is -559580957, and hash(NULL) is the seed, 42.
	batch, _ := NewSource(NewTask(t, 1<<20), Layout{BatchRows: 2}, []vector.Type{Int32}, []Row{{Of(Int32, 1)}, {Of(Int32, nil)}}).Next()
	for count, want := range map[int32][]int32{200: {43, 42}, 8: {3, 2}, 1: {0, 0}} {
		got := make([]int32, 2)
		if Hash(count)(batch.Columns, got); !slices.Equal(got, want) {
			t.Errorf("of %d partitions got %v, want %v", count, got, want)
		}
	}
}

var numberTypes = []vector.Type{Int64, Int64}

// numbers has rows of their position and a value that does not compress, which is also the key.
type numbers struct {
	position, value *vector.Storage
	next, end       int64
}

func newNumbers(task *operator.Task, rows int64) *numbers {
	return &numbers{position: vector.NewStorage(task.Memory), value: vector.NewStorage(task.Memory), end: rows}
}

const scatter = 0x5851f42d4c957f2d

func (n *numbers) Next() (*vector.Batch, error) {
	count := int(min(4096, n.end-n.next))
	if count == 0 {
		return nil, nil
	}
	position, value := n.position.Reset(Int64, count), n.value.Reset(Int64, count)
	for row := range count {
		position.Int64[row], value.Int64[row] = n.next, n.next*scatter
		n.next++
	}
	return &vector.Batch{Len: count, Columns: []*vector.Vector{position, value, value}}, nil
}

func TestManyPartitionsSpillWithinASmallBudgetAndAreReadInFullBatches(t *testing.T) {
	const rows, count = 1_500_000, 2000
	task := NewTask(t, 8<<20)
	task.SpillDirectories = []string{t.TempDir()}
	out, err := write(task, newNumbers(task, rows), numberTypes, count, Hash(count))
	if files, _ := os.ReadDir(task.SpillDirectories[0]); err != nil || len(files) > 0 {
		t.Fatal(err, files)
	}
	if out.metrics[operator.SpillBytes] < 8<<20 || out.metrics[operator.DataSize] != 24*rows || out.messages > 50 {
		t.Errorf("%d messages, %v", out.messages, out.metrics)
	}
	reader, seen, batches := read(task, numberTypes, out.blocks...), make([]bool, rows), 0
	batch, err := reader.Next()
	for ; batch != nil; batch, err = reader.Next() {
		batches++
		for row, position := range batch.Columns[0].Int64 {
			if seen[position] || batch.Columns[1].Int64[row] != position*scatter {
				t.Fatalf("row %d is repeated or changed", position)
			}
			seen[position] = true
		}
	}
	if err != nil || slices.Contains(seen, false) || batches > rows/3500 {
		t.Errorf("%d batches, the first missing row is %d, %v", batches, slices.Index(seen, false), err)
	}
}

func TestADiskThatTakesNoMoreFailsTheWrite(t *testing.T) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	task := NewTask(t, 8<<20)
	task.SpillDirectories = []string{t.TempDir()}
	lowered := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 3 << 20, Max: limit.Max})
	_, err := write(task, newNumbers(task, 1_000_000), numberTypes, 8, Hash(8))
	if err := errors.Join(lowered, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(task.SpillDirectories[0]); !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), task.SpillDirectories[0]) || len(files) > 0 {
		t.Errorf("got %v, and the files %v", err, files)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	task := NewTask(t, 64<<20)
	out, err := write(task, newNumbers(task, 100), numberTypes, 1, Single)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{5, len(out.blocks[0]) - 1} {
		if _, err := Collect(read(task, numberTypes, out.blocks[0][:size])); !errors.Is(err, frame.ErrCorrupt) {
			t.Errorf("%d bytes of a frame gave %v", size, err)
		}
	}
	input := NewSource(task, Layout{BatchRows: 1}, []vector.Type{Int32}, []Row{{Of(Int32, 2)}})
	if _, err := write(task, input, nil, 2, Given); err == nil || !strings.Contains(err.Error(), "partition 2 of 2") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	const rows = 4 << 20
	for name, count := range map[string]int{"8": 8, "200": 200, "2000": 2000} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				task := NewTask(b, 1<<30)
				discard := func(_, _ []int32, _ []byte) error { return nil }
				write := Write{Types: numberTypes, Partitions: count, Partitioner: Hash(int32(count)), Send: discard, Metrics: operator.Metrics{}}
				if _, err := NewWriter(task, newNumbers(task, rows), write).Next(); err != nil {
					b.Fatal(err)
				}
				task.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
