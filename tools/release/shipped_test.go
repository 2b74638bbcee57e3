package main

import (
	"archive/zip"
	"bytes"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/match"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"

	"bellows.dev/bellows/internal/toolcache"
	"bellows.dev/bellows/tools/internal/buildtest"
)

var (
	shippedFolder  = flag.String("release", "", "the folder that make release filled")
	shippedVersion = flag.String("version", "", "that release's version")
)

// shipped returns the path of a file of the real release, by what follows its version.
func shipped(t *testing.T, suffix string) string {
	if *shippedFolder == "" {
		t.Skip("make test-release runs this on a real release")
	}
	return filepath.Join(*shippedFolder, "bellows-"+*shippedVersion+suffix)
}

func unpackShipped(t *testing.T, arch string) string {
	return buildtest.Unpack(t, bytes.NewReader(read(t, shipped(t, "-linux-"+arch+".tar.gz"))), "--gzip", "--strip-components=1")
}

func TestShippedFilesAgree(t *testing.T) {
	found := versions(t, shipped(t, ".cdx.json"))
	for _, name := range []string{
		"pkg:golang/github.com/apache/arrow-go/v18", "pkg:golang/k8s.io/client-go", "pkg:golang/github.com/NVIDIA/go-nvml",
		"pkg:maven/com.google.protobuf/protobuf-java", "pkg:pypi/nvidia-cuda-nvrtc",
	} {
		if found[name] == "" {
			t.Errorf("the bill of materials lacks %s", name)
		}
	}
	output(t, *shippedFolder, "sha256sum", "--check", checksums)

	kubernetes, err := toolcache.Fetch("kubernetes")
	must(t, err)
	rendered := output(t, ".", filepath.Join(kubernetes, "bin", "helm"), "template", shipped(t, ".tgz"), "--include-crds", "--set", "image.repository=bellows")
	for _, want := range []string{`app.kubernetes.io/version: "` + *shippedVersion + `"`, `image: "bellows:` + *shippedVersion + `"`, "name: sparkapplications.sparkoperator.k8s.io"} {
		if !strings.Contains(rendered, want) {
			t.Errorf("the packaged chart lacks %s", want)
		}
	}
}

func TestShippedLibrariesHaveTheirLicences(t *testing.T) {
	archive := unpackShipped(t, runtime.GOARCH)
	notices := string(read(t, archive, "NOTICES.txt"))
	for url, version := range versions(t, shipped(t, ".cdx.json")) {
		want := map[string]string{"pkg:golang": strings.TrimPrefix(url, "pkg:golang/") + " ", "pkg:maven": path.Base(url) + "-"}[strings.Split(url, "/")[0]]
		if want != "" && url != "pkg:golang/stdlib" && !strings.Contains(notices, "\n"+want+version+": ") {
			t.Errorf("the notices lack %s %s", url, version)
		}
	}
	jars, _ := filepath.Glob(filepath.Join(archive, "jars", "bellows-spark*.jar"))
	if len(jars) == 0 {
		t.Fatal("the archive has no jar")
	}
	for _, jar := range jars {
		if string(readInJar(t, jar, "META-INF/NOTICES.txt")) != notices {
			t.Errorf("%s has other notices", jar)
		}
	}
}

