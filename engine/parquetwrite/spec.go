// Package parquetwrite encodes batches as Parquet files, in the layout that Spark writes. It does no I/O: the bytes
// are the operator's output.
package parquetwrite

import (
	"bellows.dev/bellows/engine/operator"
	"bellows.dev/bellows/engine/vector"
)

// The counters that a write adds to those of every node.
const (
	RowsWritten      = "rowsWritten"
	RowGroupsWritten = "rowGroupsWritten"
)

// Timestamps is how timestamps with a zone are stored.
type Timestamps int

// These have the numbers that they have in the plan.
const (
	Int96 Timestamps = iota
	Micros
	Millis
)

// Rebase names the call of Spark's that values below From go through. The zero value leaves all values alone.
type Rebase struct {
	Call int
	From int64
}

// Spec describes a task's files.
type Spec struct {
	// Columns says where the input has each of the Fields.
	Columns []int
	Fields  []vector.Field
	// Keys are columns of the input. A file ends where their bits change.
	Keys     []int
	KeyTypes []vector.Type
	// Metadata goes into each footer.
	Metadata map[string]string

	// Codec is Parquet's name for one, such as SNAPPY.
	Codec         string
	ZstdLevel     int
	PageChecksums bool

	// FileRows and RowGroupRows are no limit when 0.
	FileRows, RowGroupRows int
	RowGroupBytes          int
	PageRows, PageBytes    int
	// DictionaryBytes is 0 for no dictionaries.
	DictionaryBytes int

	Timestamps                  Timestamps
	FieldIDs                    bool
	DateRebase, TimestampRebase Rebase

	Metrics operator.Metrics
}
