package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"bellows.dev/bellows/engine/memory"
)

const (
	// trailerSize covers the footer's length and the magic number.
	trailerSize = 8
	// footerGuess is read at once, so that most footers take one read.
	footerGuess = 64 << 10
	// maxFooterSize bounds the parsed footer, which lives on the Go heap and is several times larger.
	maxFooterSize = 16 << 20
	// maxKeptFooterSize bounds what stays there after its readers have closed.
	maxKeptFooterSize = 2 << 20
	// maxSchemaDepth has room for the deepest type that the plugin sends. An array takes two levels.
	maxSchemaDepth = 128
)

func readFooter(account *memory.Account, file *source) (*metadata.FileMetaData, error) {
	if file.size < trailerSize+4 {
		return nil, fmt.Errorf("%d bytes are too few for a Parquet file", file.size)
	}
	var buffer memory.Buffer[byte]
	defer buffer.Free(account)
	tail := buffer.Resize(account, int(min(file.size, footerGuess)))
	if err := file.read(tail, file.size-int64(len(tail))); err != nil {
		return nil, err
	}
	trailer := tail[len(tail)-trailerSize:]
	length := int(binary.LittleEndian.Uint32(trailer))
	switch magic := string(trailer[4:]); {
	case magic == "PARE":
		return nil, unsupported("the file is encrypted")
	case magic != "PAR1":
		return nil, errors.New("it does not end in Parquet's magic number: it is truncated, or is not Parquet")
	case int64(length) > file.size-trailerSize-4:
		return nil, fmt.Errorf("its footer of %d bytes is longer than the file", length)
	case length > maxFooterSize:
		return nil, unsupported("the footer is larger than %d MiB", maxFooterSize>>20)
	}
	if length+trailerSize > len(tail) {
		tail = buffer.Resize(account, length+trailerSize)
		if err := file.read(tail, file.size-int64(len(tail))); err != nil {
			return nil, err
		}
	}
	return parseOrRecall(tail[len(tail)-trailerSize-length:][:length], file.size)
}

// parsedFooter is shared between readers, which only read it.
type parsedFooter struct {
	encoded []byte
	footer  *metadata.FileMetaData
}

// lastFooter saves each of a large file's splits from parsing the footer again, which can take as
// long as reading the split. It is matched by content, so it cannot go stale.
var lastFooter atomic.Pointer[parsedFooter]

func parseOrRecall(encoded []byte, fileSize int64) (*metadata.FileMetaData, error) {
	if last := lastFooter.Load(); last != nil && last.footer.GetSourceFileSize() == fileSize && bytes.Equal(last.encoded, encoded) {
		return last.footer, nil
	}
	footer, err := parseFooter(encoded, fileSize)
	if err == nil && len(encoded) <= maxKeptFooterSize {
		lastFooter.Store(&parsedFooter{bytes.Clone(encoded), footer})
	}
	return footer, err
}

// parseFooter does the steps of metadata.NewFileMetaData one by one, because that allocates
// whatever number of children a corrupt schema claims.
func parseFooter(encoded []byte, fileSize int64) (*metadata.FileMetaData, error) {
	footer := &metadata.FileMetaData{}
	setToNew(&footer.FileMetaData)
	footer.SetSourceFileSize(fileSize)
	protocol := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(encoded)}, &thrift.TConfiguration{})
	if err := footer.Read(context.Background(), protocol); err != nil {
		return nil, fmt.Errorf("its footer is corrupt: %w", err)
	}
	if footer.IsSetEncryptionAlgorithm() {
		return nil, unsupported("the file is encrypted")
	}
	if err := checkSchema(footer); err != nil {
		return nil, err
	}
	if err := buildSchema(footer); err != nil {
		return nil, unsupported("the schema is not understood: %v", err)
	}
	// The first call writes to the footer, so it is made before that is shared.
	footer.WriterVersion()
	return footer, nil
}

// checkSchema bounds what building the schema takes, and drops the annotations that are newer than this reader.
func checkSchema(footer *metadata.FileMetaData) error {
	unclaimed := len(footer.FileMetaData.Schema) - 1
	// open has how many children each enclosing group has yet to get.
	var open []int
	for _, element := range footer.FileMetaData.Schema {
		children := int(element.GetNumChildren())
		if unclaimed -= children; children < 0 || unclaimed < 0 {
			return errors.New("its schema is corrupt")
		}
		for len(open) > 0 && open[len(open)-1] == 0 {
			open = open[:len(open)-1]
		}
		if len(open) > maxSchemaDepth {
			return unsupported("the schema is nested more than %d deep", maxSchemaDepth)
		} else if len(open) > 0 {
			open[len(open)-1]--
		}
		open = append(open, children)
		if element.IsSetLogicalType() && element.LogicalType.CountSetFieldsLogicalType() == 0 {
			element.LogicalType = nil
		}
	}
	return nil
}

// setToNew allocates a type that arrow-go does not export.
func setToNew[T any](pointer **T) { *pointer = new(T) }

func buildSchema(footer *metadata.FileMetaData) (err error) {
	// arrow-go panics on some annotations that it does not know.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	root, err := schema.FromParquet(footer.FileMetaData.Schema)
	if err == nil {
		footer.Schema = schema.NewSchema(root.(*schema.GroupNode))
	}
	return err
}