// The other processor's programs run under QEMU, on the image's glibc.
func TestShippedProgramsRun(t *testing.T) {
	top, err := layout.ImageIndexFromPath(buildtest.Unpack(t, bytes.NewReader(read(t, shipped(t, "-image.tar")))))
	must(t, err)
	indexes, err := partial.FindIndexes(top, match.Name(*shippedVersion))
	if len(indexes) != 1 {
		t.Fatalf("the image has %d indexes with the version as their tag: %v", len(indexes), err)
	}
	goVersion := versions(t, shipped(t, ".cdx.json"))["pkg:golang/stdlib"]
	for _, arch := range []string{"amd64", "arm64"} {
		t.Run(arch, func(t *testing.T) {
			images, err := partial.FindImages(indexes[0], match.Platforms(v1.Platform{OS: "linux", Architecture: arch}))
			if len(images) != 1 {
				t.Fatalf("there are %d images: %v", len(images), err)
			}
			image, archive := buildtest.Unpack(t, mutate.Extract(images[0])), unpackShipped(t, arch)
			check := func(program, argument string) {
				command := []string{program, argument}
				if arch != runtime.GOARCH {
					command = append([]string{"qemu-" + buildtest.Other.GNU, "-L", image}, command...)
				}
				want := filepath.Base(program) + " " + *shippedVersion + ", go" + goVersion + ", linux/" + arch
				if got := output(t, ".", command[0], command[1:]...); got != want {
					t.Errorf("%s printed %q, want %q", program, got, want)
				}
			}
			for _, root := range []string{archive, filepath.Join(image, "opt", "bellows")} {
				check(filepath.Join(root, "bin", "bellows"), "version")
				for _, program := range []string{"bellows-operator", "bellows-agent", "bellows-executor"} {
					check(filepath.Join(root, "bin", program), "--version")
				}
			}
			jars, _ := filepath.Glob(filepath.Join(archive, "jars", "bellows-spark-*.jar"))
			for _, jar := range jars {
				check(carriedEngine(t, jar, arch), "--version")
				if got := string(readInJar(t, jar, "META-INF/maven/dev.bellows/bellows-spark/pom.properties")); !strings.Contains(got, "version="+*shippedVersion+"\n") {
					t.Errorf("%s says %q", jar, got)
				}
			}
		})
	}
}

func readInJar(t *testing.T, file, name string) []byte {
	jar, err := zip.OpenReader(file)
	must(t, err)
	defer jar.Close()
	data, err := fs.ReadFile(jar, name)
	must(t, err)
	return data
}

func carriedEngine(t *testing.T, jar, arch string) string {
	engine := filepath.Join(t.TempDir(), "bellows-executor")
	must(t, os.WriteFile(engine, readInJar(t, jar, "engine/linux-"+arch+"/bellows-executor"), 0o755))
	return engine
}

func TestShippedArchiveRunsTheDemo(t *testing.T) {
	demo := exec.Command(filepath.Join(unpackShipped(t, runtime.GOARCH), "demo"))
	demo.Dir = t.TempDir()
	demo.Env = append(os.Environ(), "BELLOWS_CACHE="+t.TempDir(), "PATH="+pathWithout(t, "go", "mvn", "javac", "gcc", "cc", "make", "git"))
	checkDemo(t, demo)
}

// The clone has what is committed.
func TestShippedCloneRunsTheDemo(t *testing.T) {
	shipped(t, "")
	clone := t.TempDir()
	output(t, ".", "git", "clone", "--quiet", "file://"+toolcache.Root(), clone)
	demo := exec.Command("make", "demo")
	demo.Dir = clone
	demo.Env = append(os.Environ(), "MAKEFLAGS=")
	checkDemo(t, demo)
}

func checkDemo(t *testing.T, demo *exec.Cmd) {
	out := buildtest.Output(t, demo)
	// The TPC-H specification gives the answer to q6 at scale 1 as 123141078.23.
	for _, want := range []string{`q6 answer: 123141078\.2283`, `BellowsScan`, `q1 time: .* same answer`, `q6 time: .* same answer`} {
		line := regexp.MustCompile(want).FindString(out)
		if line == "" {
			t.Fatalf("the demo's output lacks %s:\n%s", want, out)
		}
		t.Log(line)
	}
}

// pathWithout returns a folder with every program on the PATH but these.
func pathWithout(t *testing.T, hidden ...string) string {
	folder := t.TempDir()
	for _, entry := range filepath.SplitList(os.Getenv("PATH")) {
		programs, _ := filepath.Glob(filepath.Join(entry, "*"))
		for _, program := range programs {
			if name := filepath.Base(program); !slices.Contains(hidden, name) {
				must(t, os.Symlink(program, filepath.Join(folder, name)))
				hidden = append(hidden, name)
			}
		}
	}
	return folder
}
