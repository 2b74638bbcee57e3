package eventlog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// internal/qualify/testdata/record.py made these with Spark's own codecs.
var recorded = []string{"small", "small.zstd", "small.lz4", "small.snappy", "small.lzf"}

func fixture(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content)
	w.Close()
	return packed.Bytes()
}

func everyFormat(t testing.TB) map[string][]byte {
	formats := map[string][]byte{"small.gz": gzipped(fixture(t, "small")), "small.lz4.gz": gzipped(fixture(t, "small.lz4"))}
	for _, name := range recorded {
		formats[name] = fixture(t, name)
	}
	return formats
}

func eventsOf(log *Log) (events []Event, gaps Gaps, err error) {
	gaps, err = log.Read(func(int) {}, func(e *Event) { events = append(events, *e) })
	return events, gaps, err
}

func eventsIn(content []byte) ([]Event, Gaps, error) {
	return eventsOf(Stream("the-log", bytes.NewReader(content)))
}

func TestEveryCodecGivesTheSameEvents(t *testing.T) {
	plain := fixture(t, "small")
	want, _, _ := eventsIn(plain)
	tasks := slices.DeleteFunc(slices.Clone(want), func(e Event) bool { return e.Kind != TaskEnd })
	if len(tasks) == 0 || len(tasks) != bytes.Count(plain, []byte(TaskEnd)) || want[0].SparkVersion != "4.1.2" {
		t.Fatalf("read %d tasks in %d events", len(tasks), len(want))
	}
	formats := everyFormat(t)
	formats["from Windows"] = append([]byte("\ufeff"), bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))...)
	formats["without the last line end"] = bytes.TrimSpace(plain)
	for name, content := range formats {
		if got, gaps, err := eventsIn(content); err != nil || gaps.Notes != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %d of %d events, %v, %v", name, len(got), len(want), gaps, err)
		}
	}
}

func TestATruncatedLogIsReadAsFarAsItGoes(t *testing.T) {
	whole, _, _ := eventsIn(fixture(t, "small"))
	for name, content := range everyFormat(t) {
		before := 0
		for size := 0; size < len(content)-40; size += len(content)/60 + 1 {
			got, gaps, err := eventsIn(content[:size])
			if err != nil {
				if before > 0 || !strings.Contains(err.Error(), "the-log") {
					t.Errorf("%s cut at %d: %v", name, size, err)
				}
				continue
			}
			// A cut between two events leaves no sign but the missing end.
			betweenEvents := name == "small" && (content[size-1] == '\n' || content[size] == '\n')
			if len(got) < before || !reflect.DeepEqual(got, whole[:len(got)]) || gaps.Truncated == betweenEvents {
				t.Errorf("%s cut at %d: %d events after %d, %v", name, size, len(got), before, gaps)
			}
			before = len(got)
		}
		if before < len(whole)/2 {
			t.Errorf("%s: the longest cut gave %d of %d events", name, before, len(whole))
		}
	}
}

func TestADamagedLineCostsOnlyItself(t *testing.T) {
	const start, end = `{"Event":"SparkListenerLogStart"}`, `{"Event":"SparkListenerApplicationEnd"}`
	log := start + "\n" + `{"Event":"SparkListenerTaskEnd","Sta` + "\n" + `{"Event":"com.example.Mine","description":{}}` + "\n" + end
	got, gaps, err := eventsIn([]byte(log))
	if err != nil || len(got) != 2 || gaps.Truncated || !slices.Equal(gaps.Notes, []string{"Lines that are no readable event were skipped: 1."}) {
		t.Errorf("got %d events, %v, %v", len(got), gaps, err)
	}
}

func TestWhatIsNoEventLogIsNamed(t *testing.T) {
	for _, content := range []string{"", "a,b\n1,2\n", `{"name":"x"}` + "\n", strings.Repeat("INFO\n", 100), "PAR1\x00\xff", "ZVx"} {
		if _, _, err := eventsIn([]byte(content)); !strings.Contains(fmt.Sprint(err), "the-log is no Spark event log") {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestALongStringIsCutBetweenEscapes(t *testing.T) {
	for padding := range 12 {
		long := strings.Repeat("x", padding) + strings.Repeat(`\u00e9\\\"a`, mostStringBytes/10)
		line := fmt.Sprintf(`{"Event":%q,"App Name":"%s","App ID":"after"}`+"\n", ApplicationStart, long)
		got, gaps, err := eventsIn([]byte(line + line[:len(line)-5]))
		if err != nil || len(got) != 1 || !gaps.Truncated {
			t.Fatalf("padding %d: %d events, %v, %v", padding, len(got), gaps, err)
		}
		if whole := strings.Repeat("x", padding) + strings.Repeat(`é\"a`, mostStringBytes/10); got[0].AppID != "after" ||
			!strings.HasPrefix(whole, got[0].AppName) || len(got[0].AppName) == len(whole) {
			t.Errorf("padding %d: %q after %d bytes", padding, got[0].AppID, len(got[0].AppName))
		}
	}
}

func TestCallsLeaveOutTheNamesOfColumns(t *testing.T) {
	got := callsIn([]byte("HashAggregate(keys=[cos(a)#1, upper(b#2)], functions=[partial_sum(sin(c#3)), max((tan(d) + 1)#4)])"))
	want := []Call{{"HashAggregate", false}, {"upper", false}, {"partial_sum", true}, {"sin", false}, {"max", true}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range everyFormat(f) {
		f.Add(content[:min(len(content), 9000)])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		events, gaps, err := eventsIn(content)
		if err != nil && (len(events) > 0 || !strings.Contains(err.Error(), "the-log")) || gaps.Truncated && gaps.Notes == nil {
			t.Errorf("%d events, %v, %v", len(events), gaps, err)
		}
	})
}
