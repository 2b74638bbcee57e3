// Package orc reads ORC files into batches, with the values that Spark's vectorized reader gives.
// It describes splits and requests as package parquet does, so that one scan serves both formats.
package orc

// Options are what a request needs for ORC, besides its columns, defaults, pruning, batch size and case sensitivity.
type Options struct {
	// Places has each requested column's place in the table, which has TableColumns. A file that has
	// no real names is matched by them, and with ByPlace any file is. A place of -1 cannot be used.
	Places       []int
	TableColumns int
	ByPlace      bool
	// Timestamps are all those in the table that are not inside an array or a map.
	Timestamps []Timestamp
	Calendar   *Calendar
}

// Timestamp is where a table has one. Spark refuses a file that has the other kind in that place, whatever its name.
type Timestamp struct {
	// Path has a place in the table, then in each struct on the way.
	Path    []int
	HasZone bool
}
