package controllers_test

import (
	"strings"
	"testing"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/submit"
)

func TestTheDriversSummaryReachesTheStatusAsOneLine(t *testing.T) {
	w := newWorld(t)
	w.addNode("a", 1)
	w.startOperator()
	w.apply("job", 1)
	w.untilRunning("job", 1)
	report := func(text string) {
		w.edit(&w.pods("job", submit.RoleDriver)[0], `{"metadata": {"annotations": {"bellows.dev/acceleration": "`+text+`"}}}`)
	}

	report(`one\n\u001b[2Jtwo password=hunter2 ` + strings.Repeat("é", 5000))
	w.until("a summary", func() bool { return w.app("job").Status.Acceleration != "" })
	if got := w.app("job").Status.Acceleration; !strings.HasPrefix(got, "one [2Jtwo password=(redacted) é") || len(got) > 512 {
		t.Errorf("got %q", got)
	}

	const last = "98% of 1,234 operators native in 22 queries"
	report(last)
	w.succeed("job")
	if got := w.untilState("job", v1beta2.StateCompleted).Acceleration; got != last {
		t.Errorf("it ended with %q", got)
	}
}
