package dev.bellows.spark.fragment

import java.nio.ByteBuffer

import scala.jdk.CollectionConverters._

import dev.bellows.proto.Message
import dev.bellows.spark.arrow.{BatchReader, BatchWriter}
import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

/** What a fragment's output becomes. An element is valid until the next is asked for. */
trait Sink[T] extends Serializable {
  def fromEngine(message: Message, payload: ByteBuffer): Iterator[T]

  /** The same from Spark's own operators, in a task that has no working engine. */
  def fromSpark(rows: Iterator[InternalRow], task: TaskContext, batchRows: Int): Iterator[T]

  def watcher(): Watcher[T]
}

/** Shows a fragment's output to a verification, and leaves it as it is. */
trait Watcher[T] {
  def rowsOf(output: T): Iterator[InternalRow]

  /** What was wrong with the output, besides its rows. */
  def fault: Option[String] = None
}

final case class BatchSink(types: Seq[DataType]) extends Sink[ColumnarBatch] {
  override def fromEngine(message: Message, payload: ByteBuffer): Iterator[ColumnarBatch] =
    Iterator.single(BatchReader.read(payload, types))

  override def fromSpark(rows: Iterator[InternalRow], task: TaskContext, batchRows: Int): Iterator[ColumnarBatch] =
    new BatchWriter(types, batchRows).writeAll(rows).map(BatchReader.read(_, types))

  override def watcher(): Watcher[ColumnarBatch] = _.rowIterator.asScala
}
