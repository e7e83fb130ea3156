package main

import (
	"github.com/spf13/cobra"

	"github.com/recnb/recnb/datasets"
)

func fetchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fetch",
		Short: "Download every data set of the catalogue that is missing",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return datasets.FetchAll() },
	}
}
