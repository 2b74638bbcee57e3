package dev.bellows.spark

import org.apache.spark.api.plugin.PluginContext

/** An executor's way to DriverSetup. */
private[spark] object Driver {
  @volatile private var context: Option[PluginContext] = None

  def connect(through: Option[PluginContext]): Unit = context = through

  /** It waits, so that the driver has the message before it hears of the task's end. */
  def tell(message: AnyRef): Unit = context.foreach(_.ask(message))
}
