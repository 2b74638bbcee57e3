package dev.bellows.spark

import java.net.URI
import java.net.http.{HttpClient, HttpRequest, HttpResponse}
import java.nio.file.{Files, Path, Paths}

import scala.jdk.CollectionConverters._
import scala.sys.process.{Process, ProcessLogger}
import scala.xml.{Elem, Node, XML}

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import org.apache.spark.SparkContext
import org.apache.spark.bellows.Listening
import org.apache.spark.network.util.JavaUtils
import org.scalatest.Assertions.cancel

/** An application's UI on this machine, live or on a History Server. */
final class Site(val root: String, settle: () => Unit = () => ()) {
  def get(path: String, headers: (String, String)*): HttpResponse[String] = {
    settle()
    val request =
      headers.foldLeft(HttpRequest.newBuilder(URI.create(root + path)))((to, header) => to.header(header._1, header._2))
    Site.client.send(request.build(), HttpResponse.BodyHandlers.ofString())
  }

  def text(path: String): String = {
    val response = get(path)
    assert(response.statusCode == 200, s"$path: ${response.statusCode} ${response.body}")
    response.body
  }

  def json(path: String): JsonNode = new ObjectMapper().readTree(text(path))

  def overview: JsonNode = json("/bellows/json/")

  def execution(id: Long): JsonNode = json(s"/bellows/execution/json/?id=$id")

  def idOf(description: String): Long =
    overview.get("executions").asScala.toSeq.findLast(_.get("description").asText == description).get.get("id").asLong

  /** Spark's paging has bare ampersands. */
  def page(path: String): Elem =
    XML.loadString(
      text(path).stripPrefix("<!DOCTYPE html>").replace("&nbsp;", " ").replaceAll("&(?![#\\w]+;)", "&amp;")
    )

  /** The document once Chromium has run its scripts. A screenshot goes to dist/screenshots. */
  def inBrowser(dist: Path, path: String, name: String): String = {
    settle()
    val chromium = sys.env("PATH").split(':').map(Paths.get(_, "chromium")).find(Files.isExecutable)
    val (profile, picture) = (
      Files.createTempDirectory("chromium"),
      Files.createDirectories(dist.resolve("screenshots")).resolve(s"$name.png")
    )
    val flags = Seq(
      "headless",
      "disable-gpu",
      "disable-quic",
      "no-first-run",
      "disable-background-networking",
      "disable-component-update"
    ) ++
      Seq(
        "disable-sync",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "hide-scrollbars",
        "window-size=1400,1500"
      ) ++
      Seq("dump-dom", s"screenshot=$picture", s"user-data-dir=$profile") ++ Option.when(
        sys.props("user.name") == "root"
      )("no-sandbox")
    try
      Process(chromium.getOrElse(cancel("chromium is not installed")).toString +: flags.map("--" + _) :+ (root + path))
        .!!(ProcessLogger(_ => ()))
    finally JavaUtils.deleteRecursively(profile.toFile)
  }
}

object Site {
  val Settings: Map[String, String] =
    Map("spark.ui.enabled" -> "true", "spark.ui.port" -> "0", "spark.appStateStore.asyncTracking.enable" -> "false")

  private val client =
    HttpClient.newBuilder.version(HttpClient.Version.HTTP_1_1).followRedirects(HttpClient.Redirect.NORMAL).build()

  def of(spark: SparkContext): Site =
    new Site(s"http://127.0.0.1:${URI.create(spark.uiWebUrl.get).getPort}", () => Listening.drain(spark))

  def byId(page: Node, id: String): Node =
    (page \\ "_").find(_ \@ "id" == id).getOrElse(sys.error(s"the page lacks $id"))

  /** The text of each cell of each row of a table. */
  def cells(page: Node, table: String): Seq[Seq[String]] =
    (byId(page, table) \ "tbody" \ "tr").map(row => (row \ "td").map(_.text.trim))

  implicit final class Json(private val node: JsonNode) extends AnyVal {
    def all(field: String): Seq[JsonNode] = node.get(field).asScala.toSeq
    def /(field: String): String = node.at("/" + field).asText
  }
}
