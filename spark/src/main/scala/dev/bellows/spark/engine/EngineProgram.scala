package dev.bellows.spark.engine

import java.io.IOException
import java.nio.file.{Files, Path, Paths}
import java.nio.file.LinkOption.NOFOLLOW_LINKS
import java.util.concurrent.TimeUnit

import scala.io.Source
import scala.util.Using

import org.apache.spark.{SparkConf, SparkEnv}
import org.apache.spark.bellows.Internals
import org.slf4j.LoggerFactory

/** The file `bellows-executor`. */
private[spark] object EngineProgram {
  private val log = LoggerFactory.getLogger(getClass)

  private val Entry =
    s"/engine/linux-${System.getProperty("os.arch").replace("aarch64", "arm64")}/bellows-executor"

  /** That of the installation which the jar is part of, or else a copy of the one in the jar. */
  lazy val path: Path = {
    val jar = Paths.get(getClass.getProtectionDomain.getCodeSource.getLocation.toURI)
    installedWith(jar).getOrElse {
      try unpack()
      catch {
        case cause: IOException =>
          log.warn(s"There is no usable engine at ${beside(jar)}, and none could be taken from $jar", cause)
          jar.resolve(Entry.tail)
      }
    }
  }

  /** For a jar in a folder of /tmp, any user could have put a program or a link there. */
  def installedWith(jar: Path): Option[Path] = Some(beside(jar)).filter(Files.exists(_)).filter { program =>
    val isOwn = Seq(program.getParent, program).forall(Files.getOwner(_, NOFOLLOW_LINKS) == Files.getOwner(jar))
    if (!isOwn) log.warn(s"Bellows ignores $program, since it or its folder has another owner than $jar")
    isOwn
  }

  private def beside(jar: Path): Path = jar.resolveSibling("../bin/bellows-executor").normalize()

  private def unpack(): Path = {
    val entry = Option(getClass.getResourceAsStream(Entry)).getOrElse(throw new IOException(s"it lacks $Entry"))
    val conf = Option(SparkEnv.get).fold(new SparkConf)(_.conf)
    val copy = Internals.temporaryFolder(conf).toPath.resolve("bellows-executor")
    Using.resource(entry)(Files.copy(_, copy))
    copy.toFile.setExecutable(true)
    copy
  }

  /** The lines that a short run prints. */
  def output(command: Seq[String]): Seq[String] = {
    val process = new ProcessBuilder(command: _*).start()
    // A GPU's driver can hang.
    if (!process.waitFor(1, TimeUnit.MINUTES)) {
      process.destroyForcibly()
      throw new IOException("the engine did not answer")
    }
    if (process.exitValue != 0)
      throw new IOException(Source.fromInputStream(process.getErrorStream).getLines().mkString(" "))
    Source.fromInputStream(process.getInputStream).getLines().toList
  }
}
