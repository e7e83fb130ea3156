package datasets_test

import (
	"fmt"
	"log"

	"github.com/recnb/recnb/datasets"
)

func Example() {
	clicks := datasets.File("../testdata/clicks.csv") // reads nothing yet
	events, err := clicks.Load()
	if err != nil {
		log.Fatal(err)
	}
	parts, err := clicks.DefaultSplit().Assign(events)
	if err != nil {
		log.Fatal(err)
	}
	ann, _ := events.Users.Index("ann")
	for event, end := events.Span(ann); event < end; event++ {
		fmt.Println(events.Title(events.Item[event]), parts[event])
	}
	// Output:
	// tent train
	// stove valid
	// tent test
}

func ExampleShop() {
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 200 })
	truth, err := shop.Truth()
	if err != nil {
		log.Fatal(err)
	}
	pair := truth.Pairs[0]
	fmt.Println(shop.Name())
	fmt.Println(truth.Log.Title(pair.Trigger), "->", truth.Log.Title(pair.Complement))
	// Output:
	// Simulated shop (Shoppers=200)
	// Alder tent -> Alder sleeping bag
}
