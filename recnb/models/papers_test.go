package models_test

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
)

func TestFPMCIsMFPlusAChainOverTheBasket(t *testing.T) {
	f := fit(models.NewFPMC(), 30, "Basket", "3")
	testenv.Want(t, alike(f.scores(1, 9, 1, 2, 3), f.scores(1, 8, 1, 2, 3)), "items before the basket have no effect")
	testenv.Want(t, alike(f.scores(1, 1, 2, 3), f.scores(1, 3, 1, 2)), "order inside a basket has no effect")
	testenv.Want(t, alike(f.scores(1, 5), f.scores(1, 5, 5, 5)), "the mean counts real items only")
	testenv.Want(t, !alike(f.scores(1, 5), f.scores(2, 5)) && !alike(f.scores(1, 5), f.scores(1, 6)), "user and basket both count")

	empty, chain := f.scores(1), f.Weights.Find("/last to item").Floats
	kept := slices.Clone(chain)
	clear(chain)
	testenv.Want(t, alike(f.scores(1, 5), empty), "without the chain's table it is MF, which an empty basket also gives")
	copy(chain, kept)
	clear(f.Weights.Find("/user to item").Floats)
	testenv.Want(t, alike(f.scores(1, 5), f.scores(2, 5)), "without the user table it is FMC")
}

func TestFPMCLearnsTheDirectionOfACycle(t *testing.T) {
	f := fit(models.PaperFPMC(), 3, "User", "false", "Epochs", "30", "Rate", "0.05", "CheckEvery", "30")
	testenv.Want(t, f.scores(0, 1)[2] > f.scores(0, 2)[1], "b after a scores above a after b")
}

func TestGRU4RecCarriesStateAcrossBatchesAndNotAcrossSessions(t *testing.T) {
	f := fit(models.NewGRU4Rec(), 30)
	session := []int32{3, 1, 4, 1, 5, 9, 2, 6, 5, 3}
	testenv.Want(t, !alike(f.scores(0, session...), f.scores(0, session[8:]...)), "the first batch's clicks reach the second")
	// After 3 clicks of other sessions in every lane, the session's own clicks fall across batches differently.
	questions := append(slices.Repeat([]ranking.Question{{History: []int32{7, 8, 9}}}, 64), ranking.Question{History: session})
	alone := f.scores(0, session...)
	testenv.Must(0, testenv.Must(f.Scorer(f.Weights))(questions, func(i int, scores []float32) {
		testenv.Want(t, i < 64 || alike(scores, alone), "a session scores the same after another in its lane")
	}))
}

func TestGRU4RecDropoutOnTheStateChangesTraining(t *testing.T) {
	loss := func(rate string) float64 {
		return fit(models.PaperGRU4Rec(), 30, "Dropout", rate, "Loss", "bpr").Curve[0].Loss
	}
	testenv.Want(t, loss("0") != loss("0.5"), "dropout changes the loss")
}

// oneStep is a GRU4Rec that trains on a single batch.
type oneStep struct{ models.GRU4Rec }

type firstBatch struct{ ranking.Batcher }

func (m *oneStep) Batcher() ranking.Batcher { return firstBatch{m.GRU4Rec.Batcher()} }

func (f firstBatch) Epoch(train ranking.Histories, random *rand.Rand) (int, iter.Seq[*ranking.Batch]) {
	_, batches := f.Batcher.Epoch(train, random)
	return 1, batches
}

func TestGRU4RecUpdatesOnlyTheRowsOfItsTargetsAndNegatives(t *testing.T) {
	after := func(rate string) [][]float32 {
		f := fit(&oneStep{*models.PaperGRU4RecPlus()}, 100, "Lanes", "4", "Negatives.Count", "3", "Rate", rate)
		return slices.Collect(slices.Chunk(f.Weights.Find("/items").Floats, 8))
	}
	slow, fast, moved := after("0.1"), after("0.2"), 0
	for row := range slow {
		if !slices.Equal(slow[row], fast[row]) {
			moved++
		}
	}
	if moved <= 4 || moved > 4+3 {
		t.Errorf("%d output rows moved for 4 lanes and 3 extra negatives", moved)
	}
}

func TestGRUThroughTimeHasAnotherName(t *testing.T) {
	m := models.NewGRU4Rec()
	m.ThroughTime = true
	testenv.Want(t, m.Name() != models.NewGRU4Rec().Name(), "the names differ")
}

func TestSASRecHasOneTableAndIgnoresUnusedPositions(t *testing.T) {
	f := fit(models.NewSASRec(), 30, "Window", "6", "Epochs", "3")
	testenv.Want(t, slices.Equal(f.tables(30), []string{"/items"}), "there is one item table")
	testenv.Want(t, slices.Equal(f.Weights.Find("/items").Row(0), make([]float32, 8)), "the padding row is zero after training")
	before := f.scores(0, 1, 2)
	testenv.Want(t, !alike(before, f.scores(0, 1, 3)) && !alike(before, f.scores(0, 3, 2)), "the last item and the one before count")
	for age := range int32(4) {
		f.Weights.Find("/positions").Row(age + 3)[0] = 99
	}
	testenv.Want(t, alike(before, f.scores(0, 1, 2)), "the positions of padded slots have no effect")
}

