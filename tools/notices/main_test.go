package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bellows.dev/bellows/tools/internal/buildtest"
)

func jar(t *testing.T, entry string) string {
	file := filepath.Join(t.TempDir(), "protobuf-java-4.0.jar")
	buildtest.Must(t, os.WriteFile(file, buildtest.Jar(t, entry), 0o600))
	return file
}

func TestEveryLibraryOfTheProgramsHasItsLicence(t *testing.T) {
	var out strings.Builder
	buildtest.Must(t, run([]string{jar(t, "google/protobuf/any.proto"), "bellows.dev/bellows/cmd/..."}, &out))
	for _, want := range []string{
		`Go: LICENSE\n(.+\n)*\nCopyright 2009 The Go Authors`,
		`k8s.io/client-go \S+: LICENSE\n(.+\n)*\n+ +Apache License`,
		`github.com/apache/arrow-go/v18 \S+: NOTICE.txt\n`,
		`github.com/klauspost/compress \S+: zstd/internal/xxhash/LICENSE.txt\n`,
		`protobuf-java-4.0: LICENSE\n\ngoogle/protobuf/any.proto\n`,
	} {
		if !regexp.MustCompile(`(?m)^` + want).MatchString(out.String()) {
			t.Errorf("the notices lack %s", want)
		}
	}
	if strings.Contains(out.String(), "bellows.dev/bellows") {
		t.Error("Bellows is listed as its own library")
	}
}

func TestAMissingLicenceStopsTheRelease(t *testing.T) {
	for want, err := range map[string]error{
		"example.com/bare has no licence file": notices{"example.com/bare": {}}.write(io.Discard),
		"any.proto":                            run([]string{jar(t, "Other.class"), "fmt"}, io.Discard),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
