package parquetwrite

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// values keeps a page's values of one physical type, without its NULLs, and the dictionary of their chunk.
type values interface {
	// append adds rows, which ascend and are not NULL.
	append(v *vector.Vector, rows []int32) error
	plainSize() int
	// appendPlain has an out with the capacity for plainSize and a word more.
	appendPlain(out []byte) []byte
	// bounds is asked of a page that has values. It may use their codes, which are nil for a plain page.
	bounds(codes []int32) bounds
	clearPage()
	free()
}

// dictionary is what values have that can be coded.
type dictionary interface {
	// encode adds the page's values to the dictionary, and sets their codes.
	encode(codes []int32)
	// size returns the number of entries, and their bytes.
	size() (entries, bytes int)
	// seal forgets all but the first entries, and how to find them.
	seal(entries int)
	appendEntries(out []byte) []byte
}

// chunk is a leaf's part of the current row group.
type chunk struct {
	*encoder
	*node
	stored storage
	values values
	chunkState

	definitions, repetitions memory.Buffer[uint8]
	pages                    queue
}

// chunkState starts at zero in each row group.
type chunkState struct {
	// pageSlots and pageValues count what is not yet in a page, and firstRow is where that starts.
	pageSlots, pageValues, firstRow int
	records                         []pageRecord
	slots, uncompressedSize         int
	// The first codedPages use the dictionary. A page that does not ends its use.
	codedPages int
	statistics statistics
}

type pageRecord struct {
	size, firstRow, nulls int
	// least and most are empty for a page that has no values.
	least, most string
	hasValues   bool
}

func newChunk(e *encoder, n *node) *chunk {
	c := &chunk{encoder: e, node: n, stored: storageOf(n.Type, e.Timestamps), pages: queue{account: e.account}}
	switch c.stored.physical {
	case parquet.Types.ByteArray:
		c.values = &byteArrays{encoder: e}
	case parquet.Types.FixedLenByteArray:
		c.values = &wideDecimals{account: e.account, width: c.stored.width}
	default:
		c.values = &numbers{encoder: e, stored: c.stored}
	}
	return c
}

func (c *chunk) append(v *vector.Vector, s slots) error {
	if c.repetition > 0 {
		copy(extend(c.account, &c.repetitions, s.count), s.repetitions)
	}
	// Definition levels are kept only from a page's first NULL on.
	if kept := len(c.definitions.Slice()); kept > 0 || len(s.rows) < s.count {
		levels := extend(c.account, &c.definitions, c.pageSlots+s.count-kept)
		implied := len(levels) - len(s.definitions)
		for i := range implied {
			levels[i] = c.definition
		}
		copy(levels[implied:], s.definitions)
	}
	c.pageSlots, c.pageValues = c.pageSlots+s.count, c.pageValues+len(s.rows)
	if len(s.rows) == 0 {
		return nil
	}
	return c.values.append(v, s.rows)
}

// pendingBytes counts levels too, so that lists of NULLs end pages as well.
func (c *chunk) pendingBytes() int {
	return c.values.plainSize() + (len(c.definitions.Slice())+len(c.repetitions.Slice()))/4
}

// endPage encodes what is pending, which ends before a row of the group.
func (c *chunk) endPage(nextRow int) error {
	if c.pageSlots == 0 {
		return nil
	}
	codes, width := c.encodeValues()
	body := c.body.Resize(c.account, 2*hybridBound(c.pageSlots, 8)+max(c.values.plainSize(), hybridBound(len(codes), width)))[:0]
	body = c.appendLevels(c.appendLevels(body, c.repetitions.Slice(), c.repetition), c.definitions.Slice(), c.definition)
	encoding := plainEncoding
	if width > 0 {
		body, encoding = appendHybrid(append(body, byte(width)), codes, width), dictionaryEncoding
		c.codedPages++
	} else {
		body = c.values.appendPlain(body)
	}
	record := pageRecord{size: -c.pages.size, firstRow: c.firstRow, nulls: c.pageSlots - c.pageValues, hasValues: c.pageValues > 0}
	if record.hasValues {
		record.least, record.most = c.statistics.add(c.stored.physical, c.values.bounds(codes))
	}
	err := c.writePage(&c.pages, dataPage, encoding, c.pageSlots, body)
	record.size += c.pages.size
	c.records, c.slots = append(c.records, record), c.slots+c.pageSlots
	c.pageSlots, c.pageValues, c.firstRow = 0, 0, nextRow
	c.values.clearPage()
	truncate(c.account, &c.definitions, 0)
	truncate(c.account, &c.repetitions, 0)
	return err
}

// encodeValues returns the page's codes and their width in bits, or a width of 0 if the page is to be plain.
func (c *chunk) encodeValues() (codes []int32, width int) {
	d, canCode := c.values.(dictionary)
	if !canCode || c.DictionaryBytes <= 0 || c.codedPages < len(c.records) || c.stored.physical == parquet.Types.Boolean {
		return nil, 0
	}
	before, _ := d.size()
	codes = c.codes.Resize(c.account, c.pageValues)
	d.encode(codes)
	entries, size := d.size()
	width = max(1, bits.Len(uint(entries-1)))
	// The first page shows whether a dictionary pays.
	if size > c.DictionaryBytes || len(c.records) == 0 && size+len(codes)*width/8 >= c.values.plainSize() {
		d.seal(before)
		return nil, 0
	}
	return codes, width
}

// appendLevels takes no levels to mean that all are the highest.
func (c *chunk) appendLevels(body, levels []byte, highest uint8) []byte {
	if highest == 0 {
		return body
	}
	start, width := len(body), bits.Len8(highest)
	if body = append(body, 0, 0, 0, 0); len(levels) == 0 {
		body = appendRun(body, uint32(highest), c.pageSlots, width)
	} else {
		body = appendHybrid(body, levels, width)
	}
	binary.LittleEndian.PutUint32(body[start:], uint32(len(body)-start-4))
	return body
}

// endChunk moves a chunk to the file, and leaves it empty.
func (f *file) endChunk(c *chunk) (chunkRecord, error) {
	if err := c.endPage(f.groupRows); err != nil {
		return chunkRecord{}, err
	}
	start, queued := f.size, f.output.size
	if c.codedPages > 0 {
		d := c.values.(dictionary)
		entries, size := d.size()
		body := d.appendEntries(c.body.Resize(c.account, size)[:0])
		if err := c.writePage(&f.output, dictionaryPage, dictionaryEncoding, entries, body); err != nil {
			return chunkRecord{}, err
		}
	}
	firstData := start + f.output.size - queued
	f.size = firstData + c.pages.size
	f.output.take(&c.pages)
	columnIndex, offsetIndex := c.columnIndex(), c.offsetIndex(firstData)
	f.columnIndexes.write(columnIndex)
	f.offsetIndexes.write(offsetIndex)
	record := chunkRecord{c.metadata(start, firstData, f.size), c.uncompressedSize, len(columnIndex), len(offsetIndex)}

	c.chunkState = chunkState{}
	c.values.free()
	c.definitions.Free(c.account)
	c.repetitions.Free(c.account)
	return record, nil
}
