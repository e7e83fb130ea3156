package recnb_test

import (
	"fmt"
	"log"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

func ExampleTrain() {
	breakfasts := datasets.FromHistories("breakfasts", [][]string{
		{"bread", "butter", "jam", "tea", "milk"},
		{"tea", "milk", "bread", "butter", "jam"},
		{"bread", "butter", "tea", "milk", "jam"},
	})
	run := recnb.Train(recnb.NextItem(breakfasts), models.NewMarkov())
	next, err := run.Recommend("milk", "bread").Top(1).Items()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(next[0].Title)
	// Output: butter
}
