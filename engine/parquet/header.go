package parquet

import "errors"

// The values of PageType in parquet.thrift.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// pageHeader is the part of parquet.thrift's PageHeader that matters.
type pageHeader struct {
	kind, size, storedSize, values, encoding int
	// levelEncoding is of version 1, and the rest of version 2.
	levelEncoding                    int
	definitionBytes, repetitionBytes int
	uncompressed                     bool
}

var errHeader = errors.New("a page's header is corrupt")

// parseHeader returns the header at the start of some bytes, and its length.
func parseHeader(data []byte) (h pageHeader, length int, err error) {
	compressed, unused := true, 0
	h.values = -1
	length, err = parseStruct(data, fields{
		1: &h.kind, 2: &h.size, 3: &h.storedSize,
		5: fields{1: &h.values, 2: &h.encoding, 3: &h.levelEncoding, 4: &unused},
		7: fields{1: &h.values, 2: &h.encoding},
		8: fields{1: &h.values, 2: &unused, 3: &unused, 4: &h.encoding, 5: &h.definitionBytes, 6: &h.repetitionBytes, 7: &compressed},
	})
	h.uncompressed = !compressed
	if err != nil || min(h.size, h.storedSize, h.values, h.encoding, h.definitionBytes, h.repetitionBytes) < 0 ||
		h.definitionBytes+h.repetitionBytes > min(h.size, h.storedSize) {
		return h, 0, errHeader
	}
	return h, length, nil
}
