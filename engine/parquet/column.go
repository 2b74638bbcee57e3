package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

var errShortChunk = errors.New("its pages do not add up to the row group's rows")

// columnReader decodes one stored column. A vector comes from one page, so it has one encoding and can
// point into that page. The exception is a row that goes on in the next page: see repeatedRows.
type columnReader struct {
	account *memory.Account
	field   *field
	pages   pageStream
	values  valueDecoder

	// An entry is a pair of levels, and perhaps a value. chunkEntries follow the page, and pageEntries are left in it.
	chunkEntries             int64
	pageEntries              int
	repetitions, definitions hybridDecoder

	// isMember says that a nested column is assembled from the levels, which read then leaves in levels.
	isMember bool
	levels   levels
	defined  memory.Buffer[int32]
	masks    levelMasks
	repeated *repeatedRows
	// vector has the values that were read last.
	vector *vector.Vector
}

func newColumnReader(account *memory.Account, f *field, window window) *columnReader {
	c := &columnReader{account: account, field: f, pages: pageStream{window: window}, values: newValueDecoder(account, f)}
	if c.masks.account = account; f.repetition > 0 {
		c.repeated = &repeatedRows{columnReader: c, carried: vector.NewAppender(account, f.Type)}
	}
	return c
}

func (c *columnReader) open(group rowGroup) {
	chunk := group.footer.RowGroups[group.index].Columns[c.field.leaf]
	c.chunkEntries, c.values.dictionary.values = chunk.MetaData.NumValues, nil
	c.pages.open(group, c.field)
	if c.dropPage(); c.repeated != nil {
		c.repeated.wholeRows = chunk.IsSetOffsetIndexOffset()
	}
}

func (c *columnReader) dropPage() {
	if c.pageEntries = 0; c.repeated != nil {
		c.repeated.reset()
	}
}

// available returns how many of the wanted rows the next vector can have, which is at least one.
func (c *columnReader) available(wanted int) (int, error) {
	if c.repeated != nil {
		return c.repeated.available(wanted)
	}
	for c.pageEntries == 0 {
		if err := c.nextPage(); err != nil {
			return 0, err
		}
	}
	return min(wanted, c.pageEntries, c.values.limit(c.pageEntries)), nil
}

func (c *columnReader) nextPage() error {
	h, levels, data, err := c.pages.next()
	if err != nil {
		return err
	}
	encoding, repetitions, definitions := format.Encoding(h.encoding), levels[:h.repetitionBytes], levels[h.repetitionBytes:]
	switch {
	case h.kind == dictionaryPage && c.field.levelsOnly:
		return nil
	case h.kind == dictionaryPage:
		if c.values.dictionary.values != nil || encoding != format.Encodings.Plain && encoding != format.Encodings.PlainDict {
			return errors.New("a dictionary page is repeated, or is not plain")
		}
		return c.values.dictionary.load(c.field, data, h.values)
	case h.kind == dataPageV2:
	case h.kind != dataPage:
		return errHeader
	case c.field.defined > 0 && format.Encoding(h.levelEncoding) != format.Encodings.RLE:
		return fmt.Errorf("a page's levels have the encoding %s", format.Encoding(h.levelEncoding))
	default:
		if c.field.repetition > 0 {
			repetitions, data, err = cutPrefixed(data)
		}
		if c.field.defined > 0 && err == nil {
			definitions, data, err = cutPrefixed(data)
		}
		if err != nil {
			return err
		}
	}
	if c.chunkEntries -= int64(h.values); c.chunkEntries < 0 {
		return errShortChunk
	}
	c.pageEntries = h.values
	c.repetitions = hybridDecoder{data: repetitions, width: bits.Len32(uint32(c.field.repetition))}
	c.definitions = hybridDecoder{data: definitions, width: bits.Len32(uint32(c.field.defined))}
	return c.values.start(encoding, data, h.values)
}

// cutPrefixed splits off a part that starts with its length.
func cutPrefixed(data []byte) (part, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errShortPage
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	return data[4:end], data[end:], nil
}

// read decodes at most the available rows.
func (c *columnReader) read(rows int) (err error) {
	if c.repeated != nil {
		return c.repeated.read(rows)
	}
	c.pageEntries -= rows
	c.levels = levels{count: rows}
	var valid vector.Bitmap
	switch {
	case c.field.defined == 0 || c.definitions.skipRun(rows, c.field.defined):
	case c.isMember:
		c.levels.definitions = c.defined.Resize(c.account, rows)
		if err = readLevels(&c.definitions, c.levels.definitions, c.field.defined); err == nil {
			_, valid = c.masks.locate(c.levels, c.field.place)
		}
	default:
		valid = c.masks.valid.Resize(c.account, vector.Words(rows))
		clear(valid)
		err = c.definitions.readBits(valid, rows)
	}
	if err == nil {
		c.vector, err = c.values.read(rows, valid)
	}
	return err
}

func (c *columnReader) free() {
	c.pages.free()
	c.values.free()
	c.defined.Free(c.account)
	if c.masks.free(); c.repeated != nil {
		c.repeated.free()
	}
}
