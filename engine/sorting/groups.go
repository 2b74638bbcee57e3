package sorting

import (
	"bytes"

	"bellows.dev/bellows/engine/sortkey"
	"bellows.dev/bellows/engine/vector"
)

// firstThinning is a number of rows that can be sorted within the processor's cache.
const firstThinning = 1 << 14

// GroupLimit lets a sort drop rows that rank too low in their group to matter. It need not drop them
// all, so the consumer applies the limit again.
type GroupLimit struct {
	// Keys is how many of the sort's leading keys tell the group. The others rank its rows.
	Keys int
	// Ranking is row_number, rank or dense_rank.
	Ranking string
	Limit   int
}

// thin drops the rows that are beyond the limit even among the buffer's own, if they are half or more.
// It comes ever more seldom when they are few.
func (s *sorter) thin() error {
	if err := s.buffer.sort(NoLimit); err != nil {
		return err
	}
	s.skipLowRanks()
	kept := len(s.buffer.unread)
	s.thinAt = max(firstThinning, 8*kept)
	if 2*kept <= s.buffer.rows.Len() {
		s.buffer.dropAllButUnread()
	}
	return nil
}

// skipLowRanks takes those rows out of a sorted buffer's unread ones.
func (s *sorter) skipLowRanks() {
	encoder := sortkey.NewEncoder(s.task.Memory, s.Orders[:s.Groups.Keys])
	defer encoder.Free()
	rows := &vector.Batch{Len: s.buffer.rows.Len(), Columns: s.buffer.stored()}
	keys, groups := s.buffer.keys(), encode(encoder, rows, s.Keys[:s.Groups.Keys])
	numbered, dense := s.Groups.Ranking == "row_number", s.Groups.Ranking == "dense_rank"
	kept := s.buffer.unread[:0]
	var number, rank, previous int
	for i, index := range s.buffer.unread {
		row := int(index)
		switch number++; {
		case i == 0 || !bytes.Equal(keyAt(groups, row), keyAt(groups, previous)):
			number, rank = 1, 1
		case rank > s.Groups.Limit || !numbered && bytes.Equal(keyAt(keys, row), keyAt(keys, previous)):
		case dense:
			rank++
		default:
			rank = number
		}
		if previous = row; rank <= s.Groups.Limit {
			kept = append(kept, index)
		}
	}
	s.buffer.unread = kept
}
