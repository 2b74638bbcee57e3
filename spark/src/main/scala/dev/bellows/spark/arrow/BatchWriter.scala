package dev.bellows.spark.arrow

import java.nio.ByteBuffer

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.DataType

/** Packs Spark's rows into Arrow messages of at most `maxRows` rows. Columns beyond `types` are left out. */
final class BatchWriter(types: Seq[DataType], maxRows: Int) {
  private val page = new RowPage(types, maxRows)
  private val columns = types.toIndexedSeq.zipWithIndex.map { case (dataType, i) =>
    new ColumnWriter(page, dataType, i)
  }
  private val assembler = new MessageAssembler

  /** Takes a batch from `rows`, unless they have ended. The next call overwrites the message. */
  def write(rows: Iterator[InternalRow]): Option[ByteBuffer] = {
    page.fill(rows)
    Option.when(page.rows > 0)(assembler.assemble(page.rows, columns.map(_.write())))
  }

  /** Each message is valid until the next is asked for. */
  def writeAll(rows: Iterator[InternalRow]): Iterator[ByteBuffer] =
    Iterator.unfold(())(_ => write(rows).map((_, ())))
}
