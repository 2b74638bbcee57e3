package eventlog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func find(t *testing.T, paths ...string) ([]*Log, error) {
	var finder Finder
	t.Cleanup(func() { finder.Close() })
	var faults []error
	for _, path := range paths {
		faults = append(faults, finder.Add(path)...)
	}
	return finder.Logs(), errors.Join(faults...)
}

func folderWith(t *testing.T, files map[string][]byte) string {
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestTheHistoryServersZipOfElevenRolledFiles(t *testing.T) {
	logs, err := find(t, "testdata/download.zip")
	if err != nil || len(logs) != 1 {
		t.Fatal(logs, err)
	}
	var got []Event
	var progress int64
	gaps, err := logs[0].Read(func(bytes int) { progress += int64(bytes) }, func(e *Event) { got = append(got, *e) })
	if want, _, _ := eventsIn(fixture(t, "small")); err != nil || gaps.Notes != nil || !reflect.DeepEqual(got, want) || progress != logs[0].Size() {
		t.Errorf("%d of %d events, %d of %d bytes, %v, %v", len(got), len(want), progress, logs[0].Size(), gaps, err)
	}
}

func TestACompactedFileReplacesThoseBeforeIt(t *testing.T) {
	const rolled = "eventlog_v2_small/"
	stale := []byte(`{"Event":"SparkListenerApplicationStart","App Name":"stale"}`)
	files := map[string][]byte{rolled + "events_7_small.zstd": stale, rolled + "events_8_small.zstd": stale, rolled + ".events_9_small.zstd.crc": stale}
	for _, name := range []string{"events_8_small.zstd.compact", "events_9_small.zstd", "events_11_small.zstd", "appstatus_small"} {
		files[rolled+name] = fixture(t, rolled+name)
	}
	folder := folderWith(t, files)
	expanded, _ := filepath.Glob(filepath.Join(folder, rolled, "[^.]*"))
	for _, paths := range [][]string{{folder}, expanded} {
		logs, err := find(t, paths...)
		if err != nil || len(logs) != 1 {
			t.Fatal(logs, err)
		}
		events, gaps, err := eventsOf(logs[0])
		notes := strings.Join(gaps.Notes, " ")
		if err != nil || events[0].Kind != LogStart || events[len(events)-1].Kind != ApplicationEnd || strings.Contains(fmt.Sprint(events), "stale") ||
			!strings.Contains(notes, "compacted the log up to file 8") || !strings.Contains(notes, "lacks 1 of its files before events_11") {
			t.Errorf("%v: %d events, %q, %v", paths, len(events), notes, err)
		}
	}
}

func TestOneBadPathDoesNotLoseTheOthers(t *testing.T) {
	folder := folderWith(t, map[string][]byte{
		"a.lz4.inprogress": fixture(t, "small.lz4"), "cut.zip": fixture(t, "download.zip")[:9000], "day/b": fixture(t, "small"),
	})
	empty := t.TempDir()
	logs, err := find(t, "missing", folder, empty, filepath.Join(folder, "day/b"))
	if len(logs) != 2 {
		t.Errorf("found %d logs", len(logs))
	}
	for _, want := range []string{"missing: no such file", "cut.zip is a zip without its index", empty + " has no event log"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}
