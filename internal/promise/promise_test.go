// Package promise checks that what each release offered is still there. See "What is stable" in docs/architecture.md.
package promise

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var release = flag.String("release", "", "also store today's surfaces as those of this `version`")

// A surface is a list of lines, each a subject and a fact about it. Later releases must keep each line, unless it says
// "SUBJECT requires …". Such a demand on users may be dropped, but only a new subject may bring a new one.
type surface []string

func (s *surface) add(format string, arguments ...any) {
	*s = append(*s, fmt.Sprintf(format, arguments...))
}

func TestReleasesStillHold(t *testing.T) {
	dependOnSources(t)
	today := map[string]surface{
		"chart.txt": chart(t), "commands.txt": commands(t), "crds.txt": crds(t), "go.txt": goPackages(t),
		"metrics.txt": metrics(t), "protocol.txt": protocol(), "settings.txt": settings(t),
	}
	if *release != "" {
		check(t, store(filepath.Join("testdata", *release), today))
	}
	harmless := lines(read(t, "testdata/harmless.txt"))
	for _, path := range glob(t, "testdata/*/*.txt") {
		for _, change := range breaks(lines(read(t, path)), today[filepath.Base(path)]) {
			if !slices.Contains(harmless, change) {
				t.Errorf("%s: %s", path, change)
			}
		}
	}
	if t.Failed() {
		t.Log("Undo these changes. One that can break no user, such as a looser limit, goes in testdata/harmless.txt.")
	}
}

func breaks(released, today surface) (changes []string) {
	subjects := map[string]bool{}
	for _, line := range released {
		subject, isDemand := parse(line)
		subjects[subject] = true
		if !isDemand && !slices.Contains(today, line) {
			changes = append(changes, "lost "+line)
		}
	}
	for _, line := range sorted(today) {
		if subject, isDemand := parse(line); isDemand && subjects[subject] && !slices.Contains(released, line) {
			changes = append(changes, "added "+line)
		}
	}
	return changes
}

func parse(line string) (subject string, isDemand bool) {
	subject, fact, _ := strings.Cut(line, " ")
	return subject, strings.HasPrefix(fact, "requires ")
}

// store fails if the folder exists, since a release cannot take back its word.
func store(folder string, surfaces map[string]surface) error {
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for name, s := range surfaces {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(strings.Join(sorted(s), "\n")+"\n"), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// dependOnSources opens the folders that only child processes read, or go test would reuse a result after they change.
func dependOnSources(t *testing.T) {
	for _, folder := range goList(t, "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "./cmd/...") {
		_, err := os.ReadDir(folder)
		check(t, err)
	}
	read(t, root+"/go.mod")
}

func sorted(s surface) surface { return slices.Compact(slices.Sorted(slices.Values(s))) }

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func glob(t *testing.T, pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func run(t *testing.T, program string, arguments ...string) string {
	command := exec.Command(program, arguments...)
	command.Dir = root
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// goList gives a line for each package and for all that it imports. Notes of downloads, on standard error, stay out.
func goList(t *testing.T, format string, arguments ...string) []string {
	command := exec.Command("go", append([]string{"list", "-deps", "-f", format}, arguments...)...)
	command.Dir, command.Stderr = root, t.Output()
	output, err := command.Output()
	check(t, err)
	return lines(string(output))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
