package json

import "bellows.dev/bellows/engine/vector"

// shape is a type with the names of its structs' fields.
type shape struct {
	vector.Type
	name string
	// members has a struct's fields, an array's element, or a map's key and value.
	members []shape
}

// newShape takes the names of all fields, each before those within it. It returns the names that are left, and
// false if there were too few.
func newShape(t vector.Type, names []string) (s shape, rest []string, ok bool) {
	s, members := shape{Type: t}, t.Members()
	if t.Meaning == vector.Map {
		members = t.Element().Members()
	}
	for _, member := range members {
		var name string
		if t.Kind == vector.Struct {
			if len(names) == 0 {
				return s, nil, false
			}
			name, names = names[0], names[1:]
		}
		var inner shape
		if inner, names, ok = newShape(member, names); !ok {
			return s, nil, false
		}
		inner.name = name
		s.members = append(s.members, inner)
	}
	return s, names, true
}

// field returns the index of a struct's field, or -1. It looks from a guess on, as records tend to have one order.
func (s *shape) field(name []byte, guess int) int {
	for range s.members {
		if guess >= len(s.members) {
			guess = 0
		}
		if s.members[guess].name == string(name) {
			return guess
		}
		guess++
	}
	return -1
}
