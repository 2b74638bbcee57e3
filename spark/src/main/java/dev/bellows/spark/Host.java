package dev.bellows.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the plugin finds itself running in, whatever the application's manifest claims. */
final class Host {
  private static final Pattern RELEASE = Pattern.compile("(\\d+\\.\\d+)\\.(\\d{1,4}).*");

  private final String spark;
  private final String scala;
  private final String java;
  private final String system;
  private final String processor;

  Host(String spark, String scala, String java, String system, String processor) {
    this.spark = spark;
    this.scala = scala;
    this.java = java;
    this.system = system;
    this.processor = processor;
  }

  static Host current() {
    return new Host(
        sparkRelease(),
        scalaRelease(),
        System.getProperty("java.specification.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"));
  }

  static String sparkRelease() {
    return resource("/spark-version-info.properties").getProperty("version", "an unknown version");
  }

  private static String scalaRelease() {
    try {
      return (String) Class.forName("scala.util.Properties").getMethod("versionNumberString").invoke(null);
    } catch (ReflectiveOperationException e) {
      return "an unknown version";
    }
  }

  /** The line of a release, such as 4.1 for 4.1.2-vendor. */
  static String lineOf(String release) {
    Matcher parts = RELEASE.matcher(release);
    return parts.matches() ? parts.group(1) : release;
  }

  /** What the jar on the class path was built for. It is empty if there is only the loader. */
  static Properties build() {
    return resource("/dev/bellows/spark/build.properties");
  }

  /** Says why a build of Bellows cannot run here, if it cannot. */
  Optional<String> mismatch(Properties build) {
    if (build.isEmpty()) {
      return Optional.of("it has no jar for Spark " + spark);
    }
    String line = build.getProperty("line");
    int leastPatch = Integer.parseInt(build.getProperty("leastPatch"));
    Matcher release = RELEASE.matcher(spark);
    if (!release.matches() || !release.group(1).equals(line)) {
      return Optional.of("this jar needs Spark " + line + " and found " + spark);
    }
    if (Integer.parseInt(release.group(2)) < leastPatch) {
      return Optional.of("it needs Spark " + line + "." + leastPatch + " or a later patch and found " + spark);
    }
    if (!scala.startsWith(build.getProperty("scala") + ".")) {
      return Optional.of("it needs Scala " + build.getProperty("scala") + " and found " + scala);
    }
    // Some of Spark's answers change with Java's version, so a newer one is not taken on trust.
    if (!Arrays.asList(build.getProperty("java").split(", ")).contains(java.replace("1.8", "8"))) {
      return Optional.of("it needs one of Java " + build.getProperty("java") + " and found " + java);
    }
    if (!system.equals("Linux") || !(processor.equals("amd64") || processor.equals("aarch64"))) {
      return Optional.of(
          "it needs Linux on amd64 or aarch64 and found " + system + " on " + processor);
    }
    return Optional.empty();
  }

  private static Properties resource(String name) {
    Properties properties = new Properties();
    try (InputStream text = Host.class.getResourceAsStream(name)) {
      if (text != null) {
        properties.load(text);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties;
  }
}
