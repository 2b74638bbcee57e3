package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"bellows.dev/bellows/internal/qualify/report"
)

const smallLog = "../../internal/eventlog/testdata/small"

func TestQualifyReportsTheGoodLogsAndNamesTheBad(t *testing.T) {
	out, messages, err := bellows("", "qualify", "-o", "json", "main.go", smallLog+".lz4", "../../internal/qualify/testdata/bellows.zstd")
	var got report.Report
	check(t, json.Unmarshal([]byte(out), &got))
	if !strings.Contains(fmt.Sprint(err), "main.go is no Spark event log") || len(got.Errors) != 1 || messages != "" {
		t.Errorf("got %v, %q and %q", err, got.Errors, messages)
	}
	if len(got.Applications) != 2 || got.Applications[0].Name != "small" || !got.Applications[1].RanOnBellows {
		t.Errorf("got %+v", got.Applications)
	}
}

func TestQualifyKeepsTheTextOfALogAsText(t *testing.T) {
	log, err := os.ReadFile(smallLog)
	check(t, err)
	const name = `<script>x</script>\u001b[2J\tend`
	marked := strings.NewReplacer(`"App Name":"`, `"App Name":"`+name, `"App ID":"`, `"App ID":"`+name,
		`"description":"`, `"description":"`+name, `"nodeName":"Range"`, `"nodeName":"`+name+`"`).Replace(string(log[:len(log)-10]))
	for format, want := range map[string]string{"table": `<script>x</script>\x1b[2J end`, "html": `&lt;script&gt;x&lt;/script&gt;\x1b[2J end`} {
		out, _, err := bellows(marked, "qualify", "-o", format, "-")
		if err != nil || strings.Count(out, want) < 4 || strings.Contains(out, "\x1b") || format == "html" && strings.Contains(out, "<script") {
			t.Errorf("%s: %v\n%s", format, err, out)
		}
		if !strings.Contains(out, "is truncated") || !strings.Contains(out, "No real GPU has been measured") {
			t.Errorf("%s does not say that the log is cut, or what the verdict rests on:\n%s", format, out)
		}
	}
}
