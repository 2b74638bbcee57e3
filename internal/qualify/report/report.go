// Package report writes what package qualify found, as text, JSON or a page.
package report

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"time"

	"bellows.dev/bellows/internal/qualify"
	"bellows.dev/bellows/internal/view"
)

// Report covers all the logs that were named.
type Report struct {
	Applications []qualify.Application `json:"applications"`
	// Errors has a message for each input that gave no application.
	Errors []string `json:"errors"`
}

// WriteJSON writes one object.
func (r Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(Report{append([]qualify.Application{}, r.Applications...), append([]string{}, r.Errors...)})
}

//go:embed page.html
var page string

// WriteHTML writes a page that has no script and loads nothing.
func (r Report) WriteHTML(w io.Writer) error {
	functions := template.FuncMap{
		"title": title, "percent": percent, "duration": duration, "callKind": callKind, "state": state, "text": view.Line,
		"basis":   func() string { return qualify.GPUBasis },
		"longest": func(all []qualify.Execution) []qualify.Execution { return all[:min(len(all), 20)] },
	}
	return template.Must(template.New("page").Funcs(functions).Parse(page)).Execute(w, r)
}

func title(a qualify.Application) string { return view.Line(cmp.Or(a.Name, a.Log)) }

func state(a qualify.Application) string {
	state := "complete"
	switch {
	case a.Truncated:
		state = "truncated"
	case a.Partial:
		state = "partial"
	case !a.Finished:
		state = "unfinished"
	}
	if a.RanOnBellows {
		state += ", ran on Bellows"
	}
	return state
}

// percent never rounds to all or nothing.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func duration(seconds float64) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Hour, "h"}, {time.Minute, "min"}} {
		if seconds >= 2*unit.size.Seconds() {
			return fmt.Sprintf("%.1f %s", seconds/unit.size.Seconds(), unit.name)
		}
	}
	if seconds < 1 {
		return fmt.Sprintf("%.0f ms", 1000*seconds)
	}
	return fmt.Sprintf("%.1f s", seconds)
}

func callKind(kind qualify.CallKind) string {
	return map[qualify.CallKind]string{
		qualify.NotNative: "always",
		qualify.SomeForms: "for some types or options",
		qualify.Unlisted:  "if it is a UDF: the support table does not list it",
	}[kind]
}
