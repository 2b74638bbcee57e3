package dev.bellows.spark.fragment

import java.nio.ByteBuffer

import scala.util.control.NonFatal

import dev.bellows.proto.Evaluated
import dev.bellows.spark.arrow.{BatchReader, ColumnAppender, Layout, MessageAssembler}
import dev.bellows.spark.translate.SparkCall
import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection

/** Runs Spark's own version of one call for the engine, in one partition. */
private final class Evaluator(val call: SparkCall, partition: Int, task: TaskContext, metrics: MetricUpdates) {

  // Generated code, as in a query: some interpreted expressions word their errors differently.
  private val projection = UnsafeProjection.create(Seq(call.expression))
  projection.initialize(partition)

  /** Spark's expressions do not all take the nested values of a batch. */
  private lazy val toRow: InternalRow => InternalRow =
    if (call.operands.exists(Layout.of(_).members.nonEmpty)) UnsafeProjection.create(call.operands.toArray) else identity

  private lazy val results = new ColumnAppender(call.expression.dataType)
  private val assembler = new MessageAssembler
  private var firstError: Option[Throwable] = None

  /** An error is only noted, since Spark may not have come to its row. The next call overwrites the values. */
  def evaluate(operands: ByteBuffer): (Evaluated.Builder, ByteBuffer) = {
    val (batch, reply) = (BatchReader.read(operands, call.operands), Evaluated.newBuilder)
    firstError = None
    metrics.addCallbackRows(batch.numRows)
    for (row <- 0 until batch.numRows) {
      val result =
        try projection(toRow(batch.getRow(row)))
        catch {
          case NonFatal(error) if !task.isInterrupted() =>
            firstError = firstError.orElse(Some(error))
            reply.addFailed(row)
            null
        }
      if (result == null) results.appendNull() else results.append(result, 0)
    }
    (reply, assembler.assemble(batch.numRows, IndexedSeq(results.finish())))
  }

  /** The error of a row that the engine says has failed. A function may not fail a second time. */
  def errorOn(operands: InternalRow): Option[Throwable] =
    try {
      if (call.expression.deterministic) projection(operands)
      firstError
    } catch { case NonFatal(error) => Some(error) }
}
