package plan

import (
	"encoding/binary"
	"fmt"
	"slices"

	"bellows.dev/bellows/engine/decimal"
	"bellows.dev/bellows/engine/vector"
	pb "bellows.dev/bellows/proto"
)

func typeOf(t *pb.Type) (vector.Type, error) {
	kind, meaning := vector.Kind(t.GetKind()), vector.Meaning(t.GetMeaning())
	members, err := each(t.GetMembers(), typeOf)
	switch {
	case err != nil:
		return vector.Type{}, err
	case t.GetKind() < pb.Kind_KIND_BOOL || t.Kind > pb.Kind_KIND_STRUCT || meaning != vector.Plain && meaning.Kind() != kind:
		return vector.Type{}, fmt.Errorf("the type %v is unknown", t)
	case kind == vector.Array && len(members) != 1 || kind < vector.Array && len(members) > 0 ||
		meaning == vector.Map && (members[0].Kind != vector.Struct || len(members[0].Members()) != 2):
		return vector.Type{}, fmt.Errorf("the type %v cannot have the members %v", t.Kind, members)
	case kind != vector.Decimal:
		return vector.Type{Kind: kind, Meaning: meaning}.WithMembers(members...), nil
	case t.Precision < 1 || t.Precision > decimal.MaxPrecision || t.Scale < 0 || t.Scale > t.Precision:
		return vector.Type{}, fmt.Errorf("decimal(%d,%d) is out of range", t.Precision, t.Scale)
	}
	return vector.Type{Kind: vector.Decimal, Precision: int(t.Precision), Scale: int(t.Scale)}, nil
}

func fieldOf(field *pb.Field) (vector.Field, error) {
	t, err := typeOf(field.GetType())
	if err != nil {
		return vector.Field{}, err
	}
	fields, err := each(field.Fields, fieldOf)
	if err == nil && !slices.EqualFunc(fields, t.Members(), func(field vector.Field, member vector.Type) bool { return field.Type == member }) {
		err = fmt.Errorf("the fields of %s are not those of %v", field.Name, t)
	}
	return vector.Field{Name: field.Name, Type: t, Nullable: field.Nullable, ID: field.Id, Fields: fields}, err
}

func valueOf(v *pb.Value) (vector.Value, error) {
	t, err := typeOf(v.GetType())
	if err != nil || !t.IsNested() || v.GetValue() == nil {
		return vector.Value{
			Type: t, Null: v.GetValue() == nil, Int: v.GetInteger(), Float: v.GetReal(),
			Decimal: decimal.FromBigEndian(v.GetDecimal()), Text: string(v.GetText()),
		}, err
	}
	items, err := each(v.GetItems().GetValues(), valueOf)
	members := t.Members()
	if t.Kind == vector.Array {
		members = slices.Repeat(members, len(items))
	}
	if err == nil && !slices.EqualFunc(items, members, func(item vector.Value, member vector.Type) bool { return item.Type == member }) {
		err = fmt.Errorf("a value's items are not those of %v", t)
	}
	return vector.NestedValue(t, items), err
}

func encodeType(t vector.Type) *pb.Type {
	encoded := &pb.Type{Kind: pb.Kind(t.Kind), Meaning: pb.Meaning(t.Meaning), Precision: int32(t.Precision), Scale: int32(t.Scale)}
	for _, member := range t.Members() {
		encoded.Members = append(encoded.Members, encodeType(member))
	}
	return encoded
}

// EncodeValue returns a value as the protocol carries it.
func EncodeValue(v vector.Value) *pb.Value {
	encoded := &pb.Value{Type: encodeType(v.Type)}
	switch {
	case v.Null:
	case v.Type.IsNested():
		items := &pb.Value_Items{}
		for _, item := range v.Items() {
			items.Values = append(items.Values, EncodeValue(item))
		}
		encoded.Value = &pb.Value_Items_{Items: items}
	case v.Type.Kind == vector.Float64:
		encoded.Value = &pb.Value_Real{Real: v.Float}
	case v.Type.Kind == vector.String:
		encoded.Value = &pb.Value_Text{Text: []byte(v.Text)}
	case v.Type.Kind == vector.Decimal:
		high := binary.BigEndian.AppendUint64(nil, uint64(v.Decimal.Hi))
		encoded.Value = &pb.Value_Decimal{Decimal: binary.BigEndian.AppendUint64(high, v.Decimal.Lo)}
	default:
		encoded.Value = &pb.Value_Integer{Integer: v.Int}
	}
	return encoded
}
