package function

import (
	"bytes"
	"unicode/utf8"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// mostSplitEntries bounds the search for a repeated key. Spark builds larger maps.
const mostSplitEntries = 512

func init() {
	const text = vector.String
	// The pieces between the matches of a pattern, at most a number of them if that is positive.
	definitions["split"] = freshKernel(func() kernel {
		var patterns regexCache
		return listStrings(func(to *stringList, in *operands) {
			if patterns.compile(in, 1) != nil {
				patterns.split(in, in.javaText(0), in.number(2), to.add)
			}
			if len(in.text(1)) == 0 && !utf8.Valid(in.text(0)) {
				in.ask()
			}
		})
	}, vector.Array, text, text, vector.Int32)
	// A map from a string, a pattern between entries and one after a key. Spark has the policy for a repeated key.
	definitions["str_to_map"] = freshKernel(func() kernel { return new(mapSplitter).apply }, vector.Array, text, text, text)
}

// split cuts valid text by the pattern that was compiled last. An empty one cuts between characters.
func (r *regexCache) split(in *operands, text []byte, limit int64, piece func([]byte)) {
	if len(r.pattern) == 0 {
		for ; limit != 1 && len(text) > 0 && characterLength(text[0]) < len(text); limit-- {
			piece(text[:characterLength(text[0])])
			text = text[characterLength(text[0]):]
		}
		piece(text)
		return
	}
	from := 0
	for r.matcher.Reset(text); limit != 1 && r.next(in); {
		// An empty match at the start makes no piece.
		if start, end := r.matcher.Span(); end > 0 {
			piece(text[from:start])
			from, limit = end, limit-1
		}
	}
	piece(text[from:])
}

type mapSplitter struct {
	operands           operands
	entryEnds, keyEnds regexCache
	keys, values       stringList
	// valueless lists the entries that have only a key.
	valueless memory.Buffer[int32]
}

func (m *mapSplitter) apply(c *call) *vector.Vector {
	entry := c.Type.Element()
	members := entry.Members()
	m.keys.start(c.account, members[0])
	m.values.start(c.account, members[1])
	m.valueless.Resize(c.account, 0)
	entries, values := c.out.Child(0), c.out.Child(1)
	out := c.out.ResetNested(c.Type, c.rows, entries.Vector())
	fillStringLists(c, &m.keys, &m.operands, m.addRow)

	*values.Vector() = *m.values.finish()
	for _, at := range m.valueless.Slice() {
		values.Validity().Unset(int(at))
	}
	entries.ResetNested(entry, m.keys.vector.Len, m.keys.finish(), values.Vector())
	return out
}

func (m *mapSplitter) addRow(keys *stringList, in *operands) {
	if m.entryEnds.compile(in, 1) == nil || m.keyEnds.compile(in, 2) == nil || !utf8.Valid(in.text(0)) {
		in.ask()
		return
	}
	first := keys.vector.Len
	m.entryEnds.split(in, in.text(0), -1, func(entry []byte) {
		at := keys.vector.Len
		m.keyEnds.split(in, entry, 2, func(piece []byte) {
			if keys.vector.Len == at {
				keys.add(piece)
			} else {
				m.values.add(piece)
			}
		})
		if m.values.vector.Len == at {
			m.values.add(nil)
			count := len(m.valueless.Slice())
			m.valueless.Extend(keys.account, count+1)[count] = int32(at)
		}
		for earlier := first; earlier < at && in.outcome == rowComputed; earlier++ {
			if at-first >= mostSplitEntries || bytes.Equal(keys.vector.StringAt(earlier), keys.vector.StringAt(at)) {
				in.ask()
			}
		}
	})
}
