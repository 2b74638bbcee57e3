package promise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// These match the help of Cobra and of the flag package. A flag's value has a name, and "[=" if it may be left out.
	commandLine = regexp.MustCompile(`(?m)^  ([a-z][-a-z]*)  *[A-Z]`)
	flagLine    = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?--?(\w[-\w]*)( \S+)?`)
)

func commands(t *testing.T) (s surface) {
	folder := t.TempDir()
	for _, program := range []string{"bellows", "operator", "agent", "executor"} {
		// Unlike go build, go run caches what it links, which is most of this test's time.
		run(t, "go", "run", "-exec", `sh -c 'cp "$0" "$1"'`, "./cmd/"+program, filepath.Join(folder, program))
		s = append(s, ofCommand([]string{program}, func(words []string) string {
			return run(t, filepath.Join(folder, program), slices.Concat(words, []string{"--help"})...)
		})...)
	}
	return s
}

func ofCommand(words []string, help func(words []string) string) surface {
	command, text := strings.Join(words, " "), help(words[1:])
	s := surface{command}
	_, text, _ = strings.Cut(text, "Usage")
	for _, match := range flagLine.FindAllStringSubmatch(text, -1) {
		for _, name := range strings.Fields(match[1] + " --" + match[2]) {
			if match[3] == "" || strings.Contains(match[3], "[=") {
				s.add("%s %s", command, name)
			}
			if match[3] != "" {
				s.add("%s %s VALUE", command, name)
			}
		}
	}
	for _, match := range commandLine.FindAllStringSubmatch(text, -1) {
		s = append(s, ofCommand(append(strings.Fields(command), match[1]), help)...)
	}
	return s
}

// settings reads the operator's lists, which a test of submit keeps in step with Settings.scala.
func settings(t *testing.T) surface { return ofSettings(t, read(t, root+"/submit/known.go")) }

func ofSettings(t *testing.T, source string) (s surface) {
	prefixes := map[string][]string{"pluginSettings": {""}, "choiceSettings": {"driver.gpu.", "executor.gpu."}}
	for _, variable := range find[*ast.ValueSpec](parseGo(t, source)) {
		for _, prefix := range prefixes[variable.Names[0].Name] {
			for _, name := range texts(variable) {
				s.add("spark.bellows.%s%s", prefix, name)
			}
		}
	}
	return s
}

// metrics reads the source, since a registry shows only the metrics that have a value.
func metrics(t *testing.T) (s surface) {
	check(t, filepath.WalkDir(root+"/controllers", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			s = append(s, ofMetrics(t, read(t, path))...)
		}
		return err
	}))
	return s
}

func ofMetrics(t *testing.T, source string) (s surface) {
	for _, call := range find[*ast.CallExpr](parseGo(t, source)) {
		words := texts(call)
		if len(words) == 0 || !strings.HasPrefix(words[0], "bellows_") {
			continue
		}
		s.add("%s", words[0])
		for _, literal := range find[*ast.CompositeLit](call) {
			if _, isList := literal.Type.(*ast.ArrayType); isList {
				for _, label := range texts(literal) {
					s.add("%s label %s", words[0], label)
				}
			}
		}
	}
	return s
}

func parseGo(t *testing.T, source string) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	check(t, err)
	return file
}

func find[T ast.Node](within ast.Node) (found []T) {
	for node := range ast.Preorder(within) {
		if typed, matches := node.(T); matches {
			found = append(found, typed)
		}
	}
	return found
}

func texts(within ast.Node) (found []string) {
	for _, literal := range find[*ast.BasicLit](within) {
		if literal.Kind == token.STRING {
			found = append(found, strings.Trim(literal.Value, `"`))
		}
	}
	return found
}
