package orc

import (
	"flag"
	"os"
	"testing"

	"bellows.dev/bellows/engine/vector"
)

var benchmarkFile = flag.String("file", "", "an ORC file, written in UTC, for BenchmarkColumns")

// BenchmarkColumns reads each column of a file by itself.
func BenchmarkColumns(b *testing.B) {
	if *benchmarkFile == "" {
		b.Skip("name a file with -file")
	}
	data := must(os.ReadFile(*benchmarkFile))
	request := must(requestFor(data))
	for _, column := range request.Columns {
		b.Run(column.Name, func(b *testing.B) {
			b.ReportAllocs()
			request.Columns = []vector.Field{column}
			rows := 0
			for b.Loop() {
				must(scan(b, data, request, func(batch *vector.Batch) bool {
					rows += batch.Len
					return true
				}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(rows), "ns/row")
		})
	}
}
