package function

import (
	"bytes"

	"bellows.dev/bellows/engine/vector"
)

func hasNullElement(elements *vector.Vector, start, end int) bool {
	for at := start; at < end && elements.Valid != nil; at++ {
		if !elements.Valid.Has(at) {
			return true
		}
	}
	return false
}

// elementFinder returns a search from start to end for the first element that equals a row's value, which is not NULL.
func elementFinder(elements, values *vector.Vector) func(start, end, row int) int {
	switch {
	case elements.Int32 != nil:
		return integerFinder(elements, elements.Int32, values.Int32)
	case elements.Int64 != nil && values.Int64 != nil:
		return integerFinder(elements, elements.Int64, values.Int64)
	case elements.Type.Kind == vector.String:
		return func(start, end, row int) int {
			for at, value := start, values.StringAt(row); at < end; at++ {
				if bytes.Equal(elements.StringAt(at), value) && elements.IsValid(at) {
					return at
				}
			}
			return noElement
		}
	}
	return func(start, end, row int) int {
		for at := start; at < end; at++ {
			if vector.Compare(elements, at, values, row) == 0 {
				return at
			}
		}
		return noElement
	}
}

func integerFinder[T int32 | int64](elements *vector.Vector, integers, values []T) func(start, end, row int) int {
	return func(start, end, row int) int {
		value := values[row]
		for i, integer := range integers[start:end] {
			if integer == value && elements.IsValid(start+i) {
				return start + i
			}
		}
		return noElement
	}
}
