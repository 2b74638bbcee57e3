package dev.bellows.spark

import java.util.Locale

import scala.util.Try

import dev.bellows.proto.GpuMode
import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.internal.SQLConf

/** A property under `spark.bellows.`. `parse` gives None for a value that `expected` does not describe. */
final class Setting[T](name: String, expected: String, default: => T)(parse: String => Option[T]) {
  val key: String = Settings.Prefix + name

  def from(properties: String => Option[String]): T = properties(key).fold(default) { text =>
    parse(text.trim).getOrElse(throw new IllegalArgumentException(s"""$key is "$text"; use $expected"""))
  }
}

object Settings {
  val Prefix = "spark.bellows."
  val LeastMemoryMiB = 128L
  private val RowCounts = "a number of rows from 1 to 32768"

  // These are read for each query.

  /** Whether queries use the engine. */
  val Enabled = new Setting("enabled", "true or false", false)(_.toBooleanOption)

  /** `auto` sends a stage to the task's GPU where it estimates a gain, `always` every supported stage, `off` none. */
  val Gpu: Setting[GpuMode] = choice(
    "gpu.mode",
    "auto" -> GpuMode.GPU_MODE_AUTO,
    "always" -> GpuMode.GPU_MODE_ALWAYS,
    "off" -> GpuMode.GPU_MODE_OFF
  )

  /** The most rows in a batch, from 1 to 32768. Batches of large values have fewer. */
  val BatchSize = new Setting("batchSize", RowCounts, 4096)(rowCount)

  /** The most rows in a batch of an ORC scan, from 1 to 32768. The default is `batchSize`. */
  val OrcBatchSize = new Setting("orc.batchSize", RowCounts, Option.empty[Int])(rowCount(_).map(Some(_)))

  /** The estimated rows from which a shuffle may get a key filter, or `off`. */
  val KeyFilterRows = new Setting("keyFilter.minRows", "a number of rows, or off", Option(4000000L))(text =>
    if (text.equalsIgnoreCase("off")) Some(None) else text.toLongOption.filter(_ >= 0).map(Some(_))
  )

  /** The most heap in which a task's scan holds remote files' bytes. `0` turns reading ahead off. */
  val ReadAheadMiB = new Setting("readAhead", "a size of at least 1m, or 0 for none", 64L)(mebibytesOrZero)

  /** The fraction of each stage's tasks to compare with Spark, from 0 to 1. */
  val Verify = new Setting("verify", "a fraction of tasks from 0 to 1, such as 0.01", 0.0)(
    _.toDoubleOption.filter(fraction => fraction >= 0 && fraction <= 1)
  )

  /** Whether a mismatch fails the job at once, with no retry and with its write not committed. */
  val FailOnMismatch = new Setting("verify.failOnMismatch", "true or false", false)(_.toBooleanOption)

  // The rest are read when the driver or an executor starts.

  /** Whether Spark's UI has the Bellows tab. Set to `false` in a session, it leaves that session's queries out. */
  val Ui = new Setting("ui.enabled", "true or false", true)(_.toBooleanOption)

  /** The whole engine process's budget in each executor, at least `128m`. The default is usually half the heap. */
  val MemoryMiB = new Setting("memory", s"a size of at least ${LeastMemoryMiB}m, such as 2g", LeastMemoryMiB)(text =>
    Try(JavaUtils.byteStringAsMb(text)).toOption.filter(_ >= LeastMemoryMiB)
  )

  /** `auto` is the processor's best. Or `avx512` or `avx2` on amd64, `neon` on aarch64, or `portable`. */
  val Simd: Setting[String] =
    choice("simd", Seq("auto", "avx512", "avx2", "neon", "portable").map(level => level -> level): _*)

  /** The CUDA driver, which NVIDIA's container runtime supplies. It must support CUDA 13. */
  val DriverLibrary: Setting[String] = file("gpu.driverLibrary", "libcuda.so.1")

  /** The CUDA compiler, NVRTC 13.0, with `libnvrtc-builtins.so.13.0` in the same folder. */
  val NvrtcLibrary: Setting[String] = file("gpu.nvrtcLibrary", "libnvrtc.so.13")

  /** A folder for compiled kernels, `auto` for one in the user's cache, or `off`. */
  val KernelCache = new Setting("gpu.kernelCache", "a folder, auto or off", "auto")(Some(_).filter(_.nonEmpty))

  /** The most that an executor allocates on each GPU, such as `8g`, or `0` for no limit. A smaller share wins. */
  val GpuMemoryMiB = new Setting("gpu.memory", "a size such as 8g, or 0 for no limit", 0L)(mebibytesOrZero)

  /** The engine. The default is `../bin/bellows-executor` from the jar, if one user owns both, or else the jar's. */
  val EnginePath = new Setting("engine.path", "the name of a file", Option.empty[String])(
    Some(_).filter(_.nonEmpty).map(Some(_))
  )

  /** The classes of extensions' hooks, with commas. The default is none. */
  val ExtensionClasses = new Setting("extensions", "names of classes, with commas", Seq.empty[String])(text =>
    Some(items(text))
  )

  val All: Seq[Setting[_]] =
    Seq(
      Enabled,
      Gpu,
      BatchSize,
      OrcBatchSize,
      KeyFilterRows,
      ReadAheadMiB,
      Verify,
      FailOnMismatch,
      Ui,
      MemoryMiB,
      Simd,
      DriverLibrary,
      NvrtcLibrary,
      KernelCache,
      GpuMemoryMiB,
      EnginePath,
      ExtensionClasses
    )

  def items(list: String): Seq[String] = list.split(',').map(_.trim).filter(_.nonEmpty).toList

  def propertiesOf(conf: SQLConf): String => Option[String] = key => Option(conf.getConfString(key, null))

  /** The first choice is the default. */
  private def choice[T](name: String, choices: (String, T)*): Setting[T] =
    new Setting(name, "one of " + choices.map(_._1).mkString(", "), choices.head._2)(text =>
      choices.toMap.get(text.toLowerCase(Locale.ROOT))
    )

  private def rowCount(text: String): Option[Int] = text.toIntOption.filter(rows => rows >= 1 && rows <= 32768)

  /** A size that only rounds to zero is a mistake. */
  private def mebibytesOrZero(text: String): Option[Long] =
    Try(JavaUtils.byteStringAsMb(text)).toOption.filter(size => size > 0 || text == "0")

  private def file(name: String, default: => String): Setting[String] =
    new Setting(name, "the name of a file", default)(Some(_).filter(_.nonEmpty))
}
