package dev.bellows.spark.diagnostics

import java.util.concurrent.TimeUnit

import scala.util.control.NonFatal

import org.apache.spark.SparkConf
import org.apache.spark.bellows.{DriverPod, Listening}
import org.slf4j.LoggerFactory

/** Keeps the summary in an annotation of the driver's pod, from where the operator takes it for the status. */
private final class PodSummary(ledger: Ledger, annotate: String => Unit) extends AutoCloseable {
  private val timer = Listening.timer("bellows-summary")
  private var published: Option[String] = None
  private var warned = false

  timer.scheduleWithFixedDelay(() => publish(), PodSummary.Seconds, PodSummary.Seconds, TimeUnit.SECONDS)

  /** An API server that does not answer must not hold up the application's end. */
  override def close(): Unit = {
    timer.execute(() => publish())
    timer.shutdown()
    timer.awaitTermination(5, TimeUnit.SECONDS)
  }

  private def publish(): Unit = for (line <- Summary.of(ledger.totals) if !published.contains(line)) {
    try {
      annotate(Privacy.cut(line, PodSummary.Longest))
      published = Some(line)
    } catch {
      case fault @ (_: LinkageError | NonFatal(_)) =>
        if (!warned)
          PodSummary.log.warn(
            s"The application's status may lack its summary, since the driver cannot patch its pod: $fault"
          )
        warned = true
    }
  }
}

private object PodSummary {
  private val log = LoggerFactory.getLogger(classOf[PodSummary])
  private val Annotation = "bellows.dev/acceleration"
  private val Seconds = 30L
  private val Longest = 300

  def inDriverPod(conf: SparkConf, ledger: Ledger): Option[PodSummary] =
    Option.when(conf.getBoolean("spark.kubernetes.submitInDriver", false))(
      new PodSummary(ledger, DriverPod.annotate(conf, Annotation, _))
    )
}
