package shuffle

import (
	"fmt"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

// Up to this many partitions, a SIMD pass for each beats a counting sort, whose rows wait for each other's counters.
const fewPartitions = 16

// sorter orders rows by partition, stably.
type sorter struct {
	order, ends memory.Buffer[int32]
	members     memory.Buffer[uint64]
}

// sort returns the rows in order, and where each partition's end. There is at least one.
func (s *sorter) sort(account *memory.Account, targets []int32, partitions int) (order, ends []int32, err error) {
	if largest := kernels.MaxUnsigned32(targets); int(largest) >= partitions {
		return nil, nil, fmt.Errorf("a row is for partition %d of %d", int32(largest), partitions)
	}
	ends = s.ends.Resize(account, partitions)
	if partitions > fewPartitions {
		order = s.order.Resize(account, len(targets))
		countingSort(targets, order, ends)
		return order, ends, nil
	}
	// Each pass wants room for every row.
	order = s.order.Resize(account, 2*len(targets))
	members, end := s.members.Resize(account, vector.Words(len(targets))), 0
	for partition := range ends {
		kernels.CompareInt32Scalar(kernels.Eq, targets, int32(partition), members)
		end += kernels.SelectIndexes(members, order[end:][:len(targets)])
		ends[partition] = int32(end)
	}
	return order[:end], ends, nil
}

func countingSort(targets, order, ends []int32) {
	clear(ends)
	for _, target := range targets {
		ends[target]++
	}
	var start int32
	for partition, count := range ends {
		ends[partition], start = start, start+count
	}
	for row, target := range targets {
		order[ends[target]] = int32(row)
		ends[target]++
	}
}
