package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"bellows.dev/bellows/internal/install"
	"bellows.dev/bellows/internal/local"
	"bellows.dev/bellows/internal/version"
)

func installations() (local.Spark, install.Root, error) {
	spark, err := local.FindSpark(os.Getenv("SPARK_HOME"))
	if err != nil {
		return local.Spark{}, "", err
	}
	bellows, err := install.Own()
	return spark, bellows, err
}

func confCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "conf",
		Short: "Print the defaults of the Spark at SPARK_HOME, with the engine turned on",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			spark, bellows, err := installations()
			if err != nil {
				return err
			}
			properties, err := spark.EngineProperties(bellows)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), properties.File())
			return err
		},
	}
}

func injectCommand() *cobra.Command {
	var nvrtc bool
	command := &cobra.Command{
		Use:   "inject DIR",
		Short: "Copy the plugin and the engine into a folder",
		Args:  oneArgument,
		RunE: func(_ *cobra.Command, arguments []string) error {
			bellows, err := install.Own()
			if err != nil {
				return err
			}
			if nvrtc {
				return bellows.Inject(arguments[0], install.NVRTC...)
			}
			return bellows.Inject(arguments[0])
		},
	}
	command.Flags().BoolVar(&nvrtc, "nvrtc", false, "also copy NVRTC, which the engine needs to use a GPU")
	return command
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), version.Line("bellows"))
		},
	}
}
