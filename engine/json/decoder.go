package json

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/numeral"
	"bellows.dev/bellows/engine/vector"
)

// Reading is what from_json makes of records.
type Reading struct {
	Type vector.Type
	// Names has the names of all fields, each before those within it.
	Names []string
	Zone  *calendar.Zone
	// Corrupt is the outermost struct's field for the text of a malformed record, or -1.
	Corrupt int
	// Strict leaves malformed records to Spark, which fails on them.
	Strict bool
}

// Decoder is from_json.
type Decoder struct {
	Reading
	shape shape
	*Document
	// malformed says that a value of the record did not fit its type.
	malformed bool
}

// NewDecoder returns nil if the names do not fit the type.
func NewDecoder(reading Reading) *Decoder {
	shape, rest, ok := newShape(reading.Type, reading.Names)
	if !ok || len(rest) > 0 || !shape.IsNested() ||
		reading.Corrupt >= 0 && (shape.Kind != vector.Struct || reading.Corrupt >= len(shape.members) || shape.members[reading.Corrupt].Kind != vector.String) {
		return nil
	}
	return &Decoder{Reading: reading, shape: shape}
}

// Decode appends a record, using a document as space. Unless it is sure of Spark's answer, it appends NULL.
func (d *Decoder) Decode(document *Document, text []byte, out *vector.Appender) (sure bool) {
	d.Document, d.malformed = document, false
	row, verdict, result := out.Len(), d.Parse(text), numeral.Invalid
	switch {
	case verdict == Blank:
		out.Null()
		return true
	case verdict == Odd || verdict == Broken && !d.final:
		result = numeral.Unsure
	case verdict != Scalar:
		result = d.record(out)
	}
	switch {
	case result == numeral.Unsure || d.Strict && (d.malformed || result == numeral.Invalid || verdict == Broken):
		out.Truncate(row)
		out.Null()
		return false
	case result == numeral.Invalid || verdict == Broken:
		out.Truncate(row)
		if d.malformed = true; d.shape.Kind != vector.Struct {
			out.Null()
			return true
		}
	case d.shape.Kind != vector.Struct:
		return true
	}
	if d.malformed && d.Corrupt >= 0 {
		out.Child(d.Corrupt).Text(text)
	}
	endStruct(&d.shape, out)
	return true
}

// record leaves a struct open.
func (d *Decoder) record(out *vector.Appender) numeral.Verdict {
	s := &d.shape
	switch isObject := d.Kind(Root) == Object; {
	case isObject && s.Kind == vector.Struct:
		return d.fields(Root, s, d.Corrupt, out)
	case isObject && s.Meaning != vector.Map && s.members[0].Kind == vector.Struct:
		// One object serves for an array of them.
		result := d.convert(Root, &s.members[0], out.Child(0))
		out.End()
		return result
	}
	return d.convert(Root, s, out)
}

// convert appends a value, or nothing if it is Invalid for the type.
func (d *Decoder) convert(v Value, s *shape, out *vector.Appender) numeral.Verdict {
	switch kind := d.Kind(v); {
	case kind == Null:
		out.Null()
	case !s.IsNested():
		return d.leaf(v, s.Type, out)
	case kind == Object && s.Kind == vector.Struct:
		result := d.fields(v, s, -1, out)
		endStruct(s, out)
		return result
	// Spark loses its place in the text after an element or a map's value that does not fit.
	case kind == Object && s.Meaning == vector.Map:
		entries := out.Child(0)
		for name, value := range d.Members(v) {
			if entries.Child(0).Text(name); d.convert(value, &s.members[1], entries.Child(1)) != numeral.Valid {
				return numeral.Unsure
			}
			entries.End()
		}
		out.End()
	case kind == Array && s.Kind == vector.Array && s.Meaning != vector.Map:
		for element := range d.Elements(v) {
			if d.convert(element, &s.members[0], out.Child(0)) != numeral.Valid {
				return numeral.Unsure
			}
		}
		out.End()
	default:
		return numeral.Invalid
	}
	return numeral.Valid
}

// fields appends to the fields that an object has, except one. A value that does not fit costs only its own field.
func (d *Decoder) fields(object Value, s *shape, except int, out *vector.Appender) numeral.Verdict {
	guess := 0
	for name, value := range d.Members(object) {
		i := s.field(name, guess)
		if i < 0 || i == except {
			continue
		}
		if guess = i + 1; out.Child(i).Len() > out.Len() {
			return numeral.Unsure
		}
		switch d.convert(value, &s.members[i], out.Child(i)) {
		case numeral.Unsure:
			return numeral.Unsure
		case numeral.Invalid:
			d.malformed = true
		}
	}
	return numeral.Valid
}

func endStruct(s *shape, out *vector.Appender) {
	for i := range s.members {
		if out.Child(i).Len() == out.Len() {
			out.Child(i).Null()
		}
	}
	out.End()
}
