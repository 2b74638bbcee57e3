package parquetwrite

import (
	"maps"
	"slices"
)

// Readers distrust the statistics of a writer whose name they cannot parse.
const createdBy = "bellows version 1.0.0 (build parquetwrite)"

// groupRecord is what the footer says of a row group.
type groupRecord struct {
	rows, start, size int
	chunks            []chunkRecord
}

type chunkRecord struct {
	// metadata is an encoded ColumnMetaData.
	metadata                         []byte
	uncompressedSize                 int
	columnIndexSize, offsetIndexSize int
}

// footer returns the FileMetaData of a file that has all its row groups, which the page indexes will follow.
func (f *file) footer() []byte {
	var t thrift
	t.i32(1, 1)
	t.list(2, thriftStruct, f.schema.count())
	f.describe(&t, f.schema)
	t.i64(3, f.rows)
	t.list(4, thriftStruct, len(f.groups))
	columnIndex, offsetIndex := f.size, f.size+f.columnIndexes.size
	for _, group := range f.groups {
		t.element(func() { group.describe(&t, &columnIndex, &offsetIndex) })
	}
	t.list(5, thriftStruct, len(f.Metadata))
	for _, key := range slices.Sorted(maps.Keys(f.Metadata)) {
		t.element(func() { t.text(1, key); t.text(2, f.Metadata[key]) })
	}
	t.text(6, createdBy)
	// Each column's statistics follow the order of its type.
	t.list(7, thriftStruct, len(f.chunks))
	for range f.chunks {
		t.element(func() { t.emptyStruct(1) })
	}
	return t.finish()
}

// describe writes a RowGroup's fields, and moves the two positions past its indexes.
func (g groupRecord) describe(t *thrift, columnIndex, offsetIndex *int) {
	uncompressedSize := 0
	t.list(1, thriftStruct, len(g.chunks))
	for _, c := range g.chunks {
		t.element(func() {
			t.i64(2, 0) // The format has retired this offset, but requires it.
			t.encodedStruct(3, c.metadata)
			t.i64(4, *offsetIndex)
			t.i32(5, c.offsetIndexSize)
			if c.columnIndexSize > 0 {
				t.i64(6, *columnIndex)
				t.i32(7, c.columnIndexSize)
			}
		})
		*columnIndex, *offsetIndex = *columnIndex+c.columnIndexSize, *offsetIndex+c.offsetIndexSize
		uncompressedSize += c.uncompressedSize
	}
	t.i64(2, uncompressedSize)
	t.i64(3, g.rows)
	t.i64(5, g.start)
	t.i64(6, g.size)
}

// metadata returns the ColumnMetaData of a chunk that lies from start to end, with data pages from firstData on.
func (c *chunk) metadata(start, firstData, end int) []byte {
	var t thrift
	codedPages, plainPages := c.codedPages, len(c.records)-c.codedPages
	// Each is a kind of page, an encoding and how many there are. Readers filter by a dictionary that has every value.
	uses := slices.DeleteFunc([][3]int{
		{dictionaryPage, dictionaryEncoding, min(codedPages, 1)},
		{dataPage, dictionaryEncoding, codedPages},
		{dataPage, plainEncoding, plainPages},
	}, func(use [3]int) bool { return use[2] == 0 })
	dataUses := uses[min(codedPages, 1):]

	t.i32(1, int(c.stored.physical))
	t.list(2, thriftI32, 1+len(dataUses))
	t.number(hybridEncoding)
	for _, use := range dataUses {
		t.number(use[1])
	}
	t.list(3, thriftBinary, len(c.path))
	for _, name := range c.path {
		t.bytes(name)
	}
	t.i32(4, c.codec.number)
	t.i64(5, c.slots)
	t.i64(6, c.uncompressedSize)
	t.i64(7, end-start)
	t.i64(9, firstData)
	if codedPages > 0 {
		t.i64(11, start)
	}
	t.structure(12, func() { c.describeStatistics(&t) })
	t.list(13, thriftStruct, len(uses))
	for _, use := range uses {
		t.element(func() { t.i32(1, use[0]); t.i32(2, use[1]); t.i32(3, use[2]) })
	}
	return t.finish()
}

// offsetIndex returns the OffsetIndex of a chunk whose data pages start at a position.
func (c *chunk) offsetIndex(position int) []byte {
	var t thrift
	t.list(1, thriftStruct, len(c.records))
	for _, page := range c.records {
		t.element(func() { t.i64(1, position); t.i32(2, page.size); t.i64(3, page.firstRow) })
		position += page.size
	}
	return t.finish()
}
