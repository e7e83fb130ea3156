package models_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
)

// behaviour is one slot of a history. Item 0 is padding.
type behaviour struct{ item, gap, session int32 }

// clicked is a history of items in one session.
func clicked(items ...int32) (history []behaviour) {
	for _, item := range items {
		history = append(history, behaviour{item, item, 1})
	}
	return history
}

const interestWidth = 4

// vectors gives each id a fixed vector, and zeros for padding.
func vectors(ids *Node) *Node {
	return Sin(Mul(InsertAxes(ConvertDType(ids, dtypes.Float32), -1), Const(ids.Graph(), [][][]float32{{{1, 1.7, 2.9, 4.3}}})))
}

func historyOf(g *Graph, history []behaviour, candidates ...int32) click.History {
	var items, gaps, sessions []int32
	for _, b := range history {
		items, gaps, sessions = append(items, b.item), append(gaps, b.gap), append(sessions, b.session)
	}
	row := func(ids []int32) *Node { return Const(g, [][]int32{ids}) }
	return click.History{Items: vectors(row(items)), Present: IsPositive(row(items)), Candidates: vectors(row(candidates)),
		Real: IsPositive(row(candidates)), Timing: click.Timing{Gaps: row(gaps), Sessions: row(sessions)}}
}

// look returns an interest's output under "", and what it exposes by place and name.
func look(interest click.Interest, history []behaviour, candidates ...int32) map[string][]float32 {
	var names []string
	outputs := graphtest.Scrambled(func(scope *model.Scope, g *Graph) (outputs []*Node) {
		names = nil
		blocks.Watch(g, func(e blocks.Exposed) {
			names, outputs = append(names, strings.TrimLeft(e.Scope+"/"+e.Name, "/")), append(outputs, e.Node)
		})
		summary := interest.Summarise(scope, historyOf(g, history, candidates...))
		return append(outputs, summary)
	})
	found := map[string][]float32{}
	for i, name := range append(names, "") {
		found[name] = outputs[i]
	}
	return found
}

func summary(interest click.Interest, history []behaviour, candidates ...int32) []float32 {
	return look(interest, history, candidates...)[""]
}

func doubled(values []float32) (twice []float32) {
	for _, v := range values {
		twice = append(twice, 2*v)
	}
	return twice
}

func onGo(t *testing.T) { t.Setenv("GOMLX_BACKEND", "go") }

func TestInterestsIgnoreTheAmountOfPaddingAndOtherCandidates(t *testing.T) {
	onGo(t)
	deep := models.NewBSTInterest()
	deep.Blocks = 2
	for _, interest := range []click.Interest{models.PoolingInterest{}, models.NewDINInterest(), models.NewDIENInterest(), models.NewBSTInterest(),
		deep, models.NewDSINInterest(), models.NewCSANInterest(), models.GRUInterest{}} {
		for _, items := range [][]int32{{3}, {3, 1, 4}} {
			alone, padded := summary(interest, clicked(items...), 7), summary(interest, clicked(append([]int32{0, 0}, items...)...), 9, 7)
			graphtest.Near(t, fmt.Sprintf("%T of %v", interest, items), padded[len(padded)-len(alone):], alone...)
		}
	}
}

func TestDINWeighsByTheCandidateAndNotByOrder(t *testing.T) {
	onGo(t)
	din, soft := models.NewDINInterest(), models.NewDINInterest()
	din.Softmax, soft.Softmax = false, true
	plain := look(din, clicked(0, 3, 1, 4), 7)
	graphtest.Near(t, "the interest of a permuted history", summary(din, clicked(0, 4, 3, 1), 7), plain[""]...)
	testenv.Want(t, !graphtest.Alike(summary(din, clicked(0, 3, 1, 4), 8), plain[""]), "the candidate changes the interest")
	testenv.Want(t, plain["attention"][0] == 0, "padding has weight 0")
	graphtest.Near(t, "the interest of a history repeated", summary(din, clicked(3, 1, 4, 3, 1, 4), 7), doubled(plain[""])...)

	plain = look(soft, clicked(0, 3, 1, 4), 7)
	graphtest.Near(t, "the same with softmax", summary(soft, clicked(3, 1, 4, 3, 1, 4), 7), plain[""]...)
	w := plain["attention"]
	graphtest.Near(t, "the weights of padding and of the rest", []float32{w[0], w[1] + w[2] + w[3]}, 0, 1)
}

func TestDIENReadsInOrderAndSkipsPadding(t *testing.T) {
	onGo(t)
	dien := models.NewDIENInterest()
	plain := look(dien, clicked(0, 3, 1, 4), 7)
	graphtest.Near(t, "the interest with padding on the right", summary(dien, clicked(3, 1, 4, 0), 7), plain[""]...)
	testenv.Want(t, !graphtest.Alike(summary(dien, clicked(0, 4, 1, 3), 7), plain[""]), "order matters")
	const earlier = 3 * interestWidth
	graphtest.Near(t, "the states before a changed click", look(dien, clicked(0, 3, 1, 5), 7)["interest"][:earlier], plain["interest"][:earlier]...)
}

func TestTheAuxiliaryLossPairsEachStateWithTheNextBehaviour(t *testing.T) {
	onGo(t)
	loss := func(present ...bool) []float32 {
		return graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
			column := func(values ...float32) *Node { return Reshape(Const(g, values), 1, -1, 1) }
			return []*Node{models.AuxiliaryLoss(column(1, 2, 50), column(50, 1, 0), column(50, 0, -1), Const(g, [][]bool{present}))}
		})[0]
	}
	// ln(1+e⁻¹) + ln 2 for the first step, and ln 2 + ln(1+e⁻²) for the second.
	const first, second = 1.006409, 0.820075
	graphtest.Near(t, "the loss of 3, 2, 1 and 0 clicks",
		slices.Concat(loss(true, true, true), loss(false, true, true), loss(false, false, true), loss(false, false, false)), (first+second)/2, second, 0, 0)
}

