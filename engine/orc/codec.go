package orc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"bellows.dev/bellows/kernels"
)

// codec decompresses a chunk into the start of out, and returns its size.
type codec func(stored, out []byte) (int, error)

// codecs go by CompressionKind. The first is no compression.
var codecs = [...]codec{nil, decodeZlib, decodeSnappy, decodeLZO, lz4.UncompressBlock, decodeZstd, decodeBrotli}

var (
	errCorruptChunk = errors.New("it is corrupt")
	errLargeChunk   = errors.New("it is larger than the file's block size")
)

func decodeSnappy(stored, out []byte) (int, error) {
	size, _ := binary.Uvarint(stored)
	if size > uint64(len(out)) {
		return 0, errLargeChunk
	}
	if !kernels.DecodeSnappy(stored, out[:size]) {
		return 0, errCorruptChunk
	}
	return int(size), nil
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decodeZstd(stored, out []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	decoded, err := decoder.DecodeAll(stored, out[:0])
	if len(decoded) > len(out) {
		return 0, errLargeChunk
	}
	// The decoder may have moved to a larger buffer. Copying a slice onto itself is free.
	return copy(out, decoded), err
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// decodeZlib reads what ORC calls zlib, which is deflate with no header.
func decodeZlib(stored, out []byte) (int, error) {
	inflater := inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	if err := inflater.(flate.Resetter).Reset(bytes.NewReader(stored), nil); err != nil {
		return 0, err
	}
	return readToEnd(inflater, out)
}

var brotliReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}

func decodeBrotli(stored, out []byte) (int, error) {
	reader := brotliReaders.Get().(*brotli.Reader)
	if err := reader.Reset(bytes.NewReader(stored)); err != nil {
		return 0, err
	}
	size, err := readToEnd(reader, out)
	if err == nil {
		brotliReaders.Put(reader)
	}
	return size, err
}

// readToEnd needs a spare byte in out's capacity, to tell a full block from one that is too large.
func readToEnd(reader io.Reader, out []byte) (size int, err error) {
	for err == nil {
		var read int
		read, err = reader.Read(out[size : len(out)+1])
		if size += read; size > len(out) {
			return 0, errLargeChunk
		}
	}
	if errors.Is(err, io.EOF) {
		return size, nil
	}
	return 0, err
}
