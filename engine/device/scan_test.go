package device

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"

	"bellows.dev/bellows/engine/device/table"
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/parquet"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/internal/toolcache"
)

func splitOf(data []byte, partitionValues ...vector.Value) operator.Split {
	return operator.Split{
		Name: "file", Remote: bytes.NewReader(data), Size: int64(len(data)), Length: int64(len(data)), PartitionValues: partitionValues,
		ReadInSpark: func(reason string) operator.Operator {
			return operator.Failing(fmt.Errorf("left to Spark: %s", reason))
		},
	}
}

func scanOf(columns []parquettest.Column, splits []operator.Split, operations ...Operation) staged {
	return func(task *operator.Task) Stage {
		source, request := Source{Metrics: operator.Metrics{}}, parquet.Request{BatchRows: task.BatchRows}
		for _, c := range columns {
			source.Types, request.Columns = append(source.Types, c.Type), append(request.Columns, parquet.Column{Name: c.Name, Type: c.Type})
		}
		for _, value := range splits[0].PartitionValues {
			source.Types = append(source.Types, value.Type)
		}
		source.Scan = operator.NewScan(task, request, splits, source.Metrics)
		return Stage{source, stepsOf(operations...)}
	}
}

func TestScansAgreeWithTheCPU(t *testing.T) {
	r := newRig(t)
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 0))
		first, columns := parquettest.RandomFile(random, 1+random.IntN(700))
		second, _ := parquettest.RandomFile(random, 1+random.IntN(50))
		splits := []operator.Split{splitOf(first, anyRow(random, mixedTypes)...), splitOf(second, anyRow(random, mixedTypes)...)}
		absent := parquettest.Texts
		absent.Name = "absent"
		stage := scanOf(append(columns, absent), splits)
		r.maxUnitBytes = oneOf[float64](random, 1<<30, 50<<10)
		if got, want := r.checkStage(t, stage).metrics, runOnCPU(stage).metrics; got[operator.RowGroupsRead] != want[operator.RowGroupsRead] || got[operator.BytesRead] == 0 {
			t.Errorf("got %v, and the CPU %v", got, want)
		}
	}
}

func TestPagesAreUploadedCompressed(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 1)), parquettest.Texts
	for row := range 3000 {
		// There are long literals, long copies that overlap themselves, and short copies of copies.
		noise := make([]byte, oneOf(random, 0, 0, 0, 0, 3, 300))
		for i := range noise {
			noise[i] = byte(random.Uint32())
		}
		c = c.With(vector.Value{Text: fmt.Sprint(row/7, string(noise), strings.Repeat(oneOf(random, "a", "abc"), oneOf(random, 0, 0, 2, 100)))})
	}
	for codec, onDevice := range map[compress.Compression]bool{compress.Codecs.Snappy: true, compress.Codecs.Lz4Raw: true, compress.Codecs.Zstd: false} {
		r, profile := newRig(t), &strings.Builder{}
		data := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{format.WithCompression(codec), format.WithDictionaryDefault(false)}}, c)
		stage := scanOf([]parquettest.Column{c}, []operator.Split{splitOf(data)})
		moved := r.checkStage(t, stage).metrics
		up, down, want := moved[operator.GPUBytesUp], moved[operator.GPUBytesDown], int64(len(data))
		if !onDevice {
			want = down
		}
		if max(up-want, want-up) > want/100 || down < int64(len(data))*3/2 {
			t.Errorf("%s: of a file of %d bytes, %d went up and %d came down", codec, len(data), up, down)
		}
		r.config.Profile = &table.Profile{}
		r.checkStage(t, stage)
		if err := r.ReportProfile(profile, r.address); err != nil || strings.Contains(profile.String(), "decompress_pages") != onDevice || !strings.Contains(profile.String(), "decode_pages") {
			t.Errorf("%s: got %v and\n%s", codec, err, profile)
		}
	}
}

func TestScanOfNoColumns(t *testing.T) {
	data, _ := parquettest.RandomFile(rand.New(rand.NewPCG(1, 0)), 500)
	count := Aggregate{expr.Aggregation{Functions: []*expr.Aggregate{aggregateOf("count", expr.Legacy, constant(integer, 1))}}}
	if got := newRig(t).checkStage(t, scanOf(nil, []operator.Split{splitOf(data), splitOf(data)}, count)); got.rows[0][0].Int != 1000 {
		t.Errorf("got %v", got.rows)
	}
}

func countingFile(rows int, properties ...format.WriterProperty) ([]byte, []parquettest.Column) {
	c := parquettest.Longs
	for row := range rows {
		c = c.With(vector.Value{Int: int64(row)})
	}
	return parquettest.Write(parquettest.Layout{Properties: append(properties, format.WithDictionaryDefault(false))}, c), []parquettest.Column{c}
}

