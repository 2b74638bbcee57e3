package dev.bellows.spark.fragment

import java.io.ObjectOutputStream
import java.nio.ByteBuffer

import org.apache.spark.SparkEnv
import org.apache.spark.network.util.JavaUtils

/** A value that few tasks need. It travels as bytes, so that the others are spared its deserialization. */
private final class Deferred[T <: AnyRef](@transient private val original: T) extends Serializable {
  private var bytes: Array[Byte] = _

  @transient lazy val value: T = Option(original).getOrElse {
    val loader = Thread.currentThread.getContextClassLoader
    SparkEnv.get.closureSerializer.newInstance().deserialize[AnyRef](ByteBuffer.wrap(bytes), loader).asInstanceOf[T]
  }

  private def writeObject(out: ObjectOutputStream): Unit = {
    synchronized {
      if (bytes == null)
        bytes = JavaUtils.bufferToArray(SparkEnv.get.closureSerializer.newInstance().serialize[AnyRef](original))
    }
    out.defaultWriteObject()
  }
}
