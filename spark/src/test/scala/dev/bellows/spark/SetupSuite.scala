package dev.bellows.spark

import java.nio.file.Files
import java.nio.file.LinkOption.NOFOLLOW_LINKS
import java.util.Properties

import scala.jdk.OptionConverters._

import org.apache.commons.io.FileUtils
import org.apache.spark.SparkConf
import org.scalatest.funsuite.AnyFunSuite

class SetupSuite extends AnyFunSuite {
  private def configured(settings: (String, String)*): SparkConf = {
    val conf = new SparkConf(false).setAll(settings)
    DriverSetup.configure(conf, local = false)
    conf
  }

  private def memory(settings: (String, String)*): (String, Option[String]) = {
    val conf = configured(settings: _*)
    (conf.get("spark.bellows.memory"), conf.getOption("spark.executor.memoryOverhead"))
  }

  test("the extension goes after the user's, once") {
    val extensions = configured("spark.sql.extensions" -> "a.First, b.Second").get("spark.sql.extensions")
    assert(extensions == "a.First,b.Second,dev.bellows.spark.BellowsExtension")
    assert(configured("spark.sql.extensions" -> extensions).get("spark.sql.extensions") == extensions)
  }

  test("the engine gets half the heap's size, added to the overhead") {
    assert(memory() == ("512m", Some("896m")))
    assert(memory("spark.executor.memory" -> "10g") == ("5120m", Some("6144m")))
    assert(
      memory("spark.executor.memory" -> "10g", "spark.executor.memoryOverheadFactor" -> "0.5") == ("5120m", Some(
        "10240m"
      ))
    )
    assert(
      memory("spark.executor.memory" -> "2g", "spark.executor.memoryOverhead" -> "100") == ("1024m", Some("1124m"))
    )
  }

  test("Spark's off-heap size, or the user's setting, leaves the overhead alone") {
    assert(memory("spark.memory.offHeap.enabled" -> "true", "spark.memory.offHeap.size" -> "3g") == ("3072m", None))
    assert(memory("spark.bellows.memory" -> "2g") == ("2g", None))
  }

  test("a bad setting is refused, with a valid value") {
    for (
      (name, value, advice) <- Seq(
        ("enabled", "yes", "true or false"),
        ("memory", "64m", "a size of at least 128m, such as 2g"),
        ("memory", "1.5g", "a size of at least 128m, such as 2g"),
        ("batchSize", "0", "a number of rows from 1 to 32768"),
        ("verify", "NaN", "a fraction of tasks from 0 to 1, such as 0.01"),
        ("gpu.mode", "on", "one of auto, always, off"),
        ("simd", "sse", "one of auto, avx512, avx2, neon, portable"),
        ("engine.path", "", "the name of a file")
      )
    ) {
      val refusal = intercept[IllegalArgumentException](configured(s"spark.bellows.$name" -> value))
      assert(refusal.getMessage == s"""spark.bellows.$name is "$value"; use $advice""")
    }
  }

  test("settings are read as Spark reads its own") {
    val conf =
      configured("spark.bellows.enabled" -> " TRUE ", "spark.bellows.simd" -> "AVX2", "spark.bellows.memory" -> "1GB")
    assert(Settings.Enabled.from(conf.getOption) && Settings.Simd.from(conf.getOption) == "avx2")
    assert(Settings.MemoryMiB.from(conf.getOption) == 1024)
  }

  test("a class that is no extension is refused") {
    assert(Settings.ExtensionClasses.from(_ => Some(" a.First, b.Second,")) == Seq("a.First", "b.Second"))
    for (name <- Seq("no.Such", "java.lang.String")) {
      val refusal = intercept[IllegalArgumentException](extension.Extensions.install(Seq(name)))
      assert(refusal.getMessage.startsWith(s"spark.bellows.extensions names $name, which must be a class"))
    }
  }

  test("an engine beside the jar counts only if it has the jar's owner") {
    val root = Files.createTempDirectory("bellows")
    val Seq(jar, program) = Seq("jars/bellows.jar", "bin/bellows-executor").map(root.resolve): @unchecked
    try {
      Seq(jar, program).foreach(file => Files.createDirectory(file.getParent))
      Files.createFile(jar)
      assert(engine.EngineProgram.installedWith(jar).isEmpty)
      Files.createFile(program)
      assert(engine.EngineProgram.installedWith(jar).contains(program))
      assume(System.getProperty("user.name") == "root", "only root can give a file away")
      Files.delete(program)
      Files.createSymbolicLink(program, jar)
      for (path <- Seq(program, program.getParent)) {
        Files.setAttribute(path, "unix:uid", 12345, NOFOLLOW_LINKS)
        assert(engine.EngineProgram.installedWith(jar).isEmpty, path)
        Files.setAttribute(path, "unix:uid", 0, NOFOLLOW_LINKS)
      }
    } finally FileUtils.deleteDirectory(root.toFile)
  }

  test("a host that Bellows does not fit is named") {
    def mismatch(spark: String = "4.1.0", scala: String = "2.13.17", java: String = "21", processor: String = "amd64") =
      new Host(spark, scala, java, "Linux", processor).mismatch(Host.build).toScala
    assert(
      Host.current.mismatch(Host.build).isEmpty && mismatch().isEmpty && mismatch(spark = "4.1.3-vendor-1").isEmpty
    )
    assert(mismatch(spark = "4.10.0").contains("this jar needs Spark 4.1 and found 4.10.0"))
    assert(mismatch(scala = "2.12.18").contains("it needs Scala 2.13 and found 2.12.18"))
    for (java <- Seq("1.8", "25"))
      assert(mismatch(java = java).contains(s"it needs one of Java 17, 21 and found $java"))
    assert(mismatch(processor = "s390x").contains("it needs Linux on amd64 or aarch64 and found Linux on s390x"))

    assert(Host.current.mismatch(new Properties).get == "it has no jar for Spark 4.1.2")
    val later = Host.build
    later.setProperty("leastPatch", "3")
    assert(Host.current.mismatch(later).get == "it needs Spark 4.1.3 or a later patch and found 4.1.2")
  }
}