func TestSplitsThatSparkReadsKeepTheirPlace(t *testing.T) {
	r, b := newRig(t), newBatcher(t)
	data, columns := countingFile(100)
	delta, _ := countingFile(100, format.WithEncoding(format.Encodings.DeltaBinaryPacked))
	streams, _ := countingFile(100, format.WithEncoding(format.Encodings.ByteStreamSplit))
	bySpark := splitOf(streams)
	bySpark.ReadInSpark = func(string) operator.Operator {
		return &source{batches: []*vector.Batch{b.batch([]vector.Value{number(bigint, -1)}), b.batch([]vector.Value{number(bigint, -2)})}}
	}
	got := r.checkStage(t, scanOf(columns, []operator.Split{bySpark, splitOf(data), splitOf(data), bySpark, splitOf(delta)}))
	if len(got.rows) != 304 || got.metrics[operator.SplitsInSpark] != 2 {
		t.Errorf("got %d rows and %v", len(got.rows), got.metrics)
	}
}

func TestCPUTakesOverInTheMiddleOfARowGroup(t *testing.T) {
	r := newRig(t)
	r.maxUnitBytes = 16 << 10
	data, columns := countingFile(5000, format.WithDataPageSize(3000), format.WithBatchSize(100))
	x := expr.Column(0, bigint)
	stage := scanOf(columns, []operator.Split{splitOf(data)}, Project{x, ansi("remainder", bigint, x, ansi("subtract", bigint, x, constant(bigint, 3500)))})
	got, want := r.runOnGPU(stage), runOnCPU(stage)
	if agrees(t, got, want); got.err == nil || got.units < 2 || len(got.rows) != 3500 || got.rows[3499].String() != want.rows[3499].String() || got.metrics[operator.RowGroupsRead] != 1 {
		t.Errorf("got %d rows from %d units, then %v: %v", len(got.rows), got.units, got.err, got.metrics)
	}
}

// A damaged page must not make a kernel touch what is not its own, nor give rows where the CPU gives an error.
func TestDamagedPagesGiveWhatTheCPUGives(t *testing.T) {
	r, noticed := newRig(t), 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		codec := []compress.Compression{compress.Codecs.Uncompressed, compress.Codecs.Snappy, compress.Codecs.Lz4Raw}[seed%3]
		var columns []parquettest.Column
		for _, i := range random.Perm(len(parquettest.EveryColumn()))[:3] {
			columns = append(columns, parquettest.EveryColumn()[i].WithRandom(random, 60))
		}
		clean := parquettest.Write(parquettest.Layout{Properties: []format.WriterProperty{
			format.WithCompression(codec), format.WithStats(false), format.WithDictionaryDefault(seed%2 == 0),
			format.WithDataPageVersion(oneOf(random, format.DataPageV1, format.DataPageV2)),
		}}, columns...)
		footerStart := len(clean) - 8 - int(binary.LittleEndian.Uint32(clean[len(clean)-8:]))
		for range *damagedFiles {
			data := slices.Clone(clean)
			at := 4 + random.IntN(footerStart-4)
			copy(data[at:footerStart], oneOf(random, []byte{data[at] ^ 1<<random.IntN(8)}, []byte{byte(random.Uint32())}, []byte{0}, []byte{0xfe, 0xff, 0xff, 0xff, 0x07}))
			stage := scanOf(columns, []operator.Split{splitOf(data)})
			got := r.runOnGPU(stage)
			t.Run(fmt.Sprint(seed, "/", at), func(t *testing.T) { agrees(t, got, runOnCPU(stage)) })
			noticed += int(got.metrics[operator.GPUFallbacks])
		}
	}
	if log := r.log.String(); noticed < *damagedFiles || strings.Contains(log, "CUDA_ERROR") || strings.Contains(log, "goroutine") || !strings.Contains(log, table.ErrPage.Error()) {
		t.Errorf("%d files were left to the CPU:\n%s", noticed, log)
	}
}

var damagedFiles = flag.Int("damaged-files", 40, "how many ways each file is damaged in")

func TestPublicFilesAgreeWithTheCPU(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(toolcache.PublicData(t, "parquet-testing"), "*.parquet"))
	r, compared := newRig(t), map[string]bool{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		columns := flatColumns(data)
		stage := scanOf(columns, []operator.Split{splitOf(data)})
		if want := runOnCPU(stage); strings.HasPrefix(filepath.Base(path), "delta_") {
			// The CPU decodes these, so there may be no kernel to launch.
			agrees(t, r.runOnGPU(stage), want)
		} else if want.err == nil && len(want.rows) > 0 && len(columns) > 0 {
			t.Run(filepath.Base(path), func(t *testing.T) { r.checkStage(t, stage) })
			compared[filepath.Base(path)] = true
		}
	}
	if len(compared) < 20 || !compared["hadoop_lz4_compressed_larger.parquet"] {
		t.Errorf("only these were compared: %v", compared)
	}
}

func flatColumns(data []byte) (columns []parquettest.Column) {
	// arrow-go panics on an unknown annotation.
	defer func() { _ = recover() }()
	reader, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	for _, stored := range reader.MetaData().Schema.Columns() {
		if t := parquettest.TypeOf(stored); t.Kind != 0 {
			columns = append(columns, parquettest.Column{Name: stored.Name(), Type: t})
		}
	}
	return columns
}
