package dev.bellows.spark.fragment

import java.nio.ByteBuffer

import scala.collection.mutable
import scala.util.control.NonFatal

import dev.bellows.proto.Evaluated
import dev.bellows.spark.arrow.{BatchReader, ColumnAppender, Layout, MessageAssembler}
import dev.bellows.spark.translate.SparkCall
import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow, UserDefinedExpression}
import org.apache.spark.sql.types.MapType

/** Runs Spark's own version of one call for the engine, in one partition. */
private final class Evaluator(val call: SparkCall, partition: Int, task: TaskContext, metrics: MetricUpdates) {
  private var projection = compile()

  private lazy val toUnsafe = UnsafeProjection.create(call.operands.toArray)

  /** Spark's expressions do not all take the nested values of a batch. Other operands are read in place. */
  private val copiesOperands = call.operands.exists(Layout.of(_).members.nonEmpty)

  /** Spark's builder of maps keeps its keys when it throws. */
  private val spoiledByErrors = call.expression.deterministic &&
    call.expression.exists(e =>
      e.stateful && e.dataType.isInstanceOf[MapType] && !e.isInstanceOf[UserDefinedExpression]
    )

  private lazy val results = new ColumnAppender(call.expression.dataType)
  private val assembler = new MessageAssembler

  /** The last batch's errors by their operands, in order, so that a function need not run again to fail. */
  private val errors = mutable.LinkedHashMap.empty[UnsafeRow, Throwable]

  /** An error is only noted, since Spark may not have come to its row. The next call overwrites the values. */
  def evaluate(operands: ByteBuffer): (Evaluated.Builder, ByteBuffer) = {
    val batch = BatchReader.read(operands, call.operands)
    val reply = Evaluated.newBuilder
    errors.clear()
    metrics.addCallbackRows(batch.numRows)
    var row = 0
    while (row < batch.numRows) {
      if (!append(batch.getRow(row))) reply.addFailed(row)
      row += 1
    }
    (reply, assembler.assemble(batch.numRows, IndexedSeq(results.finish())))
  }

  private def append(input: InternalRow): Boolean = {
    val result =
      try projection(if (copiesOperands) toUnsafe(input) else input)
      catch {
        case NonFatal(error) if !task.isInterrupted() =>
          errors.getOrElseUpdate(toUnsafe(input).copy(), error)
          if (spoiledByErrors) projection = compile()
          null
      }
    if (result == null) results.appendNull() else results.append(result, 0)
    result != null
  }

  /** The error of a row that the engine says has failed, whether or not it asked for that row. */
  def errorOn(operands: InternalRow): Option[Throwable] =
    try
      noted(operands).orElse {
        if (call.expression.deterministic) projection(operands)
        errors.values.headOption
      }
    catch { case NonFatal(error) => Some(error) }

  private def noted(operands: InternalRow): Option[Throwable] =
    if (errors.isEmpty) None else errors.get(toUnsafe(operands.copy()))

  /** Generated code, as in a query: some interpreted expressions word their errors differently. */
  private def compile(): UnsafeProjection = {
    val compiled = UnsafeProjection.create(Seq(call.withMarks.freshCopyIfContainsStatefulExpression()))
    compiled.initialize(partition)
    compiled
  }
}
