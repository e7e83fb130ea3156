package graphs

import "fmt"

// NeighbourTable lists up to K neighbours of each node, heaviest first, padded with zeros.
type NeighbourTable struct {
	K       int
	IDs     []int32   // [nodes, K]
	Weights []float32 // [nodes, K]
}

func newNeighbourTable(nodes, k int) NeighbourTable {
	return NeighbourTable{k, make([]int32, nodes*k), make([]float32, nodes*k)}
}

// Heaviest lists the k heaviest neighbours of each node. Of equal weights, the lower node comes first.
func (g Graph) Heaviest(k int) (NeighbourTable, error) {
	if k < 1 {
		return NeighbourTable{}, fmt.Errorf("the number of neighbours is %d, want at least 1", k)
	}
	if err := g.check(); err != nil {
		return NeighbourTable{}, err
	}
	table := newNeighbourTable(g.Nodes(), k)
	g.eachHeaviest(k, func(node int32, heaviest []ranked) {
		for i, r := range heaviest {
			table.IDs[int(node)*k+i], table.Weights[int(node)*k+i] = r.key[0], r.score
		}
	})
	return table, nil
}

func rankNeighbour(node int32, weight float32) ranked { return ranked{weight, [3]int32{node}} }

// eachHeaviest visits every node in parallel with its k heaviest neighbours, in a slice that is reused.
func (g Graph) eachHeaviest(k int, visit func(node int32, heaviest []ranked)) {
	inParallel(g.Nodes(), func() func(int32) {
		var best top
		return func(node int32) {
			best.reset(k)
			neighbours, weights := g.Row(node)
			for i, other := range neighbours {
				best.add(rankNeighbour(other, weights[i]))
			}
			visit(node, best.sorted())
		}
	})
}

// pruned keeps an edge if it is among the k heaviest of either end. A k of 0 keeps all.
func (g Graph) pruned(k int) Graph {
	if k == 0 {
		return g
	}
	lightest := make([]ranked, g.Nodes())
	g.eachHeaviest(k, func(node int32, heaviest []ranked) {
		if len(heaviest) > 0 {
			lightest[node] = heaviest[len(heaviest)-1]
		}
	})
	return g.filtered(func(e Edge) bool {
		return rankNeighbour(e.To, e.Weight).notAfter(lightest[e.From]) || rankNeighbour(e.From, e.Weight).notAfter(lightest[e.To])
	})
}
