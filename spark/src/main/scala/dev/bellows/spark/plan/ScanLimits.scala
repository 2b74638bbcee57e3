package dev.bellows.spark.plan

import dev.bellows.spark.translate.{Keys, Unsupported}
import org.apache.spark.sql.catalyst.FileSourceOptions
import org.apache.spark.sql.catalyst.util.{CaseInsensitiveMap, ResolveDefaultColumns}
import org.apache.spark.sql.execution.FileSourceScanLike
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetUtils}

/** The features of Spark's file scan that the engine's reader lacks. */
private object ScanLimits {
  def check(scan: FileSourceScanLike): Unit = {
    val relation = scan.relation
    val schema = scan.requiredSchema
    val options = new FileSourceOptions(CaseInsensitiveMap(relation.options))
    def hadoopSetting(key: String): Option[String] = relation.options
      .get(key)
      .orElse(Option(scan.conf.getConfString(key, null)))
      .orElse(Option(relation.sparkSession.sparkContext.hadoopConfiguration.get(key)))

    // A subclass, such as Delta's, may drop or rename what it reads.
    val format = relation.fileFormat.getClass
    Unsupported.when(format != classOf[ParquetFileFormat], s"${format.getSimpleName} is not native")
    Unsupported.when(!scan.output.forall(column => Keys.isBasic(column.dataType)), "reading its types is not native")
    Unsupported.when(options.ignoreCorruptFiles, "ignoreCorruptFiles is set")
    Unsupported.when(options.ignoreMissingFiles, "ignoreMissingFiles is set")
    Unsupported.when(
      scan.fileConstantMetadataColumns.nonEmpty ||
        schema.fieldNames.contains(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME),
      "it reads _metadata"
    )
    Unsupported.when(
      scan.conf.parquetFieldIdReadEnabled && ParquetUtils.hasFieldIds(schema),
      "it matches columns by field id"
    )
    Unsupported.when(
      schema.exists(_.metadata.contains(ResolveDefaultColumns.EXISTS_DEFAULT_COLUMN_METADATA_KEY)),
      "a column has a default value"
    )
    Unsupported.when(hadoopSetting("parquet.crypto.factory.class").isDefined, "Parquet encryption is configured")
    Unsupported.when(
      hadoopSetting("parquet.page.verify-checksum.enabled").exists(_.equalsIgnoreCase("true")),
      "parquet.page.verify-checksum.enabled is set"
    )
  }
}
