package dev.bellows.spark

import dev.bellows.spark.diagnostics.ExecutorFacts
import dev.bellows.spark.engine.Engine
import org.apache.spark.api.plugin.{ExecutorPlugin, PluginContext}

/** Gives the executor its engine, which starts when a task first needs it. */
final class ExecutorSetup extends ExecutorPlugin {
  override def init(context: PluginContext, fromDriver: java.util.Map[String, String]): Unit = {
    Engine.install(Some(Engine.configuredBy(context.conf.getOption)))
    Driver.connect(Some(context))
    if (Settings.Ui.from(context.conf.getOption)) {
      val inquiry = new Thread(() => context.send(ExecutorFacts.of(context)), "bellows-describe")
      inquiry.setDaemon(true)
      inquiry.setUncaughtExceptionHandler((_, _) => ()) // The application has ended first.
      inquiry.start()
    }
  }

  override def shutdown(): Unit = {
    Engine.install(None)
    Driver.connect(None)
  }
}
