package parquet

import (
	"flag"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
)

var lineitem = flag.String("lineitem", "", "a Parquet file of TPC-H's lineitem, for BenchmarkScan")

// BenchmarkScan reads the columns of TPC-H q1 and q6, and reports CPU time, which other load disturbs less.
func BenchmarkScan(b *testing.B) {
	if *lineitem == "" {
		b.Skip("name a file with -lineitem")
	}
	file := must(OpenLocal(*lineitem))
	defer file.Close()
	size := must(os.Stat(*lineitem)).Size()
	money := vector.Type{Kind: vector.Decimal, Precision: 15, Scale: 2}
	q1 := []Column{
		{Name: "l_shipdate", Type: parquettest.Dates.Type}, {Name: "l_quantity", Type: money}, {Name: "l_extendedprice", Type: money}, {Name: "l_discount", Type: money},
		{Name: "l_tax", Type: money}, {Name: "l_returnflag", Type: parquettest.Texts.Type}, {Name: "l_linestatus", Type: parquettest.Texts.Type},
	}
	for _, query := range []struct {
		name    string
		columns []Column
	}{{"q1", q1}, {"q6", q1[:4]}, {"comment", []Column{{Name: "l_comment", Type: parquettest.Texts.Type}}}, {"count", nil}} {
		b.Run(query.name, func(b *testing.B) {
			b.ReportAllocs()
			account := testPool.NewAccount()
			defer account.Close()
			start := cpuNanoseconds()
			for b.Loop() {
				reader := must(Open(account, Split{File: file, Size: size, Length: size}, Request{Columns: query.columns, BatchRows: 4096}))
				for must(reader.Next()) != nil {
				}
				reader.Close()
			}
			b.ReportMetric(float64(cpuNanoseconds()-start)/1e6/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(account.Peak())/(1<<20), "peak-MiB")
		})
	}
}

func cpuNanoseconds() int64 {
	var now unix.Timespec
	check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now))
	return now.Nano()
}
