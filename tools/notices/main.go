// Command notices prints the licences of the libraries in some Go programs and in the plugin: notices PROTOBUF_JAR PACKAGE...
package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Each line is a library, a package's folder and the library's top folder.
const listing = `{{if .Standard}}Go{{"\t"}}{{.Root}}{{"\t"}}{{.Root}}` +
	`{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}{{"\t"}}{{.Dir}}{{"\t"}}{{.Module.Dir}}{{end}}`

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)(-\w+)?(\.(md|txt))?$`)

// notices are the texts of each library's files.
type notices map[string]map[string][]byte

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(arguments []string, out io.Writer) error {
	if len(arguments) < 2 {
		return errors.New("name protobuf-java's jar and then the Go packages")
	}
	found := notices{}
	if err := errors.Join(found.addProtobuf(arguments[0]), found.addGo(arguments[1:])); err != nil {
		return err
	}
	return found.write(out)
}

// addProtobuf takes the licence from the head of a schema, since the jar has no other copy.
func (n notices) addProtobuf(file string) error {
	jar, err := zip.OpenReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	defer jar.Close()
	schema, err := fs.ReadFile(jar, "google/protobuf/any.proto")
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	head, _, _ := bytes.Cut(schema, []byte("\n\n"))
	n[strings.TrimSuffix(filepath.Base(file), ".jar")] = map[string][]byte{"LICENSE": head}
	return nil
}

// addGo also looks in the folders between a package and its module, where copied code keeps its own licence.
func (n notices) addGo(packages []string) error {
	list := exec.Command("go", append([]string{"list", "-deps", "-f", listing}, packages...)...)
	list.Stderr = os.Stderr
	lines, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	for line := range strings.Lines(string(lines)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		library, top := fields[0], fields[2]
		if n[library] == nil {
			n[library] = map[string][]byte{}
		}
		for folder := fields[1]; strings.HasPrefix(folder, top); folder = filepath.Dir(folder) {
			if err := n.addFolder(library, top, folder); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n notices) addFolder(library, top, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if file := filepath.Join(folder, entry.Name()); !entry.IsDir() && noticeName.MatchString(entry.Name()) {
			if n[library][file[len(top)+1:]], err = os.ReadFile(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// write gives each text once, under the names of all the files that have it.
func (n notices) write(out io.Writer) error {
	names := map[string][]string{}
	for library, files := range n {
		if len(files) == 0 {
			return fmt.Errorf("%s has no licence file", library)
		}
		for name, text := range files {
			names[string(text)] = append(names[string(text)], library+": "+name)
		}
	}
	var sections []string
	for text, files := range names {
		slices.Sort(files)
		sections = append(sections, fmt.Sprintf("\n%s\n%s\n\n%s\n", strings.Repeat("=", 80), strings.Join(files, "\n"), strings.TrimRight(text, "\n")))
	}
	slices.Sort(sections)
	_, err := io.WriteString(out, "Bellows's programs and jars contain these libraries, under these licences.\n"+strings.Join(sections, ""))
	return err
}
