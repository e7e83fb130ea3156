package graphs_test

import (
	"fmt"
	"log"

	"github.com/recnb/recnb/recnb/graphs"
)

// One user clicks items 1 to 5. The last click is a label, so no graph knows of it.
func Example() {
	past, err := graphs.NewPast([][]int32{nil, {1, 2, 3, 4, 5}}, []int{0, 4}, 5)
	if err != nil {
		log.Fatal(err)
	}
	g, err := graphs.Cooccurrence(past, graphs.DefaultCooccurrence())
	if err != nil {
		log.Fatal(err)
	}
	for e := range g.Edges() {
		fmt.Println(e.From, "and", e.To, "weigh", e.Weight)
	}
	index, err := graphs.NewTriangleIndex(g, nil, graphs.DefaultIndex())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("item 1 is in", index.Of(1, 0), "and next to", index.Of(1, 1))
	// Output:
	// 1 and 2 weigh 1
	// 1 and 3 weigh 1
	// 2 and 3 weigh 2
	// 2 and 4 weigh 1
	// 3 and 4 weigh 1
	// item 1 is in [[1 2 3]] and next to [[2 3 4]]
}
