package sparksubmit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magiconair/properties"

	"bellows.dev/bellows/internal/manifest"
)

// fallbacks are the variables that spark-submit reads where a property is not set.
var fallbacks = map[string]string{
	"SPARK_DRIVER_MEMORY": "spark.driver.memory", "SPARK_EXECUTOR_MEMORY": "spark.executor.memory", "SPARK_EXECUTOR_CORES": "spark.executor.cores",
}

var inQuotes = regexp.MustCompile(`^("[^"]*"|'[^']*')$`)

// gather lays the sources of properties over each other, from the weakest to the strongest.
func (a *Arguments) gather(r *Request) (map[string]string, error) {
	all := map[string]string{}
	for variable, key := range fallbacks {
		if value := os.Getenv(variable); value != "" {
			all[key] = value
		}
	}
	for _, path := range a.files() {
		read, err := ReadProperties(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, key := range slices.Sorted(maps.Keys(read)) {
			if all[key] = read[key]; inQuotes.MatchString(read[key]) {
				r.warn("%s: %s: the quotes are part of the value, as they are for spark-submit", path, key)
			}
		}
		r.Files = append(r.Files, path)
	}
	for _, assignment := range a.conf {
		key, value, found := strings.Cut(assignment, "=")
		if !found {
			return nil, fmt.Errorf("--conf %q has no value; use the form spark.executor.memory=4g", assignment)
		}
		all[key] = value
	}
	for _, shorthand := range shorthands {
		if flag := a.Flags.Lookup(shorthand.flag); flag.Changed {
			all[shorthand.key] = flag.Value.String()
		}
	}
	if a.supervise {
		all[keySupervise] = "true"
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !strings.HasPrefix(key, "spark.") {
			r.warn("%q has no effect, because Spark reads only properties that start with spark.", key)
			delete(all, key)
		}
	}
	return all, nil
}

func (a *Arguments) files() []string {
	var files []string
	if defaults, found := DefaultsFile(os.Getenv("SPARK_HOME")); found && (a.propertiesFile == "" || a.loadDefaults) {
		files = append(files, defaults)
	}
	if a.propertiesFile != "" {
		files = append(files, a.propertiesFile)
	}
	return append(files, a.extraFiles...)
}

// DefaultsFile finds the spark-defaults.conf that a Spark would read. Its home may be unknown.
func DefaultsFile(sparkHome string) (path string, found bool) {
	folder := os.Getenv("SPARK_CONF_DIR")
	if folder == "" && sparkHome != "" {
		folder = filepath.Join(sparkHome, "conf")
	}
	path = filepath.Join(folder, "spark-defaults.conf")
	_, err := os.Stat(path)
	return path, folder != "" && !errors.Is(err, fs.ErrNotExist)
}

// ReadProperties reads a file as spark-submit does, but for dropping a byte order mark. Its errors leave out the path.
func ReadProperties(path string) (map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	text, err := manifest.ReadText(file)
	if err != nil {
		return nil, err
	}
	// Java joins lines at a backslash before CRLF, and allows one at the very end. The loader does neither.
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n"
	loaded, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(text))
	if err != nil {
		return nil, err
	}
	read := loaded.Map()
	for _, key := range loaded.Keys() {
		if strings.ContainsAny(key+read[key], "\x00\ufffd") {
			return nil, fmt.Errorf("%.100q has a character that cannot be read; write it unescaped, and save the file as UTF-8", key)
		}
		if name, _, isSplit := strings.Cut(key, "\n"); isSplit {
			return nil, fmt.Errorf("a backslash ends the line within the name %.100q; put a space or = before it", name)
		}
		read[key] = strings.Trim(read[key], " \t\f")
	}
	return read, nil
}

// secret is the default of spark.redaction.regex.
var secret = regexp.MustCompile(`(?i)secret|password|token|access[.]?key`)

// Redacted lists properties as KEY=VALUE, without the values that Spark keeps out of its logs.
func Redacted(all map[string]string) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		line := key + "=" + all[key]
		if secret.MatchString(line) {
			line = key + "=(redacted)"
		}
		lines = append(lines, line)
	}
	return lines
}
