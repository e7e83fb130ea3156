package plots

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/mds"
)

// place is where a network's node and its label lie, in pixels from the plot's top left corner.
type place struct {
	xy
	side       side
	dot, label box // with their margins; without a label, both are the dot's
}

func (p place) overlaps(o place) bool {
	return p.dot.overlaps(o.dot) || p.dot.overlaps(o.label) || p.label.overlaps(o.dot) || p.label.overlaps(o.label)
}

// arrangement places a network's nodes. It starts them in the cells of a grid, where none overlap, and then makes only
// moves that keep it so.
type arrangement struct {
	area    box
	sizes   []xy // of the labels
	edges   []Edge
	edgesAt [][]Edge    // by node, leading from it
	hops    [][]float64 // between any two nodes
	hop     float64     // the length that suits one hop
	places  []place
}

const (
	nodeMargin    = 4
	roomyDistance = 70
	// What a fault costs, against about 1 for an edge of twice or none of its length.
	crossingCost     = 0.5
	narrowAngleCost  = 1.5
	crowdingCost     = 6 // if two nodes were at one spot, falling to 0 at roomyDistance
	throughLabelCost = 4
	throughNodeCost  = 20
)

// arrange returns the nodes' places and the height of the plot that holds them.
func arrange(labels [][]string, edges []Edge) ([]place, float64) {
	a := &arrangement{edges: edges, edgesAt: make([][]Edge, len(labels)), places: make([]place, len(labels))}
	for _, lines := range labels {
		a.sizes = append(a.sizes, smallStyle.extent(lines))
	}
	for _, e := range edges {
		a.edgesAt[e.From] = append(a.edgesAt[e.From], e)
		a.edgesAt[e.To] = append(a.edgesAt[e.To], Edge{e.To, e.From, e.Weight, e.Highlight})
	}
	cells := a.makeRoom()
	if len(labels) > 0 {
		a.countHops()
		a.start(cells)
		a.improve()
		a.crop()
	}
	return a.places, a.area.bottom
}

func (a *arrangement) placeAt(node int, at xy, s side) place {
	p := place{xy: at, side: s, dot: box{at.x, at.y, at.x, at.y}.grown(nodeRadius + nodeMargin)}
	if p.label = p.dot; a.sizes[node].y > 0 {
		p.label = s.box(at, nodeRadius, a.sizes[node]).grown(nodeMargin)
	}
	return p
}

// makeRoom sets the area, and returns a spot in each cell of a grid on which any node fits with its label below.
func (a *arrangement) makeRoom() []xy {
	const sparseness, lowest = 3.2, 160 // the area over what the nodes cover; the least height
	cell, covered := xy{1, 1}, 0.0
	for node := range a.sizes {
		p := a.placeAt(node, xy{}, below)
		b := p.dot.with(p.label)
		cell, covered = xy{max(cell.x, b.width()+1), max(cell.y, b.height()+1)}, covered+b.width()*b.height()
	}
	nodes, columns := float64(len(a.sizes)), math.Floor(textWidth/cell.x)
	height := math.Ceil(max(lowest, 100*math.Sqrt(min(nodes, 36)), sparseness*covered/textWidth, math.Ceil(nodes/columns)*cell.y+1))
	a.area = box{0, 0, textWidth, height}
	var spots []xy
	for row := 0.0; nodes > 0 && (row+1)*cell.y <= height; row++ {
		for column := range int(columns) {
			spots = append(spots, xy{(float64(column) + 0.5) * textWidth / columns, row*cell.y + nodeRadius + nodeMargin})
		}
	}
	return spots
}

// countHops puts nodes that no path joins one hop farther apart than any others.
func (a *arrangement) countHops() {
	const unjoined = -1
	farthest := 0.0
	for from := range a.places {
		hops := slices.Repeat([]float64{unjoined}, len(a.places))
		hops[from] = 0
		for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
			for _, e := range a.edgesAt[queue[0]] {
				if hops[e.To] == unjoined {
					hops[e.To], queue = hops[e.From]+1, append(queue, e.To)
				}
			}
		}
		a.hops, farthest = append(a.hops, hops), max(farthest, slices.Max(hops))
	}
	var total float64
	for _, hops := range a.hops {
		for to := range hops {
			if hops[to] == unjoined {
				hops[to] = farthest + 1
			}
			total += hops[to]
		}
	}
	// Two random points of a square are about half its side apart.
	meanHops := max(1, total/float64(max(1, len(a.places)*(len(a.places)-1))))
	a.hop = 0.55 * math.Sqrt(a.area.width()*a.area.height()) / meanHops
}

