package dev.bellows.spark.orc

import java.util.TimeZone

import dev.bellows.proto.{Meaning, OrcScan, Scan, Type}
import dev.bellows.spark.Settings
import dev.bellows.spark.translate.{Keys, Translator, Unsupported}
import org.apache.orc.OrcConf
import org.apache.spark.SparkContext
import org.apache.spark.sql.execution.FileSourceScanLike
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** The settings and options that Spark's ORC reader would follow in a scan. */
private[spark] object OrcSettings {

  /** The engine reads as ORC does when these have their defaults. */
  private val Fixed = Seq(
    OrcConf.PROLEPTIC_GREGORIAN,
    OrcConf.PROLEPTIC_GREGORIAN_DEFAULT,
    OrcConf.SKIP_CORRUPT_DATA,
    OrcConf.TOLERATE_MISSING_SCHEMA,
    OrcConf.FORCE_POSITIONAL_EVOLUTION_LEVEL,
    OrcConf.MAX_FILE_LENGTH,
    OrcConf.KRYO_SARG,
    OrcConf.ALLOW_PLUGIN_FILTER
  )

  def isOrc(scan: FileSourceScanLike): Boolean = scan.relation.fileFormat.getClass == classOf[OrcFileFormat]

  def metrics(spark: SparkContext): Map[String, SQLMetric] = Map(
    "stripesRead" -> SQLMetrics.createMetric(spark, "stripes read"),
    "stripesPruned" -> SQLMetrics.createMetric(spark, "stripes pruned")
  )

  /** Throws Unsupported. `hadoop` looks a key up in the scan's options and Hadoop's configuration. */
  def of(stock: FileSourceScanLike, hadoop: String => Option[String], translator: Translator): OrcScan.Builder = {
    def changed(setting: OrcConf): Option[String] = hadoop(setting.getAttribute)
      .orElse(Option(setting.getHiveConfName).flatMap(hadoop))
      .filterNot(_.equalsIgnoreCase(String.valueOf(setting.getDefaultValue)))
    for (setting <- Fixed) Unsupported.when(changed(setting).isDefined, s"${setting.getAttribute} is set")
    checkTypes(stock)

    val table = stock.relation.dataSchema
    val orc = OrcScan.newBuilder
      .setTableColumns(table.size)
      .setByPlace(changed(OrcConf.FORCE_POSITIONAL_EVOLUTION).exists(_.equalsIgnoreCase("true")))
      .setZoneCall(translator.register(OrcCalendar.zoneCall))
      .setTimestampCall(translator.register(OrcCalendar.timestampCall))
      .setDateCall(translator.register(OrcCalendar.dateCall))
    for (field <- stock.requiredSchema)
      orc.addPlaces(table.indexWhere(column => column.name == field.name && column.dataType == field.dataType))
    addTimestamps(table, OrcScan.Timestamp.getDefaultInstance, orc)
    orc
  }

  private def checkTypes(stock: FileSourceScanLike): Unit = {
    Unsupported.when(
      Keys.contains(stock.schema) {
        case text: StringType => text.catalogString != StringType.catalogString
        case other            => other == NullType
      },
      "ORC has no counterpart to one of its types"
    )
    Unsupported.when(
      Keys.contains(stock.requiredSchema)(_.isInstanceOf[MapType]) && !stock.supportsColumnar,
      "Spark would read its maps by rows, which sorts their keys"
    )
  }

  private def addTimestamps(struct: StructType, parent: OrcScan.Timestamp, orc: OrcScan.Builder): Unit =
    for ((field, place) <- struct.zipWithIndex) {
      def here = parent.toBuilder.addPath(place)
      field.dataType match {
        case TimestampType | TimestampNTZType => orc.addTimestamps(here.setHasZone(field.dataType == TimestampType))
        case inner: StructType                => addTimestamps(inner, here.build(), orc)
        case _                                =>
      }
    }

  /** It is read when the query runs, so that a wrong size fails it, as for other batches. */
  def withBatchSize(scan: Scan.Builder, conf: SQLConf): Scan.Builder = {
    if (scan.hasOrc)
      Settings.OrcBatchSize.from(key => Option(conf.getConfString(key, null))).foreach(scan.getOrcBuilder.setBatchRows)
    scan
  }

  /** Adds what only the executor knows. */
  def complete(scan: Scan.Builder): Unit = {
    def hasTimestamp(t: Type): Boolean =
      t.getMeaning == Meaning.MEANING_TIMESTAMP || t.getMembersList.stream.anyMatch(hasTimestamp(_))
    if (scan.hasOrc && scan.getColumnsList.stream.anyMatch(column => hasTimestamp(column.getType))) {
      val (zone, orc) = (TimeZone.getDefault, scan.getOrcBuilder)
      OrcCalendar.rules(zone).foreach(orc.setLocalZoneName(zone.getID).addLocalZone)
    }
  }
}
