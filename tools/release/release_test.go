package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/CycloneDX/cyclonedx-go"
	"github.com/google/go-cmp/cmp"

	"bellows.dev/bellows/internal/toolcache"
	"bellows.dev/bellows/tools/internal/buildtest"
)

var must = buildtest.Must

const mavenList = `
The following files have been resolved:
   com.google.protobuf:protobuf-java:jar:4.33.5:compile -- module com.google.protobuf [auto]
   org.example:native:jar:linux:2.0:runtime
   org.scala-lang:scala-library:jar:2.13.17:provided
`

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

func output(t *testing.T, folder, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir = folder
	return strings.TrimSpace(buildtest.Output(t, command))
}

func smallRelease(t *testing.T) release {
	work := t.TempDir()
	output(t, ".", "go", "build", "-o", filepath.Join(work, "program"), "./testdata/program")
	r := release{version: "1.2.3", dist: buildtest.Dist(t, read(t, work, "program")), shaded: filepath.Join(work, "shaded.txt"), source: toolcache.Root(), out: t.TempDir()}
	r.notices = filepath.Join(work, "notices.txt")
	must(t, os.WriteFile(r.shaded, []byte(mavenList), 0o600))
	must(t, os.WriteFile(r.notices, []byte("licences"), 0o600))
	return r
}

// versions reads a bill of materials, as a version for each package.
func versions(t *testing.T, file string) map[string]string {
	var bom cyclonedx.BOM
	must(t, cyclonedx.NewBOMDecoder(bytes.NewReader(read(t, file)), cyclonedx.BOMFileFormatJSON).Decode(&bom))
	found := map[string]string{bom.Metadata.Component.Name: bom.Metadata.Component.Version}
	for _, component := range *bom.Components {
		name, _, _ := strings.Cut(component.PackageURL, "@")
		found[name] = component.Version
	}
	return found
}

func TestARelease(t *testing.T) {
	r := smallRelease(t)
	must(t, os.WriteFile(filepath.Join(r.out, "chart.tgz"), []byte("made earlier"), 0o600))
	must(t, r.write())
	archive := "bellows-1.2.3-linux-" + runtime.GOARCH + ".tar.gz"

	t.Run("every file has a checksum", func(t *testing.T) {
		want := strings.Join([]string{archive, "bellows-1.2.3.cdx.json", "bellows-loader.jar", "bellows-spark-4.1.jar", "bellows-spark.jar", "chart.tgz"}, ": OK\n") + ": OK"
		if diff := cmp.Diff(want, output(t, r.out, "env", "LC_ALL=C", "sha256sum", "--check", checksums)); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("the bill of materials names what is inside", func(t *testing.T) {
		want := map[string]string{
			"bellows":                     "1.2.3",
			"pkg:golang/stdlib":           strings.TrimPrefix(strings.Fields(runtime.Version())[0], "go"),
			"pkg:golang/golang.org/x/sys": output(t, ".", "go", "list", "-m", "-f", "{{.Version}}", "golang.org/x/sys"),
			"pkg:maven/com.google.protobuf/protobuf-java": "4.33.5",
			"pkg:maven/org.example/native":                "2.0",
			"pkg:pypi/nvidia-cuda-nvrtc":                  "13.0.7",
			"pkg:generic/glibc":                           strings.TrimPrefix(output(t, ".", "getconf", "GNU_LIBC_VERSION"), "glibc "),
		}
		if diff := cmp.Diff(want, versions(t, filepath.Join(r.out, "bellows-1.2.3.cdx.json"))); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("the archive keeps links, modes and whole jars", func(t *testing.T) {
		unzipped, err := gzip.NewReader(bytes.NewReader(read(t, r.out, archive)))
		must(t, err)
		headers := buildtest.Headers(t, unzipped)
		for name, mode := range map[string]int64{"bin/bellows": 0o755, "tools/demo": 0o755, "jars/bellows-loader.jar": 0o644, "LICENSE": 0o644} {
			if got := headers["/bellows-1.2.3/"+name].Mode; got != mode {
				t.Errorf("%s has mode %o, want %o", name, got, mode)
			}
		}
		if link := headers["/bellows-1.2.3/jars/bellows-spark.jar"].Linkname; link != "bellows-spark-4.1.jar" {
			t.Errorf("bellows-spark.jar leads to %q", link)
		}
		root := buildtest.Unpack(t, bytes.NewReader(read(t, r.out, archive)), "--gzip", "--strip-components=1")
		if got := string(read(t, root, "NOTICES.txt")); got != "licences" {
			t.Errorf("the notices are %q", got)
		}
		for name := range links {
			read(t, root, name)
		}
		if !bytes.Equal(read(t, root, "jars/bellows-spark.jar"), read(t, r.dist, "jars/bellows-spark.jar")) {
			t.Error("the jar was changed")
		}
	})
	t.Run("the same build gives the same files", func(t *testing.T) {
		again := r
		again.out = t.TempDir()
		must(t, os.WriteFile(filepath.Join(again.out, "chart.tgz"), []byte("made earlier"), 0o600))
		must(t, again.write())
		if diff := cmp.Diff(string(read(t, r.out, checksums)), string(read(t, again.out, checksums))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*release){
		"are required":        func(r *release) { r.version = "" },
		"names no library":    func(r *release) { must(t, os.Truncate(r.shaded, 0)) },
		"archive LICENSE":     func(r *release) { r.source = t.TempDir() },
		"not a Go executable": func(r *release) { r.dist = buildtest.Dist(t, buildtest.Compile(t, "gcc")) },
		"bellows-spark-3.5.jar: it has no engine for " + runtime.GOARCH: func(r *release) {
			stale := buildtest.Jar(t, "engine/linux-"+buildtest.Other.Arch+"/bellows-executor")
			must(t, os.WriteFile(filepath.Join(r.dist, "jars", "bellows-spark-3.5.jar"), stale, 0o600))
		},
	} {
		r := smallRelease(t)
		spoil(&r)
		if err := r.write(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