// start gives each node the free spot nearest to where classical scaling of the hops puts it.
func (a *arrangement) start(spots []xy) {
	var scaled mat.Dense
	dimensions, _ := mds.TorgersonScaling(&scaled, nil, mat.NewSymDense(len(a.hops), slices.Concat(a.hops...)))
	for node := range a.places {
		var offset [2]float64
		for d := range min(dimensions, 2) {
			offset[d] = a.hop * scaled.At(node, d)
		}
		wanted, nearest := xy{a.area.right/2 + offset[0], a.area.bottom/2 + offset[1]}, 0
		for i, spot := range spots {
			if spot.distance(wanted) < spots[nearest].distance(wanted) {
				nearest = i
			}
		}
		a.places[node] = a.placeAt(node, spots[nearest], below)
		spots = slices.Delete(spots, nearest, nearest+1)
	}
}

// improve is simulated annealing: it tries ever shorter moves, and takes ever fewer of those that raise the cost.
func (a *arrangement) improve() {
	const movesPerNode, mostTests = 1500, 4e7
	const heat = 10 // at first, enough to pull a label out from among its edges
	nodes, edges := len(a.places), len(a.edges)
	testsPerMove := (1 + 2*edges/nodes) * (nodes + edges)
	moves := min(movesPerNode*nodes, mostTests/testsPerMove)
	random := rand.New(rand.NewPCG(1, 1))
	for move := range moves {
		left := 1 - float64(move)/float64(moves)
		node, reach := move%nodes, 4+2*a.hop*left*random.Float64()
		before := a.places[node]
		at, s := xy{before.x + reach*random.NormFloat64(), before.y + reach*random.NormFloat64()}, before.side
		if random.IntN(2) == 0 {
			s = sides[random.IntN(len(sides))]
		}
		after := a.placeAt(node, xy{math.Round(at.x), math.Round(at.y)}, s)
		if a.free(node, after) && a.cost(node, after) < a.cost(node, before)+heat*left*left*random.ExpFloat64() {
			a.places[node] = after
		}
	}
}

// crop drops the empty room above and below, and centres what is left.
func (a *arrangement) crop() {
	used := a.places[0].dot
	for _, p := range a.places {
		used = used.with(p.dot).with(p.label)
	}
	shift := xy{math.Trunc((a.area.right - used.right - used.left) / 2), -math.Floor(used.top)}
	for node, p := range a.places {
		a.places[node] = a.placeAt(node, xy{p.x + shift.x, p.y + shift.y}, p.side)
	}
	a.area.bottom = math.Ceil(used.bottom + shift.y)
}

func (a *arrangement) free(node int, p place) bool {
	if !a.area.contains(p.dot) || !a.area.contains(p.label) {
		return false
	}
	for other := range a.places {
		if other != node && p.overlaps(a.places[other]) {
			return false
		}
	}
	return true
}

// cost is the part of the picture's cost that depends on one node's place: distances that disagree with the hops,
// nodes that crowd, edges that cross or part at a narrow angle, and edges through nodes and labels.
func (a *arrangement) cost(node int, p place) (cost float64) {
	for other := range a.places {
		if other != node {
			distance := p.distance(a.places[other].xy)
			strain := distance/(a.hop*a.hops[node][other]) - 1
			cost += strain*strain + crowdingCost*max(0, 1-distance/roomyDistance)
		}
	}
	for _, e := range a.edges {
		if e.From != node && e.To != node {
			cost += e.importance() * p.obstructs(segment{a.places[e.From].xy, a.places[e.To].xy})
		}
	}
	for _, own := range a.edgesAt[node] {
		line := segment{p.xy, a.places[own.To].xy}
		cost += own.importance() * p.obstructs(line)
		for other := range a.places {
			if other != node {
				cost += own.importance() * a.places[other].obstructs(line)
			}
		}
		for _, e := range a.edgesAt[node] {
			if e.To < own.To && line.runsAlong(a.places[e.To].xy) {
				cost += narrowAngleCost
			}
		}
		for _, e := range a.edgesAt[own.To] {
			if e.To != node && (segment{line.to, line.from}).runsAlong(a.places[e.To].xy) {
				cost += narrowAngleCost
			}
		}
		for _, e := range a.edges {
			apart := e.From != node && e.To != node && e.From != own.To && e.To != own.To
			if apart && line.crosses(segment{a.places[e.From].xy, a.places[e.To].xy}) {
				cost += crossingCost
			}
		}
	}
	return cost
}

// importance makes it costlier to hide a highlighted edge.
func (e Edge) importance() float64 {
	if e.Highlight {
		return 3
	}
	return 1
}

// obstructs is the cost of a line that runs through the node or its label.
func (p *place) obstructs(line segment) (cost float64) {
	if line.from != p.xy && line.to != p.xy && line.enters(p.dot) {
		cost += throughNodeCost
	}
	if p.label != p.dot && line.enters(p.label.grown(-nodeMargin/2)) {
		cost += throughLabelCost
	}
	return cost
}
