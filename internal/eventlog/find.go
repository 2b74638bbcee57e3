// Package eventlog finds Spark's event logs and streams their events, however long a log or one of its lines is.
package eventlog

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Log is one application's file, or the files that Spark rolled it into.
type Log struct {
	Name  string
	parts []part
}

type part struct {
	name      string
	size      int64
	index     int
	compacted bool
	open      func() (io.ReadCloser, error)
}

// Size is the number of bytes that reading the log will report as progress.
func (l *Log) Size() (size int64) {
	for _, p := range l.parts {
		size += p.size
	}
	return size
}

// Stream is a log that can be read once.
func Stream(name string, r io.Reader) *Log {
	return &Log{name, []part{{name: name, open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}}}
}

// Finder collects logs from files, folders and zips. They can be read until it is closed.
type Finder struct {
	logs     []*Log
	byKey    map[string]*Log
	archives []io.Closer
	files    int
}

var rolledName = regexp.MustCompile(`^events_(\d{1,9})_(.+?)(?:\.(?:zstd|lz4|snappy|lzf))?(\.compact)?(?:\.gz)?$`)

// Add takes what it can from a path, and returns an error for each thing there that it cannot open.
func (f *Finder) Add(name string) []error {
	before := f.files
	faults := f.add(filepath.Clean(name))
	if f.files == before && faults == nil {
		return []error{fmt.Errorf("%s has no event log", name)}
	}
	return faults
}

func (f *Finder) add(name string) (faults []error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return []error{err}
	case info.IsDir():
		entries, err := os.ReadDir(name)
		if err != nil {
			return []error{err}
		}
		for _, entry := range entries {
			if !isLeftOut(entry.Name()) {
				faults = append(faults, f.add(filepath.Join(name, entry.Name()))...)
			}
		}
		return faults
	case info.Mode().IsRegular() && isZip(name):
		return f.addZip(name)
	case strings.HasPrefix(info.Name(), statusPrefix):
		f.files++ // A shell has expanded a rolled log's folder.
	default:
		f.addFile(filepath.ToSlash(name), info.Size(), func() (io.ReadCloser, error) { return os.Open(name) })
	}
	return nil
}

const statusPrefix = "appstatus_"

// isLeftOut knows Hadoop's checksums and markers, a rolled log's status, and a compaction that is under way.
func isLeftOut(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, statusPrefix) ||
		strings.HasSuffix(name, ".compact.inprogress")
}

func isZip(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, err = io.ReadFull(file, magic[:])
	return err == nil && string(magic[:]) == "PK\x03\x04"
}

func (f *Finder) addZip(name string) []error {
	archive, err := zip.OpenReader(name)
	if errors.Is(err, zip.ErrFormat) {
		return []error{fmt.Errorf("%s is a zip without its index, so it was cut short: download it again", name)}
	} else if err != nil {
		return []error{fmt.Errorf("%s: %w", name, err)}
	}
	f.archives = append(f.archives, archive)
	for _, file := range archive.File {
		if file.Mode()&fs.ModeDir == 0 && !isLeftOut(path.Base(file.Name)) {
			f.addFile(name+"/"+file.Name, file.FileInfo().Size(), file.Open)
		}
	}
	return nil
}

// addFile groups rolled files by their own names, since their folder may have been renamed, or expanded by a shell.
func (f *Finder) addFile(name string, size int64, open func() (io.ReadCloser, error)) {
	f.files++
	p, key, title := part{name: name, size: size, open: open}, name, name
	if match := rolledName.FindStringSubmatch(path.Base(name)); match != nil {
		p.index, _ = strconv.Atoi(match[1])
		p.compacted = match[3] != ""
		title = path.Dir(name)
		key = title + "\x00" + match[2]
	}
	log := f.byKey[key]
	if log == nil {
		if f.byKey == nil {
			f.byKey = map[string]*Log{}
		}
		log = &Log{Name: title}
		f.byKey[key], f.logs = log, append(f.logs, log)
	}
	if !slices.ContainsFunc(log.parts, func(other part) bool { return other.index == p.index && other.compacted == p.compacted }) {
		log.parts = append(log.parts, p)
	}
}

// Logs returns them in the order in which they were found.
func (f *Finder) Logs() []*Log {
	for _, log := range f.logs {
		// A compacted file stands for those up to its index, which may not have been deleted yet.
		newest := -1
		for _, p := range log.parts {
			if p.compacted {
				newest = max(newest, p.index)
			}
		}
		log.parts = slices.DeleteFunc(log.parts, func(p part) bool { return p.index < newest || p.index == newest && !p.compacted })
		slices.SortFunc(log.parts, func(a, b part) int { return cmp.Compare(a.index, b.index) })
	}
	return f.logs
}

// Close releases the zips.
func (f *Finder) Close() (err error) {
	for _, archive := range f.archives {
		err = errors.Join(err, archive.Close())
	}
	return err
}
