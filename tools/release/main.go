// Command release writes a release's archives, jars, bill of materials and checksums. See docs/release.md.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"bellows.dev/bellows/tools/internal/bundle"
)

const checksums = "SHA256SUMS"

type release struct {
	version, dist, shaded, notices, source, out string
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "the release's version")
	flag.StringVar(&r.dist, "dist", "", "a build's folder for each processor, with commas")
	flag.StringVar(&r.shaded, "shaded", "", "the file in which Maven listed the libraries inside the jars")
	flag.StringVar(&r.notices, "notices", "", "the file with the libraries' licences")
	flag.StringVar(&r.source, "source", ".", "the checkout")
	flag.StringVar(&r.out, "out", "dist/release", "the folder to write to; the files already there get checksums too")
	flag.Parse()
	if err := r.write(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r release) write() error {
	if r.version == "" || r.dist == "" || r.shaded == "" || r.notices == "" {
		return errors.New("--version, --dist, --shaded and --notices are required; make release gives them")
	}
	builds, err := bundle.LoadAll(strings.Split(r.dist, ","))
	if err != nil {
		return err
	}
	if err := r.writeJars(builds); err != nil {
		return err
	}
	if err := r.create(r.name()+".cdx.json", func(out io.Writer) error { return r.writeMaterials(out, builds) }); err != nil {
		return err
	}
	for _, build := range builds {
		name := fmt.Sprintf("%s-linux-%s.tar.gz", r.name(), build.Arch)
		if err := r.create(name, func(out io.Writer) error { return r.writeArchive(out, build) }); err != nil {
			return err
		}
	}
	return r.create(checksums, r.writeChecksums)
}

func (r release) name() string { return "bellows-" + r.version }

func (r release) create(name string, write func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(r.out, name))
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func (r release) writeChecksums(out io.Writer) error {
	entries, err := os.ReadDir(r.out)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == checksums {
			continue
		}
		data, err := os.ReadFile(filepath.Join(r.out, entry.Name()))
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%x  %s\n", sha256.Sum256(data), entry.Name()); err != nil {
			return err
		}
	}
	return nil
}
