package dev.bellows.spark.plan

import dev.bellows.proto.{Node, Scan}
import dev.bellows.spark.Settings
import dev.bellows.spark.extension.Extensions
import dev.bellows.spark.fragment.{FileSource, FragmentBuilder, Metrics}
import dev.bellows.spark.orc.OrcSettings
import dev.bellows.spark.remote.RemoteReading
import dev.bellows.spark.shims.Since40
import dev.bellows.spark.tables.DeltaScan
import dev.bellows.spark.translate.{Functions, RebaseTimestamp, Translator, Unsupported, Values}
import org.apache.hadoop.conf.Configuration
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{FileSourceOptions, InternalRow, TableIdentifier}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.{ColumnarToRowExec, FileSourceScanExec, FileSourceScanLike, SparkPlan}
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, HadoopFsRelation}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.StructType
import org.apache.spark.util.SerializableConfiguration
import org.apache.spark.util.collection.BitSet

/** A native scan of files, through either version of Spark's sources. */
trait BellowsFilesExec extends BellowsExec {

  /** It may skip rows of which one of these is not true. */
  def dataFilters: Seq[Expression]

  protected final def addPruning(scan: Scan.Builder, translator: Translator, columns: Seq[Attribute]): Unit =
    for (filter <- dataFilters if !Functions.canRaise(filter))
      Unsupported.attempt(translator.expression(filter, columns)).foreach(scan.addPruning)

  protected final def withDetailsOf(stock: SparkPlan): String =
    s"$formattedNodeName\n${stock.verboseStringWithOperatorId().trim.dropWhile(_ != '\n').tail}\n\n"

  protected final def remoteReading(counts: Map[String, SQLMetric]): RemoteReading = RemoteReading(
    Settings.ReadAheadMiB.from(Settings.propertiesOf(conf)) << 20,
    counts(Metrics.RemoteRequests),
    counts(Metrics.RemoteWait)
  )
}

/** It has FileSourceScanExec's fields, and not that node as one field, so that Spark's rules reach its subqueries. */
final case class BellowsScanExec(
    @transient relation: HadoopFsRelation,
    @transient stream: Option[SparkDataStream],
    output: Seq[Attribute],
    requiredSchema: StructType,
    partitionFilters: Seq[Expression],
    optionalBucketSet: Option[BitSet],
    optionalNumCoalescedBuckets: Option[Int],
    dataFilters: Seq[Expression],
    tableIdentifier: Option[TableIdentifier],
    disableBucketedScan: Boolean
) extends FileSourceScanLike
    with BellowsFilesExec {

  /** Spark's scan lists, prunes, buckets and splits the files. */
  @transient private lazy val stock = Since40.stockScan(this)

  override val nodeName: String = "BellowsScan"

  override lazy val metrics: Map[String, SQLMetric] =
    session.withActive(stock.driverMetrics) ++ newReadMetrics() ++
      // A stream's progress has this count, which must include the tasks that Spark runs.
      Option.when(Since40.readsStream(this))(
        Metrics.OutputRows -> session.withActive(stock.metrics(Metrics.OutputRows))
      )

  private[plan] def newReadMetrics(): Map[String, SQLMetric] =
    Metrics.ofScan(sparkContext) ++ (if (OrcSettings.isOrc(this)) OrcSettings.metrics(sparkContext) else Map.empty)

  override def vectorTypes: Option[Seq[String]] = None

  // Spark has these two to override from 4.0 and from 4.3.
  def getStream: Option[SparkDataStream] = stream
  def markedForSingleTaskExecution: Boolean = false

  override def inputRDDs(): Seq[RDD[InternalRow]] = stock.inputRDDs()

  override def check(): Unit = {
    ScanLimits.check(this)
    scan(new Translator(subqueriesDone = false))
  }

  override protected def translate(fragment: FragmentBuilder): Node = {
    val files = stock.inputRDD.asInstanceOf[FileScanRDD]
    read(files, files.filePartitions, relation.sparkSession.sessionState.newHadoopConfWithOptions(relation.options))(
      fragment,
      metrics
    )
  }

  /** The engine's scan of some partitions, which `files` reads in Spark. */
  private[plan] def read(files: RDD[InternalRow], partitions: Seq[FilePartition], configuration: => Configuration)(
      fragment: FragmentBuilder,
      counts: Map[String, SQLMetric]
  ): Node = {
    val roots = partitions.iterator.flatMap(_.files).filterNot(FileSource.isLocal).map(FileSource.root).toSet
    val delta = DeltaScan.of(this).map(_.files)
    val needsHadoop = roots.nonEmpty || delta.exists(table => partitions.exists(_.files.exists(table.hasDeletes)))
    lazy val hadoop = configuration
    val source = FileSource(
      files,
      output.map(_.dataType),
      relation.partitionSchema.map(_.dataType),
      if (needsHadoop) Some(sparkContext.broadcast(new SerializableConfiguration(hadoop))) else None,
      roots.flatMap(root => Extensions.ask(_.store(root, hadoop)).map(root -> _)).toMap,
      remoteReading(counts),
      delta
    )
    fragment.leaf(source, counts).setScan(OrcSettings.withBatchSize(scan(fragment.translator), conf)).build()
  }

  private def scan(translator: Translator): Scan.Builder = {
    val options = new FileSourceOptions(CaseInsensitiveMap(relation.options))
    val scan = Scan.newBuilder
      .setCaseSensitive(conf.caseSensitiveAnalysis)
      .setIgnoreCorruptFiles(options.ignoreCorruptFiles)
      .setIgnoreMissingFiles(options.ignoreMissingFiles)
    val (isOrc, format) = (OrcSettings.isOrc(this), ScanLimits.extensionFormat(this))
    val delta = DeltaScan.of(this)
    val stored = delta.fold(requiredSchema)(_.storedSchema)
    if (format.isDefined) scan.setFormat(Extensions.encode(format.get))
    else if (isOrc) scan.setOrc(OrcSettings.of(stock, ParquetSettings.hadoop(this, _), translator))
    else
      scan
        .setParquet(ParquetSettings.of(this, stored))
        .setRebaseTimestamp(translator.register(RebaseTimestamp.prototype))
    for ((field, i) <- stored.zipWithIndex) {
      scan.addColumns(Values.fieldOf(field))
      for (value <- ScanLimits.defaultOf(field))
        scan.putDefaults(i, Values.encode(value, field.dataType))
    }
    for (field <- relation.partitionSchema) scan.addPartitionColumns(Values.typeOf(field.dataType))
    delta.foreach(_.complete(scan))
    val prunes = if (isOrc) conf.orcFilterPushDown else format.isEmpty && ParquetSettings.prunes(this)
    if (prunes) addPruning(scan, translator, output.take(requiredSchema.size))
    scan
  }

  override private[spark] def inSpark: SparkPlan = if (stock.supportsColumnar) ColumnarToRowExec(stock) else stock

  override protected def doCanonicalize(): SparkPlan = BellowsScanExec.replacing(stock.doCanonicalize())
}

object BellowsScanExec {
  def replacing(scan: FileSourceScanExec): BellowsScanExec = BellowsScanExec(
    scan.relation,
    Since40.streamOf(scan),
    scan.output,
    scan.requiredSchema,
    scan.partitionFilters,
    scan.optionalBucketSet,
    scan.optionalNumCoalescedBuckets,
    scan.dataFilters,
    scan.tableIdentifier,
    scan.disableBucketedScan
  )
}
