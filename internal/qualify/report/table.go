package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"bellows.dev/bellows/internal/qualify"
	"bellows.dev/bellows/internal/view"
)

const mostRows = 10

// WriteTable writes a row for each application, and then the details of each.
func (r Report) WriteTable(w io.Writer) error {
	if len(r.Applications) == 0 {
		return nil
	}
	t := table{tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)}
	t.row("APPLICATION", "ID", "SPARK", "TASK TIME", "NATIVE", "GPU PAYS", "LOG")
	for _, a := range r.Applications {
		t.row(title(a), cmp.Or(a.ID, "-"), cmp.Or(a.SparkVersion, "-"), duration(a.TaskSeconds), percent(a.NativeShare), a.GPU.Verdict, state(a))
	}
	for _, a := range r.Applications {
		t.details(a)
	}
	t.heading(qualify.GPUBasis)
	return t.Flush()
}

type table struct{ *tabwriter.Writer }

func (t table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = view.Line(cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

func (t table) heading(cells ...string) {
	t.row()
	t.row(cells...)
}

func (t table) more(count int) {
	if count > mostRows {
		t.row(fmt.Sprintf("  %d more are in -o json and -o html.", count-mostRows))
	}
}

func (t table) details(a qualify.Application) {
	t.heading(title(a) + ", from " + a.Log)
	for _, note := range a.Notes {
		t.row("  " + note)
	}
	if a.Tasks == 0 {
		return
	}
	t.row("  That a GPU pays is " + a.GPU.Verdict + ". " + a.GPU.Reason)
	if len(a.Fallbacks) > 0 {
		t.heading("  STAYS IN SPARK", "TIME", "SHARE", "WHY, AND WHAT TO CHANGE")
	}
	for _, f := range a.Fallbacks[:min(len(a.Fallbacks), mostRows)] {
		t.row("  "+f.Operator, duration(f.TaskSeconds), percent(f.Share), f.Reason)
		t.row("", "", "", "  "+f.Advice)
	}
	t.more(len(a.Fallbacks))
	if len(a.Callbacks) > 0 {
		t.heading("  NEEDS THE CALLBACK", "OPERATORS' TIME", "WHEN")
	}
	for _, c := range a.Callbacks[:min(len(a.Callbacks), mostRows)] {
		t.row("  "+c.Function, duration(c.OperatorSeconds), callKind(c.Kind))
	}
	t.more(len(a.Callbacks))
	if len(a.Settings) > 0 {
		t.heading("  SUGGESTED SETTING", "WHY")
	} else if !a.RanOnBellows {
		t.heading("  Too little would run natively to suggest turning the engine on.")
	}
	for _, s := range a.Settings {
		t.row("  "+s.Key+"="+s.Value, s.Reason)
	}
}
