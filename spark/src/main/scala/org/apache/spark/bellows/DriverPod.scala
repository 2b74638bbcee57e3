package org.apache.spark.bellows

import scala.jdk.CollectionConverters._
import scala.util.Using

import com.fasterxml.jackson.databind.ObjectMapper
import io.fabric8.kubernetes.client.dsl.base.{PatchContext, PatchType}
import org.apache.spark.SparkConf
import org.apache.spark.deploy.k8s.{Config, SparkKubernetesClientFactory}

/** Reaches the driver's own pod as Spark's scheduler does. Only a driver on Kubernetes loads this. */
object DriverPod {
  def annotate(conf: SparkConf, name: String, value: String): Unit = {
    val client = SparkKubernetesClientFactory.createKubernetesClient(
      conf.get(Config.KUBERNETES_DRIVER_MASTER_URL),
      Some(conf.get(Config.KUBERNETES_NAMESPACE)),
      Config.KUBERNETES_AUTH_DRIVER_MOUNTED_CONF_PREFIX,
      SparkKubernetesClientFactory.ClientType.Driver,
      conf,
      defaultServiceAccountCaCert = None
    )
    val patch = new ObjectMapper().writeValueAsString(
      Map("metadata" -> Map("annotations" -> Map(name -> value).asJava).asJava).asJava
    )
    Using.resource(client)(
      _.pods
        .withName(conf.get(Config.KUBERNETES_DRIVER_POD_NAME.key))
        .patch(PatchContext.of(PatchType.JSON_MERGE), patch)
    )
  }
}
