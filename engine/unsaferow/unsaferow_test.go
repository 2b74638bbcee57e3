package unsaferow_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "bellows.dev/bellows/engine/enginetest"
	"bellows.dev/bellows/engine/unsaferow"
	"bellows.dev/bellows/engine/vector"
)

// hasNullEntry is true of the drawn values that no map of Spark's can be.
func hasNullEntry(v vector.Value) bool {
	return slices.ContainsFunc(v.Items(), func(item vector.Value) bool { return item.Null && v.Type.Meaning == vector.Map || hasNullEntry(item) })
}

// AggregateBufferSuite compares the bytes with Spark's.
func TestListsComeBack(t *testing.T) {
	Check(t, func(r *rapid.T) {
		account, list := NewTask(r, 1<<26).Memory, vector.ArrayOf(rapid.SampledFrom(AllTypes).Draw(r, "element"))
		want := Row{Values(list, false).Filter(func(v vector.Value) bool { return !hasNullEntry(v) }).Draw(r, "list")}
		writer, out := unsaferow.NewWriter(account), vector.NewAppender(account, list)
		writer.List(vector.NewStorage(account).FromValues(list, want), 0)
		if !unsaferow.NewReader(out).List(writer.Bytes()) {
			r.Fatalf("%x is malformed", writer.Bytes())
		}
		if got := (Row{out.Vector().Value(0)}); got.String() != want.String() {
			r.Fatalf("got %v", got)
		}
	})
}

// FuzzReader checks that any bytes are refused, or give one row of about their size.
func FuzzReader(f *testing.F) {
	account := NewTask(f, 1<<28).Memory
	binary, entry := vector.TypeMeaning(vector.Binary), vector.StructOf(Decimal(38, 0), Int64)
	dictionary := vector.MapOf(String, vector.ArrayOf(Int16))
	pair := vector.NestedValue(dictionary.Element(), Row{Of(String, "key"), vector.NestedValue(vector.ArrayOf(Int16), Row{Of(Int16, -1)})})
	formats := []struct {
		element vector.Value
		write   func(*unsaferow.Writer, *vector.Vector, int)
		read    func(*unsaferow.Reader, []byte) bool
	}{
		{vector.NestedValue(dictionary, Row{pair}), (*unsaferow.Writer).List, (*unsaferow.Reader).List},
		{Of(binary, "bytes"), (*unsaferow.Writer).ByteLists, (*unsaferow.Reader).ByteLists},
		{vector.NestedValue(entry, Row{Of(Decimal(38, 0), Ten(30)), Of(Int64, 2)}), (*unsaferow.Writer).Counts, (*unsaferow.Reader).Counts},
	}
	for _, format := range formats {
		list, writer := vector.ArrayOf(format.element.Type), unsaferow.NewWriter(account)
		format.write(writer, vector.NewStorage(account).FromValues(list, Row{vector.NestedValue(list, Row{format.element, format.element})}), 0)
		f.Add(writer.Bytes())
	}
	f.Fuzz(func(t *testing.T, bytes []byte) {
		for _, format := range formats {
			out := vector.NewAppender(account, vector.ArrayOf(format.element.Type))
			if format.read(unsaferow.NewReader(out), bytes) && (out.Len() != 1 || out.Vector().VariableBytes(0, 1) > 8*len(bytes)) {
				t.Errorf("%d bytes gave %v", len(bytes), out.Vector())
			}
			out.Free()
		}
	})
}
