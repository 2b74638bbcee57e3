package eventlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const (
	zstdMagic   = "\x28\xb5\x2f\xfd"
	gzipMagic   = "\x1f\x8b"
	lz4Magic    = "LZ4Block"
	snappyMagic = "\x82SNAPPY\x00"
	lzfMagic    = "ZV"

	// mostBlockBytes is lz4-java's own limit. It keeps a damaged length from taking the memory.
	mostBlockBytes = 32 << 20
	// mostWindowBytes is what zstd's level 22 uses.
	mostWindowBytes = 128 << 20
)

var errBadBlock = errors.New("a compressed block is damaged")

// decompress goes by the content, because names such as .inprogress and .compact hide the codec's ending.
func decompress(r io.Reader) (io.ReadCloser, error) {
	input := bufio.NewReaderSize(r, 64<<10)
	start, err := input.Peek(len(lz4Magic))
	if len(start) == 0 && !errors.Is(err, io.EOF) {
		return nil, err
	}
	startsWith := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	switch {
	case startsWith(gzipMagic):
		inner, err := gzip.NewReader(input)
		if err != nil {
			return nil, err
		}
		return inner, nil
	case startsWith(zstdMagic):
		inner, err := zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostWindowBytes))
		if err != nil {
			return nil, err
		}
		return inner.IOReadCloser(), nil
	case startsWith(lz4Magic):
		return io.NopCloser(&blocks{input: input, next: (*blocks).lz4}), nil
	case startsWith(snappyMagic):
		return io.NopCloser(&blocks{input: input, next: (*blocks).snappy}), nil
	case startsWith(lzfMagic):
		return io.NopCloser(&blocks{input: input, next: (*blocks).lzf}), nil
	}
	return io.NopCloser(input), nil
}

// blocks reads the framings of Java's libraries: a header with lengths before each compressed block.
type blocks struct {
	input               *bufio.Reader
	next                func(*blocks) ([]byte, error)
	raw, plain, pending []byte
}

func (b *blocks) Read(p []byte) (int, error) {
	for len(b.pending) == 0 {
		if _, err := b.input.Peek(1); err != nil {
			return 0, err
		}
		block, err := b.next(b)
		if err != nil {
			return 0, err
		}
		b.pending = block
	}
	n := copy(p, b.pending)
	b.pending = b.pending[n:]
	return n, nil
}

// take returns the next bytes, which are valid until the next call.
func (b *blocks) take(n uint32) ([]byte, error) {
	if n > mostBlockBytes {
		return nil, errBadBlock
	}
	b.raw = slices.Grow(b.raw[:0], int(n))[:n]
	_, err := io.ReadFull(b.input, b.raw)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return b.raw, err
}

func (b *blocks) room(n int) []byte {
	b.plain = slices.Grow(b.plain[:0], n)[:n]
	return b.plain
}

func (b *blocks) lz4() ([]byte, error) {
	const headerBytes, methodMask, stored = 21, 0xf0, 0x10
	header, err := b.take(headerBytes)
	if err != nil {
		return nil, err
	}
	method, packedBytes, plainBytes := header[8]&methodMask, binary.LittleEndian.Uint32(header[9:]), binary.LittleEndian.Uint32(header[13:])
	if !bytes.HasPrefix(header, []byte(lz4Magic)) || plainBytes > mostBlockBytes {
		return nil, errBadBlock
	}
	packed, err := b.take(packedBytes)
	if err != nil || method == stored {
		return packed, err
	}
	if n, err := lz4.UncompressBlock(packed, b.room(int(plainBytes))); err != nil || n != len(b.plain) {
		return nil, errBadBlock
	}
	return b.plain, nil
}

func (b *blocks) snappy() ([]byte, error) {
	const restOfStreamHeader = 12
	length, err := b.take(4)
	if err != nil {
		return nil, err
	}
	if string(length) == snappyMagic[:4] {
		_, err := b.take(restOfStreamHeader)
		return nil, err
	}
	packed, err := b.take(binary.BigEndian.Uint32(length))
	if err != nil {
		return nil, err
	}
	n, err := snappy.DecodedLen(packed)
	if err != nil || n > mostBlockBytes {
		return nil, errBadBlock
	}
	return snappy.Decode(b.room(n), packed)
}

func (b *blocks) lzf() ([]byte, error) {
	header, err := b.take(5)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(header, []byte(lzfMagic)) {
		return nil, errBadBlock
	}
	length := uint32(binary.BigEndian.Uint16(header[3:]))
	if stored := header[2] == 0; stored {
		return b.take(length)
	}
	chunk, err := b.take(2 + length)
	if err != nil {
		return nil, err
	}
	return expandLZF(b.room(int(binary.BigEndian.Uint16(chunk))), chunk[2:])
}
