// Package local runs a SparkApplication on this machine, with the Spark that is installed here.
package local

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"bellows.dev/bellows/internal/install"
	"bellows.dev/bellows/internal/sparksubmit"
	"bellows.dev/bellows/submit"
)

// lines are those of Spark that the plugin is built for, each with its Scala.
var lines = map[string]string{"3.5": "2.12", "4.0": "2.13", "4.1": "2.13", "4.2": "2.13", "4.3": "2.13"}

// tooOld are the releases of those lines that the plugin refuses.
var tooOld = regexp.MustCompile(`^3\.5\.[0-2](\D|$)`)

// Spark is an installation of Spark.
type Spark struct {
	Home         string
	Version      string
	ScalaVersion string
}

var coreJar = regexp.MustCompile(`^spark-core_([\d.]+)-(.+)\.jar$`)

// FindSpark checks the folder that SPARK_HOME names.
func FindSpark(home string) (Spark, error) {
	if home == "" {
		return Spark{}, errors.New(`SPARK_HOME is not set; point it at a Spark: in a clone of Bellows, export SPARK_HOME="$(tools/fetch spark)/pyspark"`)
	}
	home, err := filepath.Abs(home)
	if err != nil {
		return Spark{}, err
	}
	jars, _ := os.ReadDir(filepath.Join(home, "jars")) // The message below covers a missing folder.
	for _, jar := range jars {
		if parts := coreJar.FindStringSubmatch(jar.Name()); parts != nil {
			return Spark{Home: home, ScalaVersion: parts[1], Version: parts[2]}, nil
		}
	}
	return Spark{}, fmt.Errorf("SPARK_HOME is %s, which has no jars/spark-core_*.jar; point it at the folder that holds bin/spark-submit", home)
}

func (s Spark) line() string {
	major, rest, _ := strings.Cut(s.Version, ".")
	minor, _, _ := strings.Cut(rest, ".")
	return major + "." + minor
}

func (s Spark) hasJar() bool { return lines[s.line()] == s.ScalaVersion }

// pluginJar is the loader for a Spark that Bellows does not fit, which then runs as it is and says so.
func (s Spark) pluginJar(bellows install.Root) (string, error) {
	if !s.hasJar() {
		return bellows.Jar(submit.LoaderJar)
	}
	return bellows.Jar(install.PluginJar(s.line()))
}

// EngineProperties turn the engine on. They include spark-defaults.conf, which Spark skips when it is given another file.
func (s Spark) EngineProperties(bellows install.Root) (submit.Properties, error) {
	if !s.hasJar() || tooOld.MatchString(s.Version) {
		return nil, fmt.Errorf("SPARK_HOME has Spark %s for Scala %s, and the engine needs Spark 3.5.3 or a later 3.5 for Scala 2.12, or 4.0 to 4.3", s.Version, s.ScalaVersion)
	}
	jar, err := s.pluginJar(bellows)
	if err != nil {
		return nil, err
	}
	properties, err := s.defaults()
	if err != nil {
		return nil, err
	}
	properties.AddPlugin(jar)
	// These size their executors before they load a plugin.
	if s.line() == "3.5" || s.line() == "4.0" {
		if err := properties.AddEngineOverhead(); err != nil {
			return nil, fmt.Errorf("spark-defaults.conf: %w", err)
		}
	}
	properties[submit.KeyEnabled] = "true"
	return properties, nil
}

func (s Spark) defaults() (submit.Properties, error) {
	file, found := sparksubmit.DefaultsFile(s.Home)
	if !found {
		return submit.Properties{}, nil
	}
	properties, err := sparksubmit.ReadProperties(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return properties, nil
}
