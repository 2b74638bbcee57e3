package dev.bellows.spark.shuffle

import scala.jdk.CollectionConverters._

import com.google.protobuf.ByteString
import dev.bellows.proto.ShuffleWrite
import dev.bellows.proto.ShuffleWrite.{Key, Method}
import dev.bellows.spark.translate.{Keys, Translator}
import org.apache.spark.RangePartitioner
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning

/** Which partition each row goes to. The engine and Spark must agree, since either may run a retry of a task. */
sealed abstract class Placement(method: Method, val partitions: Int) extends Serializable {
  def translate(translator: Translator): ShuffleWrite.Builder =
    ShuffleWrite.newBuilder.setMethod(method).setPartitions(partitions)

  def inSpark(): InternalRow => Int
}

object Placement {
  object Single extends Placement(Method.METHOD_SINGLE, 1) {
    override def inSpark(): InternalRow => Int = _ => 0
  }

  /** Each row has its partition as an extra, last column. */
  final class Given(count: Int) extends Placement(Method.METHOD_GIVEN, count) {
    override def inSpark(): InternalRow => Int = row => row.getInt(row.numFields - 1)
  }

  final class Hash(hash: HashPartitioning, input: Seq[Attribute])
      extends Placement(Method.METHOD_HASH, hash.numPartitions) {
    override def translate(translator: Translator): ShuffleWrite.Builder = {
      val keys = translator.keys(hash.expressions, input).asScala.map(Key.newBuilder.setValue(_).build())
      super.translate(translator).addAllKeys(keys.asJava)
    }

    override def inSpark(): InternalRow => Int = {
      val partition = UnsafeProjection.create(Seq(hash.partitionIdExpression), input)
      partition(_).getInt(0)
    }
  }

  final class Range private[Placement] (
      order: Seq[SortOrder],
      input: Seq[Attribute],
      ranges: RangePartitioner[InternalRow, Null]
  ) extends Placement(Method.METHOD_RANGE, ranges.numPartitions) {

    override def translate(translator: Translator): ShuffleWrite.Builder = {
      val keys = order.map { key =>
        Key.newBuilder
          .setValue(translator.expression(Keys.of(key.child), input))
          .setDescending(key.direction == Descending)
          .setNullsFirst(key.nullOrdering == NullsFirst)
          .build()
      }
      val compared = order.zipWithIndex.map { case (key, i) => Keys.of(BoundReference(i, key.dataType, key.nullable)) }
      val rows = bounds.iterator.map(new InterpretedProjection(compared))
      val frames = new FrameWriter(compared.map(_.dataType)).write(rows).map(ByteString.copyFrom)
      super.translate(translator).addAllKeys(keys.asJava).setBounds(ByteString.copyFrom(frames.toSeq.asJava))
    }

    override def inSpark(): InternalRow => Int = {
      val keys = UnsafeProjection.create(order.map(_.child), input)
      row => ranges.getPartition(keys(row))
    }

    /** Spark has no accessor for them. */
    private def bounds: Array[InternalRow] = {
      val field = classOf[RangePartitioner[_, _]].getDeclaredField("rangeBounds")
      field.setAccessible(true)
      field.get(ranges).asInstanceOf[Array[InternalRow]]
    }
  }

  /** Runs a job in which Spark samples the rows and chooses the bounds. */
  def sampled(
      rows: RDD[InternalRow],
      input: Seq[Attribute],
      order: Seq[SortOrder],
      count: Int,
      samples: Int
  ): Placement = {
    val keys = rows.mapPartitions { partition =>
      val project = UnsafeProjection.create(order.map(_.child), input)
      partition.map(row => (project(row).copy(): InternalRow, null))
    }
    implicit val ordering: Ordering[InternalRow] = new LazilyGeneratedOrdering(order.zipWithIndex.map { case (key, i) =>
      key.copy(child = BoundReference(i, key.dataType, key.nullable))
    })
    new Range(order, input, new RangePartitioner(count, keys, ascending = true, samples))
  }
}
