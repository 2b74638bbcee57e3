package parquet

import (
	"errors"
	"fmt"
	"io"
	"sort"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"bellows.dev/bellows/engine/memory"
)

// headerBufferSize is the longest page header that a chunk may have.
const headerBufferSize = 16 << 10

// ErrNoRoom says that the account has no room for a chunk.
var ErrNoRoom = errors.New("spark.bellows.memory has no room for a column's pages")

// Chunk is some of a column's pages, for a decoder of the caller's. Pages in Snappy or LZ4 are as the file has
// them, and others are decompressed. The zero value is ready for ReadChunk, which reuses its memory.
type Chunk struct {
	// Missing says that the file lacks the column, and that no other field is set.
	Missing bool
	// Physical and Width describe a plain value. Width is 4 for one that starts with its length.
	Physical           format.Type
	Width              int
	Optional, Unsigned bool
	Codec              compress.Compression

	Bytes      []byte
	Dictionary *Page
	Pages      []Page
	// Skip is the number of rows in the first page that were not asked for.
	Skip      int
	BytesRead int64

	stored, decompressed memory.Buffer[byte]
}

// Page is a page, by the places of its parts in a chunk's Bytes.
type Page struct {
	Rows     int
	Encoding format.Encoding
	// In version 2 the definition levels are apart and not compressed. In version 1 they start the body.
	Version2     bool
	Levels, Body Span
	// Compressed says that the body has the chunk's codec, and so is not yet of its Size.
	Compressed bool
	Size       int
}

// Span is a range of bytes.
type Span struct{ Start, Length int }

// pageIndex lets a read start at the page of its first row.
type pageIndex struct {
	dictionaryBytes int
	starts          []pageStart
}

// pageStart has an offset from the start of the column's pages.
type pageStart struct{ row, offset int }

// chunkReader reads the dictionary page into a chunk, and then the pages that follow a gap.
type chunkReader struct {
	*Chunk
	account *memory.Account
	file    source
	// offset and size are the column's, and ahead is how much to read at a time.
	offset           int64
	size, gap, ahead int
	// largest bounds a page's size once decompressed.
	largest int
}

// ReadChunk reads the pages that have a column's rows from start to end.
func (g *RowGroup) ReadChunk(account *memory.Account, file io.ReaderAt, column, start, end int, into *Chunk) error {
	f, index := &g.fields[column], &g.indexes[column]
	*into = Chunk{Missing: f.stored == nil, Pages: into.Pages[:0], stored: into.stored, decompressed: into.decompressed}
	if into.Missing {
		return nil
	}
	into.Physical, into.Width = f.stored.PhysicalType(), f.width()
	into.Optional, into.Unsigned = f.stored.MaxDefinitionLevel() > 0, f.isUnsigned(32)
	into.Codec = g.group.codec(f)
	into.stored.Resize(account, 0)
	offset, size, decompressed := g.group.extent(f)
	r := &chunkReader{Chunk: into, account: account, file: g.source(file), offset: offset, size: int(size), largest: int(largestPage(size, decompressed))}
	r.ahead = max(int(float64(size)*float64(end-start)/float64(g.Rows())), 1<<20)
	err := r.readPages(index, start, end, g.Rows())
	if into.BytesRead, into.Bytes = r.file.bytesRead, into.stored.Slice(); err != nil {
		return fmt.Errorf("column %q: %w", f.Name, err)
	}
	if into.Codec == compress.Codecs.Gzip || into.Codec == compress.Codecs.Zstd {
		return into.decompress(account)
	}
	return nil
}

