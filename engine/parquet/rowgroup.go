package parquet

import (
	"errors"
	"fmt"
	"slices"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
)

var (
	// Writers list BitPacked for the levels that a flat column does not have.
	basicEncodings = []format.Encoding{
		format.Encodings.Plain, format.Encodings.PlainDict, format.Encodings.RLEDict, format.Encodings.RLE, format.Encodings.BitPacked,
	}
	// Each of Spark's two readers takes these, and fails on others.
	vectorizedEncodings = slices.Concat(basicEncodings, []format.Encoding{
		format.Encodings.DeltaBinaryPacked, format.Encodings.DeltaLengthByteArray, format.Encodings.DeltaByteArray,
	})
	rowEncodings = slices.Concat(vectorizedEncodings, []format.Encoding{format.Encodings.ByteStreamSplit})
)

// rowGroup is one of a file's row groups.
type rowGroup struct {
	footer *metadata.FileMetaData
	index  int
}

func (g rowGroup) rows() int64 { return g.footer.RowGroups[g.index].NumRows }

// midpoint is the byte that decides which split has the row group. It must be parquet-java's to the
// byte, because Spark may read the next split.
func (g rowGroup) midpoint() (int64, error) {
	group := g.footer.RowGroups[g.index]
	if len(group.Columns) != g.footer.Schema.NumColumns() {
		return 0, errors.New("it does not have the schema's columns")
	}
	if len(group.Columns) == 0 {
		return 0, unsupported("the file has no columns")
	}
	var size int64
	for _, chunk := range group.Columns {
		if chunk.MetaData == nil || group.NumRows < 0 || chunk.MetaData.NumValues < group.NumRows {
			return 0, errors.New("a column has fewer values than there are rows")
		}
		size += chunk.MetaData.TotalCompressedSize
	}
	if group.IsSetTotalCompressedSize() {
		size = group.GetTotalCompressedSize()
	}
	first := group.Columns[0].MetaData
	start := first.DataPageOffset
	if first.IsSetDictionaryPageOffset() {
		start = min(start, first.GetDictionaryPageOffset())
	}
	midpoint := start + size/2
	if midpoint < 0 || midpoint >= g.footer.GetSourceFileSize() {
		return 0, errors.New("it lies outside the file")
	}
	return midpoint, nil
}

// extent returns where a column's pages start in the file, their size, and their size once decompressed.
func (g rowGroup) extent(f *field) (start, size, decompressed int64) {
	chunk := g.footer.RowGroups[g.index].Columns[f.leaf].MetaData
	start = chunk.DataPageOffset
	if dictionary := chunk.GetDictionaryPageOffset(); dictionary > 0 {
		start = min(start, dictionary)
	}
	return start, chunk.TotalCompressedSize, chunk.TotalUncompressedSize
}

func (g rowGroup) codec(f *field) compress.Compression {
	return compress.Compression(g.footer.RowGroups[g.index].Columns[f.leaf].MetaData.Codec)
}

// usesOnly reports whether the footer lists no other encodings for a column.
func (g rowGroup) usesOnly(f *field, encodings []format.Encoding) bool {
	for _, encoding := range g.footer.RowGroups[g.index].Columns[f.leaf].MetaData.Encodings {
		if !slices.Contains(encodings, format.Encoding(encoding)) {
			return false
		}
	}
	return true
}

// check finds out, before any row is read, whether a stored column can be decoded.
func (g rowGroup) check(f *field, rowReader bool) error {
	chunk := g.footer.RowGroups[g.index].Columns[f.leaf]
	if chunk.GetFilePath() != "" {
		return unsupported("column %q is in another file", f.stored.Path())
	}
	if start, size, _ := g.extent(f); start < 0 || size <= 0 || size > g.footer.GetSourceFileSize()-start {
		return fmt.Errorf("column %q lies outside the file", f.stored.Path())
	}
	if chunk.MetaData.NumValues != g.rows() && f.repetition == 0 || format.Type(chunk.MetaData.Type) != f.stored.PhysicalType() {
		return fmt.Errorf("column %q does not have the row group's length and the schema's type", f.stored.Path())
	}
	if decoders[g.codec(f)] == nil {
		return unsupported("column %q is compressed with %s", f.stored.Path(), chunk.MetaData.Codec)
	}
	if !g.usesOnly(f, vectorizedEncodings) && (!rowReader || !g.usesOnly(f, rowEncodings)) {
		return unsupported("column %q has the encodings %s", f.stored.Path(), chunk.MetaData.Encodings)
	}
	return nil
}
