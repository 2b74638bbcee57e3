package function

import (
	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/unsaferow"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// The array that an aggregate collects, to and from the bytes of Spark's buffer: that of collect_list, that
	// of collect_set of binaries, and that of percentile.
	definitions["serialize_list"] = stateWriter((*unsaferow.Writer).List)
	definitions["deserialize_list"] = stateReader((*unsaferow.Reader).List)
	definitions["serialize_byte_lists"] = stateWriter((*unsaferow.Writer).ByteLists)
	definitions["deserialize_byte_lists"] = stateReader((*unsaferow.Reader).ByteLists)
	definitions["serialize_counts"] = stateWriter((*unsaferow.Writer).Counts)
	definitions["deserialize_counts"] = stateReader((*unsaferow.Reader).Counts)
}

func stateWriter(write func(*unsaferow.Writer, *vector.Vector, int)) definition {
	return withLiterals(func(*expr.Expr) kernel {
		var writer *unsaferow.Writer
		return func(c *call) *vector.Vector {
			if writer == nil {
				writer = unsaferow.NewWriter(c.account)
			}
			writer.Reset()
			out := c.result()
			for row := range c.rows {
				write(writer, c.args[0], row)
				out.Offsets[row+1] = int32(len(writer.Bytes()))
			}
			out.Bytes = writer.Bytes()
			return out
		}
	}, vector.String, vector.Array)
}

func stateReader(read func(*unsaferow.Reader, []byte) bool) definition {
	return withLiterals(func(*expr.Expr) kernel {
		var arrays *vector.Appender
		var reader *unsaferow.Reader
		return func(c *call) *vector.Vector {
			if reader == nil {
				arrays = vector.NewAppender(c.account, c.Type)
				reader = unsaferow.NewReader(arrays)
			}
			arrays.Truncate(0)
			for row := range c.rows {
				if !c.args[0].IsValid(row) {
					arrays.Null()
				} else if !read(reader, c.args[0].StringAt(row)) {
					arrays.Truncate(row)
					arrays.Null()
					c.fail(row)
				}
			}
			return arrays.Vector()
		}
	}, vector.Array, vector.String)
}