func (r *chunkReader) readPages(index *pageIndex, start, end, groupRows int) error {
	var resume pageStart
	if known := sort.Search(len(index.starts), func(i int) bool { return index.starts[i].row > start }); known > 0 {
		resume = index.starts[known-1]
		if err := r.read(index.dictionaryBytes); err != nil {
			return err
		}
		r.gap = resume.offset - index.dictionaryBytes
	}
	for at, row := 0, resume.row; row < end; {
		h, page, err := r.page(at)
		switch {
		case err != nil:
			return err
		case h.kind == dictionaryPage && at == 0 && (page.Encoding == format.Encodings.Plain || page.Encoding == format.Encodings.PlainDict):
			r.Dictionary, index.dictionaryBytes = &page, page.Body.Start+page.Body.Length
		case h.kind != dataPageV2 && (h.kind != dataPage || r.Optional && format.Encoding(h.levelEncoding) != format.Encodings.RLE):
			return errors.New("a page is of an unexpected kind")
		case page.Rows > groupRows-row:
			return errShortChunk
		case page.Rows > 0:
			if last := len(index.starts) - 1; last < 0 || index.starts[last].row < row {
				index.starts = append(index.starts, pageStart{row, at + r.gap})
			}
			if row <= start {
				r.Pages, r.Skip = r.Pages[:0], start-row
			}
			r.Pages, row = append(r.Pages, page), row+page.Rows
		}
		at = page.Body.Start + page.Body.Length
	}
	return nil
}

// page reads the whole of the page at a place in the buffer.
func (r *chunkReader) page(at int) (pageHeader, Page, error) {
	if err := r.need(min(at+headerBufferSize, r.size-r.gap)); err != nil {
		return pageHeader{}, Page{}, err
	}
	h, length, err := parseHeader(r.stored.Slice()[at:])
	levels := h.repetitionBytes + h.definitionBytes
	page := Page{
		Rows: h.values, Encoding: format.Encoding(h.encoding), Version2: h.kind == dataPageV2,
		Levels: Span{at + length + h.repetitionBytes, h.definitionBytes}, Body: Span{at + length + levels, h.storedSize - levels},
		Size: h.size - levels,
	}
	// Some writers store nothing at all for a version 2 page that has only NULLs.
	page.Compressed = r.Codec != compress.Codecs.Uncompressed && !h.uncompressed && page.Size+page.Body.Length > 0
	switch end := page.Body.Start + page.Body.Length; {
	case err != nil:
		return h, page, err
	case h.size > r.largest || !page.Compressed && h.size != h.storedSize:
		return h, page, errPageSize
	case end > r.size-r.gap:
		return h, page, errShortChunk
	default:
		return h, page, r.need(end)
	}
}

// need makes the buffer at least so long.
func (r *chunkReader) need(length int) error {
	held := len(r.stored.Slice())
	if length <= held {
		return nil
	}
	length = min(max(length, held+r.ahead), r.size-r.gap)
	r.ahead = 1 << 20
	return r.read(length)
}

func (r *chunkReader) read(length int) error {
	held := len(r.stored.Slice())
	if length == held {
		return nil
	}
	if !hasRoom(r.account, &r.stored, length) {
		return ErrNoRoom
	}
	return r.file.read(r.stored.Extend(r.account, length)[held:], r.offset+int64(r.gap+held))
}

func hasRoom(account *memory.Account, buffer *memory.Buffer[byte], length int) bool {
	return length < 1<<31 && (int64(length) <= buffer.Size() || account.Allows(int64(length)))
}

func (c *Chunk) decompress(account *memory.Account) error {
	var pages []*Page
	if c.Dictionary != nil {
		pages = append(pages, c.Dictionary)
	}
	for i := range c.Pages {
		pages = append(pages, &c.Pages[i])
	}
	total := 0
	for _, page := range pages {
		total += page.Levels.Length + page.Size
	}
	if !hasRoom(account, &c.decompressed, total) {
		return ErrNoRoom
	}
	from, at := c.Bytes, 0
	c.Bytes = c.decompressed.Resize(account, total)
	for _, page := range pages {
		decode := decoders[compress.Codecs.Uncompressed]
		if page.Compressed {
			decode = decoders[c.Codec]
		}
		levels, body := Span{at, page.Levels.Length}, Span{at + page.Levels.Length, page.Size}
		copy(levels.of(c.Bytes), page.Levels.of(from))
		if err := decode(body.of(c.Bytes), page.Body.of(from)); err != nil {
			return err
		}
		page.Levels, page.Body, page.Compressed, at = levels, body, false, body.Start+body.Length
	}
	return nil
}

func (s Span) of(bytes []byte) []byte { return bytes[s.Start:][:s.Length:s.Length] }

// Free gives the memory back.
func (c *Chunk) Free(account *memory.Account) {
	c.stored.Free(account)
	c.decompressed.Free(account)
}
