package parquetwrite

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// The numbers of PageType and Encoding. Pages are of version 1, which every reader takes.
const (
	dataPage       = 0
	dictionaryPage = 2

	plainEncoding      = 0
	dictionaryEncoding = 2
	hybridEncoding     = 3
)

// writePage compresses a body of count values, and queues it after its header.
func (c *chunk) writePage(to *queue, kind, encoding, count int, body []byte) error {
	bound := len(body) + len(body)/5 + 128
	if bound > math.MaxInt32 {
		return fmt.Errorf("a page of %s has %d bytes, too many for Parquet", strings.Join(c.path, "."), len(body))
	}
	stored, err := c.codec.compress(c.compressed.Resize(c.account, bound), body)
	if err != nil {
		return err
	}
	t := &c.header
	t.i32(1, kind)
	t.i32(2, len(body))
	t.i32(3, len(stored))
	if c.PageChecksums {
		t.i32(4, int(int32(crc32.ChecksumIEEE(stored))))
	}
	if kind == dataPage {
		t.structure(5, func() { t.i32(1, count); t.i32(2, encoding); t.i32(3, hybridEncoding); t.i32(4, hybridEncoding) })
	} else {
		t.structure(7, func() { t.i32(1, count); t.i32(2, encoding) })
	}
	header := t.finish()
	to.write(header)
	to.write(stored)
	c.uncompressedSize += len(header) + len(body)
	return nil
}

type codec struct {
	number int
	// compress has room for the worst case.
	compress func(room, page []byte) ([]byte, error)
}

func codecNamed(name string, zstdLevel int) (codec, error) {
	switch codecs := compress.Codecs; name {
	case "UNCOMPRESSED":
		return codec{int(codecs.Uncompressed), func(_, page []byte) ([]byte, error) { return page, nil }}, nil
	case "SNAPPY":
		return codec{int(codecs.Snappy), func(room, page []byte) ([]byte, error) { return s2.EncodeSnappy(room, page), nil }}, nil
	case "GZIP":
		return codec{int(codecs.Gzip), compressGzip}, nil
	case "LZ4_RAW":
		return codec{int(codecs.Lz4Raw), compressLZ4}, nil
	case "ZSTD":
		// Stronger levels than this keep tens of megabytes of tables outside the account.
		level := min(zstd.EncoderLevelFromZstd(zstdLevel), zstd.SpeedBetterCompression)
		encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
		return codec{int(codecs.Zstd), func(room, page []byte) ([]byte, error) { return encoder.EncodeAll(page, room[:0]), nil }}, err
	}
	return codec{}, fmt.Errorf("the codec %q is unknown", name)
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func compressGzip(room, page []byte) ([]byte, error) {
	out, writer := bytes.NewBuffer(room[:0]), gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(writer)
	writer.Reset(out)
	if _, err := writer.Write(page); err != nil {
		return nil, err
	}
	err := writer.Close()
	return out.Bytes(), err
}

func compressLZ4(room, page []byte) ([]byte, error) {
	size, err := lz4.CompressBlock(page, room, nil)
	return room[:size], err
}
