package dev.bellows.spark.plan

import scala.jdk.CollectionConverters._

import dev.bellows.proto.Node
import dev.bellows.spark.fragment.FragmentBuilder
import dev.bellows.spark.translate.Unsupported
import org.apache.hadoop.conf.Configuration
import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, ProjectionOverSchema}
import org.apache.spark.sql.connector.read.{PartitionReaderFactory, Scan}
import org.apache.spark.sql.execution.{ColumnarToRowExec, LeafExecNode, SparkPlan}
import org.apache.spark.sql.execution.datasources.{FileFormat, FilePartition, HadoopFsRelation}
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, FileScan}
import org.apache.spark.sql.execution.datasources.v2.orc.OrcScan
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.util.CaseInsensitiveStringMap

/** A scan of Parquet or ORC through DataSource V2, which lists and splits the files. */
final case class BellowsBatchScanExec(stock: BatchScanExec) extends LeafExecNode with BellowsFilesExec {
  import BellowsBatchScanExec._

  override def output: Seq[Attribute] = stock.output

  private def files: FileScan = stock.scan.asInstanceOf[FileScan]

  /** The scan keeps its filters as they were before it dropped fields of structs. */
  override def dataFilters: Seq[Expression] = {
    val Pruned = ProjectionOverSchema(schema, outputSet)
    files.dataFilters.map(_.transformDown { case Pruned(part) => part })
  }

  /** The same read in version 1, which the engine's plan is made from. */
  @transient private lazy val described: BellowsScanExec = session.withActive {
    val reader = readerOf(files)
    val relation = HadoopFsRelation(
      files.fileIndex,
      files.readPartitionSchema,
      files.dataSchema,
      None,
      reader.format,
      reader.options.asCaseSensitiveMap.asScala.toMap
    )(files.sparkSession)
    BellowsScanExec(relation, None, output, files.readDataSchema, Nil, None, None, dataFilters, None, false)
  }

  override lazy val metrics: Map[String, SQLMetric] = described.newReadMetrics()

  override def check(): Unit = {
    Unsupported.when(readerOf(files).aggregates, "Spark answers it from the files' statistics")
    described.check()
  }

  override protected def translate(fragment: FragmentBuilder): Node = {
    val partitions = stock.partitions.flatten.map(_.asInstanceOf[FilePartition])
    val rdd = new FilesRDD(sparkContext, partitions, stock.readerFactory, stock.supportsColumnar)
    described.read(rdd, partitions, readerOf(files).hadoop)(fragment, metrics)
  }

  override private[spark] def inSpark: SparkPlan = if (stock.supportsColumnar) ColumnarToRowExec(stock) else stock

  override def simpleString(maxFields: Int): String = s"Bellows${stock.simpleString(maxFields)}"

  override def verboseStringWithOperatorId(): String = withDetailsOf(stock)

  override protected def doCanonicalize(): SparkPlan = copy(stock.doCanonicalize())
}

private[spark] object BellowsBatchScanExec {
  private final case class Reader(
      format: FileFormat,
      options: CaseInsensitiveStringMap,
      hadoop: Configuration,
      aggregates: Boolean
  )

  /** A subclass may drop or rename what it reads. */
  private val readerOf: PartialFunction[Scan, Reader] = {
    case scan: ParquetScan if scan.getClass == classOf[ParquetScan] =>
      Reader(new ParquetFileFormat, scan.options, scan.hadoopConf, scan.pushedAggregate.isDefined)
    case scan: OrcScan if scan.getClass == classOf[OrcScan] =>
      Reader(new OrcFileFormat, scan.options, scan.hadoopConf, scan.pushedAggregate.isDefined)
  }

  def reads(scan: Scan): Boolean = readerOf.isDefinedAt(scan)
}

/** Reads any FilePartition as version 1's RDD does, which passes batches off as rows. */
private final class FilesRDD(
    spark: SparkContext,
    @transient private val files: Seq[FilePartition],
    readers: PartitionReaderFactory,
    columnar: Boolean
) extends RDD[InternalRow](spark, Nil) {

  override protected def getPartitions: Array[Partition] = files.toArray

  override protected def getPreferredLocations(split: Partition): Seq[String] =
    split.asInstanceOf[FilePartition].preferredLocations().toSeq

  override def compute(split: Partition, task: TaskContext): Iterator[InternalRow] = {
    val partition = split.asInstanceOf[FilePartition]
    val reader = if (columnar) readers.createColumnarReader(partition) else readers.createReader(partition)
    task.addTaskCompletionListener[Unit](_ => reader.close())
    Iterator.continually(reader).takeWhile(_.next()).map[AnyRef](_.get()).asInstanceOf[Iterator[InternalRow]]
  }
}
