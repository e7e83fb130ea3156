package plots_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/recnb/recnb/plots"
)

func ExampleSave() {
	folder, err := os.MkdirTemp("", "figures")
	if err != nil {
		log.Fatal(err)
	}
	curve := plots.Lines{
		Title:  "Training loss",
		X:      plots.Axis{Label: "epoch"},
		Y:      plots.Axis{Label: "loss", Log: true},
		Series: []plots.Series{{X: []float64{1, 2, 3}, Y: []float64{6.1, 2.4, 1.9}}},
	}
	fmt.Println(plots.Save(filepath.Join(folder, "loss.pdf"), curve), os.RemoveAll(folder))
	// Output: <nil> <nil>
}

func ExampleTable() {
	text, err := plots.Render(plots.Table{
		Columns: []string{"item", "views", "share"},
		Rows: [][]plots.Cell{
			{plots.Text("007"), plots.Count(12000), plots.Number(0.75, 2)},
			{plots.Text("1e3"), plots.Count(4000), plots.Number(0.25, 2)},
		},
	}, plots.Plain)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// item   views  share
	// 007   12,000   0.75
	// 1e3    4,000   0.25
}
