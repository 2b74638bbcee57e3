package parquetwrite

import (
	"fmt"
	"strings"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// slots are the entries that some records have in a column. An entry either reaches the current node, and is then one
// of its vector's rows, or has stopped above it at a NULL or an empty list.
type slots struct {
	count int
	// rows ascend, and has one for each entry that reaches the node.
	rows []int32
	// definitions is nil while all entries reach the node, and repetitions while no list is above it.
	definitions, repetitions []uint8
}

// levelBuffers hold the slots below the node that is being visited at one depth.
type levelBuffers struct {
	rows                     memory.Buffer[int32]
	definitions, repetitions memory.Buffer[uint8]
}

// shred adds a vector's values, with their levels, to the chunks of the leaves below a node.
func (f *file) shred(n *node, v *vector.Vector, s slots) error {
	if v.Valid != nil && countWhile(s.rows, v.Valid.Has) < len(s.rows) {
		if !n.Nullable {
			return fmt.Errorf("%s is NULL, though its type does not allow that", strings.Join(n.path, "."))
		}
		s = f.stopAtNulls(n, v.Valid, s)
	} else if n.Nullable && s.definitions != nil {
		s = f.stopAtNulls(n, nil, s)
	}
	if n.chunk != nil {
		return n.chunk.append(v, s)
	}
	members := v.Children
	if v.Type.Kind == vector.Array {
		n = n.children[0]
		if s = f.enterLists(n, v.Offsets, s); v.Type.Meaning == vector.Map {
			members = v.Elements().Children
		}
	}
	for i, child := range n.children {
		if err := f.shred(child, members[i], s); err != nil {
			return err
		}
	}
	return nil
}

// stopAtNulls raises the entries whose rows are valid to the level of an optional node. A nil valid stands for all.
func (f *file) stopAtNulls(n *node, valid vector.Bitmap, s slots) slots {
	buffers, above := &f.levels[len(n.path)-1], n.definition-1
	definitions, rows := buffers.definitions.Resize(f.account, s.count), buffers.rows.Resize(f.account, len(s.rows))
	kept := 0
	if s.definitions == nil {
		for i, row := range s.rows {
			exists := valid[row>>6] >> (row & 63) & 1
			definitions[i], rows[kept] = above+uint8(exists), row
			kept += int(exists)
		}
		return slots{s.count, rows[:kept], definitions, s.repetitions}
	}
	unvisited := s.rows
	for i, level := range s.definitions {
		if level == above {
			if row := unvisited[0]; valid == nil || valid.Has(int(row)) {
				level, rows[kept], kept = n.definition, row, kept+1
			}
			unvisited = unvisited[1:]
		}
		definitions[i] = level
	}
	return slots{s.count, rows[:kept], definitions, s.repetitions}
}

// enterLists replaces each entry that has elements with one for each of them, at the levels of a repeated node.
func (f *file) enterLists(n *node, offsets []int32, s slots) slots {
	count, elements := s.count, 0
	for _, row := range s.rows {
		length := int(offsets[row+1] - offsets[row])
		count, elements = count+max(length-1, 0), elements+length
	}
	buffers, above := &f.levels[len(n.path)-1], n.definition-1
	rows := buffers.rows.Resize(f.account, elements)[:0]
	definitions, repetitions := buffers.definitions.Resize(f.account, count)[:0], buffers.repetitions.Resize(f.account, count)[:0]
	unvisited := s.rows
	for i := range s.count {
		definition, repetition := above, uint8(0)
		if s.definitions != nil {
			definition = s.definitions[i]
		}
		if s.repetitions != nil {
			repetition = s.repetitions[i]
		}
		var start, end int32
		if definition == above {
			start, end, unvisited = offsets[unvisited[0]], offsets[unvisited[0]+1], unvisited[1:]
		}
		if start == end {
			definitions, repetitions = append(definitions, definition), append(repetitions, repetition)
		}
		for element := start; element < end; element++ {
			rows, definitions = append(rows, element), append(definitions, n.definition)
			repetitions, repetition = append(repetitions, repetition), n.repetition
		}
	}
	if count == elements {
		definitions = nil
	}
	return slots{count, rows, definitions, repetitions}
}
