package parquet

import (
	"errors"
	"fmt"
	"math"

	format "github.com/apache/arrow-go/v18/parquet"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// A batch has fewer rows when a column's strings would pass these sizes.
const (
	// flatStringBytes goes by the page's average.
	flatStringBytes = 1 << 20
	// codedStringBytes goes by the longest string of a dictionary, or of a page that shares prefixes.
	codedStringBytes = 4 << 20
)

// valueDecoder reads the values of one page after another, in any encoding.
type valueDecoder struct {
	field      *field
	dictionary dictionary
	storage    *vector.Storage
	// The page's values are in runs if they are codes or booleans, and otherwise in the transcoder or in plain.
	coded, transcoded bool
	runs              hybridDecoder
	transcoder        transcoder
	plain             plainDecoder
}

func newValueDecoder(account *memory.Account, f *field) valueDecoder {
	return valueDecoder{
		field: f, storage: vector.NewStorage(account), plain: plainDecoder{field: f},
		dictionary: dictionary{account: account, storage: vector.NewStorage(account)},
		transcoder: transcoder{account: account, field: f},
	}
}

// start begins a page of at most so many values.
func (d *valueDecoder) start(encoding format.Encoding, data []byte, most int) (err error) {
	d.coded = encoding == format.Encodings.RLEDict || encoding == format.Encodings.PlainDict
	d.transcoded, d.runs, d.plain.data = false, hybridDecoder{}, nil
	isBool := d.field.Type.Kind == vector.Bool
	switch {
	case d.field.levelsOnly:
	case d.coded && d.dictionary.values == nil:
		return errors.New("its dictionary page is missing")
	case len(data) == 0:
		// A page of NULLs needs no values.
	case d.coded && data[0] > 32:
		return fmt.Errorf("a page's codes have %d bits", data[0])
	case d.coded:
		d.runs = hybridDecoder{data: data[1:], width: int(data[0])}
	case isBool && encoding == format.Encodings.RLE:
		d.runs.width = 1
		d.runs.data, _, err = cutPrefixed(data)
	case isBool && encoding == format.Encodings.Plain:
		d.runs = newBitDecoder(data)
	case isBool:
		return fmt.Errorf("a page of booleans has the encoding %s", encoding)
	case encoding == format.Encodings.Plain:
		d.plain.data = data
	default:
		d.transcoded = true
		return d.transcoder.start(encoding, data, most)
	}
	return err
}

// limit returns how many of the page's remaining entries a vector should have at most.
func (d *valueDecoder) limit(remaining int) int {
	switch {
	case d.transcoded:
		return max(codedStringBytes/d.transcoder.longest, 1)
	case d.field.Type.Kind != vector.String:
		return math.MaxInt
	case d.coded:
		return max(codedStringBytes/(d.dictionary.longest+1), 1)
	}
	return max(flatStringBytes*remaining/(len(d.plain.data)+1), 1)
}

// read returns a vector of so many rows, with the next values in the valid ones. A nil bitmap stands for all.
func (d *valueDecoder) read(rows int, valid vector.Bitmap) (v *vector.Vector, err error) {
	count := rows
	if valid != nil {
		count = valid.Count()
	}
	if d.transcoded {
		if d.plain.data, err = d.transcoder.read(count); err != nil {
			return nil, err
		}
	}
	switch {
	case rows == 0:
		return d.storage.ResetEmpty(d.field.Type), nil
	case d.field.levelsOnly:
		return d.storage.Repeat(vector.Value{Type: d.field.Type, Null: true}, rows), nil
	case d.coded:
		v, err = d.dictionary.read(&d.runs, d.storage, rows, count)
	case d.field.Type.Kind == vector.Bool:
		v = d.storage.Reset(d.field.Type, rows)
		err = d.runs.readBits(v.Bits, count)
	default:
		v, err = d.plain.read(d.storage, rows, count, true)
	}
	if err == nil && count < rows {
		spread(v, valid, count)
	}
	return v, err
}

func (d *valueDecoder) free() {
	d.dictionary.free()
	d.storage.Free()
	d.transcoder.free()
}
