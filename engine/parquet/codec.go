package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"bellows.dev/bellows/kernels"
)

// decoders fill a page's buffer, or fail. arrow-go's allocate whatever size a corrupt stream claims.
// Spark has no Brotli or LZO unless the user adds them, and a query must not depend on who reads the file.
var decoders = map[compress.Compression]func(page, stored []byte) error{
	compress.Codecs.Uncompressed: decodeUncompressed,
	compress.Codecs.Snappy:       decodeSnappy,
	compress.Codecs.Gzip:         decodeGzip,
	compress.Codecs.Zstd:         decodeZstd,
	compress.Codecs.Lz4:          decodeHadoopLZ4,
	compress.Codecs.Lz4Raw:       decodeLZ4,
}

var errPageSize = errors.New("a page does not have the size that its header gives")

func decodeUncompressed(page, stored []byte) error {
	if len(stored) != len(page) {
		return errPageSize
	}
	copy(page, stored)
	return nil
}

func decodeSnappy(page, stored []byte) error {
	if !kernels.DecodeSnappy(stored, page) {
		return errors.New("a page's Snappy data is corrupt")
	}
	return nil
}

func decodeLZ4(page, stored []byte) error {
	written, err := lz4.UncompressBlock(stored, page[:len(page):len(page)])
	if err == nil && written != len(page) {
		return errPageSize
	}
	return err
}

// decodeHadoopLZ4 reads frames: a size once decompressed, then blocks that each start with their stored size.
func decodeHadoopLZ4(page, stored []byte) error {
	cutSize := func() (size int) {
		if len(stored) < 4 {
			return math.MaxInt
		}
		size, stored = int(binary.BigEndian.Uint32(stored)), stored[4:]
		return size
	}
	for frameLeft := 0; len(page) > 0; {
		if frameLeft == 0 {
			frameLeft = cutSize()
		}
		size := cutSize()
		if frameLeft > len(page) || size > len(stored) {
			return errors.New("a page's LZ4 data is corrupt, or lacks Hadoop's frames")
		}
		written, err := lz4.UncompressBlock(stored[:size], page[:frameLeft:frameLeft])
		if err != nil {
			return err
		}
		page, stored, frameLeft = page[written:], stored[size:], frameLeft-written
	}
	return nil
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decodeGzip(page, stored []byte) error {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(stored)); err != nil {
		return err
	}
	if _, err := io.ReadFull(reader, page); err != nil {
		return err
	}
	// Reading on to the end verifies the checksum.
	if n, err := reader.Read(make([]byte, 1)); n > 0 || !errors.Is(err, io.EOF) {
		return cmp.Or(err, errPageSize)
	}
	return nil
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decodeZstd(page, stored []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	decoded, err := decoder.DecodeAll(stored, page[:0])
	if err == nil && len(decoded) != len(page) {
		return errPageSize
	}
	// The decoder may have moved to a larger buffer. Copying a slice onto itself is free.
	copy(page, decoded)
	return err
}
