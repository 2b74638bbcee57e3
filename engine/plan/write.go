package plan

import (
	"errors"
	"slices"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/parquetwrite"
	"bellows.dev/bellows/engine/vector"
	pb "bellows.dev/bellows/proto"
)

func (b *builder) write(_ int32, write *pb.Write, metrics operator.Metrics) (*pipeline, error) {
	spec := write.GetSpec()
	p, values, err := b.above(write.GetInput(), slices.Concat(spec.GetColumns(), spec.GetKeys()))
	if err != nil {
		return nil, err
	}
	fields, err := each(spec.GetFields(), fieldOf)
	if err != nil {
		return nil, err
	}
	stored := len(spec.GetColumns())
	if stored == 0 || !slices.EqualFunc(fields, values[:stored], func(f vector.Field, e *expr.Expr) bool { return f.Type == e.Type }) {
		return nil, errors.New("a write needs columns, and a field for each")
	}
	indexes := p.withKeys(values)
	input, err := b.session.Run(p.Stage)
	if err != nil {
		return nil, err
	}
	writer, err := parquetwrite.New(b.task, input, parquetwrite.Spec{
		Columns: indexes[:stored], Fields: fields, Keys: indexes[stored:], KeyTypes: expr.Types(values[stored:]),
		Metadata: spec.Metadata, Metrics: metrics,
		Codec: spec.Codec, ZstdLevel: int(spec.ZstdLevel), PageChecksums: spec.PageChecksums,
		FileRows: int(spec.FileRows), RowGroupRows: int(spec.RowGroupRows), RowGroupBytes: int(spec.RowGroupBytes),
		PageRows: int(spec.PageRows), PageBytes: int(spec.PageBytes), DictionaryBytes: int(spec.DictionaryBytes),
		Timestamps: parquetwrite.Timestamps(spec.Timestamps), FieldIDs: spec.FieldIds,
		DateRebase: rebaseOf(spec.DateRebase), TimestampRebase: rebaseOf(spec.TimestampRebase),
	})
	if err != nil {
		return nil, err
	}
	return b.source(writer, writer.Types(), metrics), nil
}

func rebaseOf(rebase *pb.WriteSpec_Rebase) parquetwrite.Rebase {
	return parquetwrite.Rebase{Call: int(rebase.GetCall()), From: rebase.GetFrom()}
}
