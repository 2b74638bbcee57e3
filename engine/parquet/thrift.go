package parquet

import (
	"bytes"
	"context"
	"errors"

	"github.com/apache/thrift/lib/go/thrift"
)

// fields says, by their ids, where a struct's fields go. A target is an *int, which is required, a *bool,
// a *[]byte, more fields, or a list.
type fields map[int16]any

// list returns the target of a list's next element. So memory follows the data, and not the length that it claims.
type list func() any

func listOf[T any](elements *[]T) list {
	return func() any {
		*elements = append(*elements, *new(T))
		return &(*elements)[len(*elements)-1]
	}
}

var errMissingField = errors.New("a required field is missing")

// parseStruct reads the Thrift struct at the start of some bytes, and returns its length. arrow-go keeps
// its parsers of page headers and indexes to itself.
func parseStruct(data []byte, into fields) (length int, err error) {
	unread := bytes.NewBuffer(data)
	in := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: unread}, &thrift.TConfiguration{MaxMessageSize: int32(len(data))})
	err = readFields(in, into)
	return len(data) - unread.Len(), err
}

func readFields(in thrift.TProtocol, into fields) error {
	ctx := context.Background()
	_, err := in.ReadStructBegin(ctx)
	var seen uint64
	for err == nil {
		var kind thrift.TType
		var id int16
		if _, kind, id, err = in.ReadFieldBegin(ctx); err != nil || kind == thrift.STOP {
			break
		}
		if err = readValue(in, kind, into[id]); kind == thrift.I32 || kind == thrift.I64 {
			seen |= 1 << uint16(id)
		}
	}
	for id, target := range into {
		if _, isNumber := target.(*int); isNumber && seen>>id&1 == 0 {
			return errMissingField
		}
	}
	return errors.Join(err, in.ReadStructEnd(ctx))
}

func readValue(in thrift.TProtocol, kind thrift.TType, target any) (err error) {
	ctx := context.Background()
	switch target := target.(type) {
	case *int:
		if kind == thrift.I32 || kind == thrift.I64 {
			value, err := in.ReadI64(ctx)
			if *target = int(value); kind == thrift.I32 {
				*target = int(int32(value))
			}
			return err
		}
	case *bool:
		if kind == thrift.BOOL {
			*target, err = in.ReadBool(ctx)
			return err
		}
		// The member of a union is an empty struct.
		*target = *target || kind == thrift.STRUCT
	case *[]byte:
		if kind == thrift.STRING {
			*target, err = in.ReadBinary(ctx)
			return err
		}
	case fields:
		if kind == thrift.STRUCT {
			return readFields(in, target)
		}
	case list:
		if kind == thrift.LIST {
			element, size, err := in.ReadListBegin(ctx)
			for ; size > 0 && err == nil; size-- {
				err = readValue(in, element, target())
			}
			return err
		}
	}
	return in.Skip(ctx, kind)
}
