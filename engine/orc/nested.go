package orc

import "bellows.dev/bellows/engine/vector"

// structValues have no streams of their own. They are also a map's entries, and a file's rows.
type structValues struct {
	t       vector.Type
	storage *vector.Storage
	fields  []*column
	vectors []*vector.Vector
}

func (*structValues) open(*stripeStreams, int) {}

func (*structValues) seek(*positions) {}

func (*structValues) free() {}

func (s *structValues) fit(n int) int {
	for _, field := range s.fields {
		n = field.fit(n)
	}
	return n
}

func (s *structValues) read(rows presence) *vector.Vector {
	s.vectors = s.vectors[:0]
	for _, field := range s.fields {
		s.vectors = append(s.vectors, field.read(rows))
	}
	return s.storage.ResetNested(s.t, rows.n, s.vectors...)
}

// listValues are arrays or maps.
type listValues struct {
	*target
	lengths  integerRuns
	elements interface {
		sizedValues
		read(rows presence) *vector.Vector
	}
}

func (l *listValues) open(s *stripeStreams, id int) {
	s.openIntegers(&l.lengths, id, lengthStream, false)
}

func (l *listValues) seek(to *positions) { l.lengths.seek(to) }

func (l *listValues) free() { l.lengths.free() }

func (l *listValues) fit(n int) int {
	lengths := l.lengths.peek(n)
	count, elements := within(lengths, batchElements)
	if fitting := l.elements.fit(elements); fitting < elements {
		count, _ = within(lengths, fitting)
	}
	return count
}

func (l *listValues) read(rows presence) *vector.Vector {
	lengths := l.lengths.take(rows.count)
	v := l.storage.ResetNested(l.Type, rows.n, nil)
	v.Children[0] = l.elements.read(allOf(setOffsets(lengths, rows, v.Offsets)))
	return v
}