func TestTheAuxiliaryLossTrainsOnlyTheExtractorAndWhatIsBelow(t *testing.T) {
	onGo(t)
	gradients := graphtest.Gradients(func(scope *model.Scope, g *Graph) *Node {
		scope.Store().SetTraining(g, true)
		h := historyOf(g, clicked(3, 1, 4), 7)
		h.Items, h.Candidates = blocks.Linear(scope.In("table"), h.Items, interestWidth), blocks.Linear(scope.In("candidate"), h.Candidates, interestWidth)
		h.Contrast = func() (*Node, *Node) { return h.Items, Neg(h.Items) }
		models.NewDIENInterest().Summarise(scope, h)
		return blocks.WithAddedLosses(Const(g, float32(0)))
	})
	for name := range gradients {
		testenv.Want(t, strings.HasPrefix(name, "/extractor") || strings.HasPrefix(name, "/table"), name+" gets no gradient")
	}
	testenv.Want(t, gradients["/table/weights"] != nil && gradients["/extractor/gates/weights"] != nil, "the table and the extractor get one")
}

func TestBSTKnowsAClickByItsGapAlone(t *testing.T) {
	onGo(t)
	bst := models.NewBSTInterest()
	plain := summary(bst, []behaviour{{3, 9, 1}, {1, 5, 1}, {4, 0, 1}}, 7)
	graphtest.Near(t, "the output for clicks permuted with their gaps", summary(bst, []behaviour{{4, 0, 1}, {3, 9, 1}, {1, 5, 1}}, 7), plain...)
	testenv.Want(t, !graphtest.Alike(summary(bst, []behaviour{{3, 10, 1}, {1, 5, 1}, {4, 0, 1}}, 7), plain), "another gap changes it")
	testenv.Want(t, !graphtest.Alike(summary(bst, []behaviour{{3, 9, 1}, {1, 5, 1}, {}}, 7), plain), "a gap of 0 is not padding")
	bst.Flatten = true
	testenv.Want(t, !graphtest.Alike(summary(bst, clicked(3, 1), 7)[:interestWidth], summary(bst, clicked(3, 1), 8)[:interestWidth]),
		"the candidate changes the outputs at history slots")
}

func TestDSINKeepsSessionsApartUntilTheLSTM(t *testing.T) {
	onGo(t)
	dsin := models.NewDSINInterest()
	dsin.Sessions, dsin.PerSession = 4, 2
	history := []behaviour{{8, 0, 5}, {3, 0, 4}, {9, 0, 2}, {1, 0, 2}, {4, 0, 2}, {5, 0, 1}}
	interests := func(change func([]behaviour)) [][]float32 {
		changed := slices.Clone(history)
		change(changed)
		return slices.Collect(slices.Chunk(graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			interests, _ := dsin.SessionInterests(scope, historyOf(g, changed, 7))
			return []*Node{interests}
		})[0], interestWidth))
	}
	plain := interests(func([]behaviour) {})
	for k, changed := range interests(func(h []behaviour) { h[3].item = 6 }) {
		testenv.Want(t, graphtest.Alike(changed, plain[k]) == (k != 1), fmt.Sprint("a click of session 2 changes that session alone, here ", k+1))
	}
	graphtest.Near(t, "the interests when clicks past K and T change", slices.Concat(interests(func(h []behaviour) { h[0].item, h[2].item = 6, 6 })...), slices.Concat(plain...)...)

	found := look(dsin, history, 7)
	first, second := found["sessions/session attention"], found["related sessions/session attention"]
	testenv.Want(t, first[2] == 0 && second[2] == 0, "the empty session has weight 0")
	testenv.Want(t, !graphtest.Alike(first, second), "the two activation units differ")
}

func TestDSINsSessionMeanDividesByTheRealCount(t *testing.T) {
	onGo(t)
	// At its start the block ends in a norm without gain, and two equal clicks differ in nothing.
	out := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		interests, _ := models.NewDSINInterest().SessionInterests(scope, historyOf(g, []behaviour{{}, {3, 0, 2}, {3, 0, 2}, {3, 0, 1}}, 7))
		return []*Node{interests}
	})[0]
	graphtest.Near(t, "the interest of two equal clicks", out[interestWidth:2*interestWidth], out[:interestWidth]...)
}

func TestOnlyDSINsBiasEncodingGrowsWithItsSessions(t *testing.T) {
	onGo(t)
	sizes := func(sessions int) map[string]int {
		dsin, m := models.NewDSINInterest(), graphtest.New()
		dsin.Sessions, dsin.PerSession = sessions, 7
		m.Run(func(scope *model.Scope, g *Graph) []*Node {
			return []*Node{dsin.Summarise(scope, historyOf(g, clicked(3, 1), 7))}
		})
		return m.Sizes()
	}
	few, many := sizes(3), sizes(6)
	testenv.Want(t, few["/bias/session"]+few["/bias/place"]+few["/bias/channel"] == 3+7+interestWidth, "bias encoding has K + T + d parameters")
	few["/bias/session"] = 6
	testenv.Want(t, maps.Equal(few, many), "nothing else depends on K")
}

func TestCSANIgnoresTheCandidate(t *testing.T) {
	onGo(t)
	csan := models.NewCSANInterest()
	graphtest.Near(t, "the interest for another candidate", summary(csan, clicked(3, 1, 4), 8), summary(csan, clicked(3, 1, 4), 7)...)
}
