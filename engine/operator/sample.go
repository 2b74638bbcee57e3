package operator

import (
	"math/bits"

	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/vector"
)

type sample struct {
	input        Operator
	lower, upper float64
	random       xorShift
	rows         liveRows
	compactor    *vector.Compactor
	batch        vector.Batch
}

// NewSample draws a number for each row as Spark does, and keeps the rows that get one from lower up to upper.
func NewSample(task *Task, input Operator, lower, upper float64, seed int64) Operator {
	return &sample{
		input: input, lower: lower, upper: upper, random: newXorShift(seed),
		rows: liveRows{account: task.Memory}, compactor: vector.NewCompactor(task.Memory),
	}
}

func (s *sample) Next() (*vector.Batch, error) {
	for {
		batch, err := s.input.Next()
		if batch == nil {
			return nil, err
		}
		s.rows.start(batch)
		for row := range s.rows.live.Rows() {
			if x := s.random.double(); x < s.lower || x >= s.upper {
				s.rows.live.Unset(row)
			}
		}
		s.batch = vector.Batch{Len: batch.Len, Columns: batch.Columns, Selection: s.rows.live}
		if kept := s.batch.Rows(); kept > batch.Len/2 {
			return &s.batch, nil
		} else if kept > 0 {
			return s.compactor.Compact(&s.batch), nil
		}
	}
}

// xorShift gives the numbers of Spark's XORShiftRandom.
type xorShift uint64

func newXorShift(seed int64) xorShift {
	const scalaArraySeed = 0x3c074a61
	bigEndian := int64(bits.ReverseBytes64(uint64(seed)))
	low := hash.Murmur3Int64(bigEndian, scalaArraySeed)
	return xorShift(hash.Murmur3Int64(bigEndian, low))<<32 | xorShift(uint32(low))
}

func (x *xorShift) lowBits(n int) uint64 {
	*x ^= *x << 21
	*x ^= *x >> 35
	*x ^= *x << 4
	return uint64(*x) & (1<<n - 1)
}

// double is java.util.Random.nextDouble.
func (x *xorShift) double() float64 {
	high := x.lowBits(26)
	return float64(int64(high<<27|x.lowBits(27))) / (1 << 53)
}
