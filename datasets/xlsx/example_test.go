package xlsx_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/recnb/recnb/datasets"
	_ "github.com/recnb/recnb/datasets/xlsx"
	"github.com/recnb/recnb/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func Example() {
	events, err := datasets.File("../../testdata/clicks.xlsx").Load()
	if err != nil {
		log.Fatal(err)
	}
	for _, item := range events.Item {
		fmt.Println(events.Title(item))
	}
	// Output:
	// tent
	// stove
	// tent
}