func TestSASRecWithoutBlocksReadsTheLastItemAlone(t *testing.T) {
	f := fit(models.NewSASRec(), 30, "Blocks", "0")
	testenv.Want(t, alike(f.scores(0, 1, 2, 3), f.scores(0, 9, 3)), "earlier items have no effect")
}

func TestPaddingRowsAndTargetsAddNoLoss(t *testing.T) {
	// Each run is one batch without dropout, so the loss is that of the initial weights.
	sasrec := func(batch string) float32 {
		return float32(fit(models.NewSASRec(), 30, "Window", "5", "Batch", batch, "Dropout", "0").Curve[0].Loss)
	}
	testenv.Want(t, alike([]float32{sasrec("200")}, []float32{sasrec("250")}), "rows of padding leave SASRec's loss as it is")
	caser := func(targets string) float32 { // no history has more than 5 items to predict
		return float32(fit(models.NewCaser(), 30, "Targets", targets, "Batch", "200", "Dropout", "0").Curve[0].Loss)
	}
	testenv.Want(t, alike([]float32{caser("5")}, []float32{caser("7")}), "padded targets leave Caser's loss as it is")
}

func TestCaserIsBuiltAsInThePaper(t *testing.T) {
	f := fit(models.PaperCaser(), 30, "Window", "3", "Targets", "2")
	testenv.Want(t, slices.Equal(f.Weights.Find("/dense/weights").Dims, []int{16*3 + 4*8, 8}), "the dense layer reads both banks of filters")
	testenv.Want(t, slices.Equal(f.tables(30), []string{"/candidates", "/items"}), "input and output tables are distinct")
	testenv.Want(t, slices.Equal(f.Weights.Find("/items").Row(0), make([]float32, 8)), "padded inputs are zero vectors")
	testenv.Want(t, alike(f.scores(1, 9, 1, 2, 3), f.scores(1, 8, 1, 2, 3)), "items older than the window have no effect")

	// Nothing non-linear follows the join, so a change of user adds the same whatever the window.
	a, b, c, d := f.scores(1, 4), f.scores(2, 4), f.scores(1, 5, 6), f.scores(2, 5, 6)
	testenv.Want(t, !alike(a, b), "the user counts")
	for item := range a {
		a[item], c[item] = a[item]+d[item], c[item]+b[item]
	}
	testenv.Want(t, alike(a, c), "user and window add up")
}

func TestEachPartOfCaserReadsWhatItShould(t *testing.T) {
	for _, c := range []struct {
		changes             []string
		user, items, orders bool
	}{
		{[]string{"Horizontal", "0", "Vertical", "0"}, true, false, false},
		{[]string{"User", "false", "Vertical", "0", "Heights", "1"}, false, true, false},
		{[]string{"User", "false", "Vertical", "0"}, false, true, true},
		{[]string{"User", "false", "Heights", "1"}, false, true, true},
	} {
		f := fit(models.NewCaser(), 30, append(c.changes, "Window", "3")...)
		base := f.scores(1, 1, 2, 3)
		if alike(base, f.scores(2, 1, 2, 3)) == c.user || alike(base, f.scores(1, 4, 5, 6)) == c.items || alike(base, f.scores(1, 3, 1, 2)) == c.orders {
			t.Errorf("Caser with %v does not read exactly %+v", c.changes, c)
		}
	}
}

// firstSlot is a BERT4Rec whose prediction is read at the first slot of the history, not the last.
type firstSlot struct{ models.BERT4Rec }

type askFirst struct{ ranking.Batcher }

func (m *firstSlot) Batcher() ranking.Batcher { return askFirst{m.BERT4Rec.Batcher()} }

func (a askFirst) Ask(questions []ranking.Question) iter.Seq[*ranking.Batch] {
	batches := slices.Collect(a.Batcher.Ask(questions))
	batches[0].Slots[0] = 0
	return slices.Values(batches)
}

func TestBERT4RecLooksBothWays(t *testing.T) {
	two, one := fit(&firstSlot{*models.NewBERT4Rec()}, 30), fit(&firstSlot{*models.NewBERT4Rec()}, 30, "TwoWay", "false")
	testenv.Want(t, !alike(two.scores(0, ranking.Hidden, 2), two.scores(0, ranking.Hidden, 3)), "a later item changes an earlier output")
	testenv.Want(t, alike(one.scores(0, ranking.Hidden, 2), one.scores(0, ranking.Hidden, 3)), "with one-way attention it does not")
	testenv.Want(t, slices.Equal(two.tables(30), []string{"/items"}), "the output projection is the input table, and the mask has no row in it")
	testenv.Want(t, !alike(two.scores(0, ranking.Hidden, 2), two.scores(0, 0, 2)), "the mask is not padding")
}

func TestWithoutPositionsBERT4RecCannotTellTwoMasksApart(t *testing.T) {
	for positions, same := range map[string]bool{"false": true, "true": false} {
		f := fit(models.NewBERT4Rec(), 30, "Positions", positions, "Nearness", "0")
		first := fitted{fit(&firstSlot{*models.NewBERT4Rec()}, 30, "Positions", positions, "Nearness", "0").Model, f.Outcome}
		if alike(first.scores(0, ranking.Hidden, 4, 5), f.scores(0, ranking.Hidden, 4, 5)) != same {
			t.Errorf("with Positions %s, two masks in a row should give equal scores: %v", positions, same)
		}
	}
}
