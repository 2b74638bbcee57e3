package dev.bellows.spark.shuffle

import java.nio.ByteBuffer

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import dev.bellows.proto.Message
import dev.bellows.spark.fragment.{Metrics, Sink, Watcher}
import org.apache.spark.TaskContext
import org.apache.spark.bellows.ShuffleFiles
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.DataType

/** The output of a ShuffleWrite node: frames with their partition, which never falls. */
final case class FrameSink(types: Seq[DataType], placement: Placement, metrics: Map[String, SQLMetric])
    extends Sink[(Int, ByteBuffer)] {

  override def fromEngine(message: Message, payload: ByteBuffer): Iterator[(Int, ByteBuffer)] = {
    val runs = message.getFrames
    var end = 0
    Iterator.tabulate(runs.getPartitionsCount) { i =>
      end += runs.getSizes(i)
      (runs.getPartitions(i), payload.slice(end - runs.getSizes(i), runs.getSizes(i)))
    }
  }

  override def fromSpark(
      rows: Iterator[InternalRow],
      task: TaskContext,
      batchRows: Int
  ): Iterator[(Int, ByteBuffer)] = {
    val (writer, partitionOf, toUnsafe) =
      (new FrameWriter(types), placement.inSpark(), UnsafeProjection.create(types.toArray))
    val frames =
      Iterator.unfold(())(_ => Option.when(rows.hasNext)((buffer(rows, partitionOf, toUnsafe), ()))).flatten.flatMap {
        case (partition, held) => writer.write(held.iterator).map((partition, _))
      }
    val sorted =
      if (placement.partitions == 1) frames else ShuffleFiles.sortByPartition(frames, placement.partitions, task)
    sorted.map { case (partition, frame) => (partition, ByteBuffer.wrap(frame)) }
  }

  override def watcher(): Watcher[(Int, ByteBuffer)] = new Watcher[(Int, ByteBuffer)] {
    private val (reader, partitionOf) = (new FrameReader(types), placement.inSpark())
    private var misplaced = 0L

    override def rowsOf(output: (Int, ByteBuffer)): Iterator[InternalRow] =
      reader
        .read(output._2)
        .flatMap(_.rowIterator.asScala)
        .tapEach(row => if (partitionOf(row) != output._1) misplaced += 1)

    override def fault: Option[String] =
      Option.when(misplaced > 0)(s"$misplaced rows go to another partition than in Spark")
  }

  private def buffer(
      rows: Iterator[InternalRow],
      partitionOf: InternalRow => Int,
      toUnsafe: UnsafeProjection
  ): Iterable[(Int, Iterable[UnsafeRow])] = {
    val held = mutable.Map.empty[Int, mutable.ArrayBuffer[UnsafeRow]]
    var count, bytes = 0L
    while (count < FrameSink.BufferRows && bytes < FrameSink.BufferBytes && rows.hasNext) {
      val row = rows.next()
      val copy = toUnsafe(row).copy()
      held.getOrElseUpdate(partitionOf(row), mutable.ArrayBuffer.empty) += copy
      count += 1
      bytes += copy.getSizeInBytes
    }
    metrics.get(Metrics.OutputRows).foreach(_.add(count))
    metrics.get(Metrics.DataSize).foreach(_.add(bytes))
    held
  }
}

object FrameSink {
  private val BufferRows = 64 << 10
  private val BufferBytes = 8 << 20
}
