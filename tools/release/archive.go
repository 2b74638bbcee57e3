package main

import (
	"io"
	"io/fs"
	"maps"
	"os"

	"github.com/klauspost/compress/gzip"

	"bellows.dev/bellows/tools/internal/bundle"
)

// fromSource are the checkout's files that an archive holds: the manual, the examples and what the demo runs.
var fromSource = []string{
	"LICENSE", "README.md", "docs/*.*", "docs/*/*.*",
	"examples/gpus/*.*", "examples/pi/*.*", "examples/tpch/*.*",
	"bench/tpc-data", "tools/demo", "tools/fetch", "tools/need", "tools/fetch.d/spark.sh", "tools/fetch.d/tpcgen.sh",
}

var links = bundle.Files{
	"demo":                         {Link: "tools/demo"},
	"bin/kubectl-bellows":          {Link: "bellows"},
	"bin/kubectl_complete-bellows": {Link: "bellows"},
}

func (r release) writeArchive(out io.Writer, build *bundle.Build) error {
	var names []string
	for _, pattern := range fromSource {
		matches, _ := fs.Glob(os.DirFS(r.source), pattern) // The patterns are well formed.
		if len(matches) == 0 {
			return &fs.PathError{Op: "archive", Path: pattern, Err: fs.ErrNotExist}
		}
		names = append(names, matches...)
	}
	files, err := bundle.Collect(r.source, names...)
	if err != nil {
		return err
	}
	if files["NOTICES.txt"], err = bundle.Read(r.notices); err != nil {
		return err
	}
	for _, part := range []bundle.Files{build.Programs, build.Jars, build.NVRTC, links} {
		maps.Copy(files, part)
	}
	compressed := gzip.NewWriter(out)
	if err := files.Under(r.name()).WriteTar(compressed); err != nil {
		return err
	}
	return compressed.Close()
}
