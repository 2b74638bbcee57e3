package dev.bellows.spark

import dev.bellows.spark.diagnostics.ExecutorFacts
import dev.bellows.spark.engine.Engine
import org.apache.spark.api.plugin.{ExecutorPlugin, PluginContext}
import org.slf4j.LoggerFactory

/** Gives the executor its engine, which starts when a task first needs it. */
final class ExecutorSetup extends ExecutorPlugin {
  private val log = LoggerFactory.getLogger(classOf[ExecutorSetup])

  override def init(context: PluginContext, fromDriver: java.util.Map[String, String]): Unit = {
    Engine.install(Some(Engine.configuredBy(context.conf.getOption)))
    Driver.connect(Some(context))
    if (Settings.Ui.from(context.conf.getOption)) {
      val inquiry = new Thread(() => context.send(ExecutorFacts.of(context)), "bellows-describe")
      inquiry.setDaemon(true)
      // Spark's own handler would end the executor.
      inquiry.setUncaughtExceptionHandler((_, fault) => log.warn("The Bellows tab will lack this executor", fault))
      inquiry.start()
    }
  }

  override def shutdown(): Unit = {
    Engine.install(None)
    Driver.connect(None)
  }
}
