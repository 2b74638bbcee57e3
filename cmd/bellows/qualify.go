package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bellows.dev/bellows/internal/eventlog"
	"bellows.dev/bellows/internal/qualify"
	"bellows.dev/bellows/internal/qualify/report"
)

// qualifyHeapBytes makes the collector work harder, rather than let the heap double, while a huge plan is held.
const qualifyHeapBytes = 128 << 20

func qualifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "qualify EVENTLOG...",
		Short: "Estimate from Spark's event logs what the engine would run",
		Long: "Estimate from Spark's event logs what the engine would run, and whether a GPU would pay.\n" +
			"EVENTLOG is a file, a rolled log's folder, a folder of logs, a History Server's zip, or - for standard input.",
	}
	format := outputFlag(command, "table", "json", "html")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		if os.Getenv("GOMEMLIMIT") == "" {
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(qualifyHeapBytes))
		}
		applications, faults := qualifyLogs(command, paths)
		result := report.Report{Applications: applications}
		for _, fault := range faults {
			result.Errors = append(result.Errors, fault.Error())
		}
		write := map[string]func(io.Writer) error{"table": result.WriteTable, "json": result.WriteJSON, "html": result.WriteHTML}
		return errors.Join(append(faults, write[format.value](command.OutOrStdout()))...)
	}
	return command
}

func qualifyLogs(command *cobra.Command, paths []string) (applications []qualify.Application, faults []error) {
	var finder eventlog.Finder
	defer finder.Close()
	var logs []*eventlog.Log
	for _, path := range paths {
		if path == "-" {
			logs = append(logs, eventlog.Stream("standard input", command.InOrStdin()))
		} else {
			faults = append(faults, finder.Add(path)...)
		}
	}
	logs = append(logs, finder.Logs()...)

	progress := progressBar(command.ErrOrStderr(), logs)
	defer progress.Close()
	// The bar refuses bytes beyond its total, which a log that is still being written has.
	advance := func(bytes int) { _ = progress.Add(bytes) }
	for _, log := range logs {
		found, err := qualify.Read(log, advance)
		if applications = append(applications, found...); err != nil {
			faults = append(faults, err)
		}
	}
	return applications, faults
}

// progressBar shows nothing unless it writes to a terminal.
func progressBar(w io.Writer, logs []*eventlog.Log) *progressbar.ProgressBar {
	const unknown = -1
	var total int64
	for _, log := range logs {
		total += log.Size()
	}
	file, isFile := w.(*os.File)
	return progressbar.NewOptions64(cmp.Or(total, unknown),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription("Reading"),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}
