// Command bellows submits, follows, runs and renders SparkApplications, and shows how a cluster is shared.
// It is also a plugin for kubectl.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"bellows.dev/bellows/internal/manifest"
	"bellows.dev/bellows/internal/remote"
	"bellows.dev/bellows/internal/view"
)

func main() {
	root := invokedAs(os.Args[0], os.Args[1:])
	if err := root.Execute(); err != nil {
		say(root, err.Error())
		os.Exit(exitCode(err))
	}
}

// invokedAs makes the command for the name that it runs under, which may be one of kubectl's for a plugin.
func invokedAs(program string, arguments []string) *cobra.Command {
	root := rootCommand()
	switch filepath.Base(program) {
	case "kubectl_complete-bellows":
		arguments = append([]string{cobra.ShellCompRequestCmd}, arguments...)
		fallthrough
	case "kubectl-bellows":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl bellows"}
		root.CompletionOptions.DisableDefaultCmd = true // kubectl's own script covers its plugins.
	}
	root.SetArgs(arguments)
	return root
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "bellows",
		Short:         "Run Apache Spark on GPUs and a native engine",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Applications on a cluster:", submitCommand(), listCommand(), statusCommand(), logsCommand(), portForwardCommand(), deleteCommand())
	group("The cluster:", append(viewCommands(), releaseGatesCommand())...)
	group("This machine:", runCommand(), renderCommand(), confCommand(), doctorCommand(), qualifyCommand(), simulateCommand(), convertCommand(), injectCommand(), versionCommand())
	return root
}

func exitCode(err error) int {
	exit, isExit := errors.AsType[*exec.ExitError](err)
	switch {
	case isExit && exit.ExitCode() > 0:
		return exit.ExitCode()
	case errors.Is(err, remote.ErrFailed):
		return 2
	case errors.Is(err, remote.ErrDeleted):
		return 3
	}
	return 1
}

// oneArgument is cobra.ExactArgs(1) with a message that shows the usage. What follows -- is not counted.
func oneArgument(command *cobra.Command, arguments []string) error {
	count := len(arguments)
	if command.Name() == "run" && command.ArgsLenAtDash() >= 0 {
		count = command.ArgsLenAtDash()
	}
	if count != 1 {
		return fmt.Errorf("usage: %s", command.UseLine())
	}
	return nil
}

// openInput opens a file, or standard input for "-".
func openInput(command *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(command.InOrStdin()), nil
	}
	return os.Open(path)
}

// readManifest reads an input, and prints its warnings.
func readManifest(command *cobra.Command, path string, read func(io.Reader) (*manifest.File, error)) (*manifest.File, error) {
	input, err := openInput(command, path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	file, err := read(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	warn(command, file.Warnings)
	return file, nil
}

func warn(command *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		say(command, "warning: "+warning)
	}
}

// say writes a message, which may quote a file or the cluster, to standard error.
func say(command *cobra.Command, message string) {
	command.PrintErrln("bellows:", view.Text(message))
}
