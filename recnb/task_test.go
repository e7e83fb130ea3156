package recnb_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/models"
)

func TestChangingHeldOutRowsLeavesTheWeightsUnchanged(t *testing.T) {
	onGo(t)
	weights := func(change func(history []string), epochs int) []byte {
		freshStore(t) // or the second run would be found, not trained
		histories, model := walks(80), tiny()
		for _, history := range histories {
			change(history)
		}
		model.Epochs = epochs
		return savedBytes(t, recnb.Train(recnb.NextItem(datasets.FromHistories("walks", histories)), model))
	}
	keep := func([]string) {}
	if !bytes.Equal(weights(keep, 8), weights(func(h []string) { h[len(h)-1] = "new " + h[0] }, 8)) {
		t.Error("the test rows reach the weights")
	}
	// Validation rows pick the epoch, so with a single epoch they have no say either.
	if !bytes.Equal(weights(keep, 1), weights(func(h []string) { h[len(h)-2] = "0" + h[0] }, 1)) {
		t.Error("the validation rows reach the weights")
	}
	if bytes.Equal(weights(keep, 1), weights(func(h []string) { h[0], h[1] = h[1], h[0] }, 1)) {
		t.Error("the training rows do not reach the weights")
	}
}

func TestASplitByTimeCountsColdCasesAndLearnsOnlyFromThePast(t *testing.T) {
	rows := []string{"user,item,time"}
	for i, event := range strings.Fields("a:x a:y b:x b:z c:x c:y a:z b:y d:late d:x c:late a:late") {
		rows = append(rows, fmt.Sprintf("%s,%d", strings.Replace(event, ":", ",", 1), 1_700_000_000+i))
	}
	task := recnb.NextItem(datasets.File(writeFile(t, "log.csv", strings.Join(rows, "\n")))).Split(datasets.ByTime{Valid: 2. / 12, Test: 4. / 12})
	wantShown(t, task, "training events 6", "test cases 3", "without training events 1", "(always misses) 2")
	run := recnb.Train(task, models.NewPopularity())
	want := []recnb.Recommendation{{ID: "x", Title: "x", Score: 3}, {ID: "y", Title: "y", Score: 2}, {ID: "z", Title: "z", Score: 1}}
	if got := testenv.Must(run.Recommend().Items()); !slices.Equal(got, want) {
		t.Errorf("popularity is %v", got)
	}
	if got := testenv.Must(run.Result()).TestRanks; !slices.Equal(got, []int32{metrics.Miss, metrics.Miss, 1}) {
		t.Errorf("the test ranks are %v", got)
	}
}

func TestSeenItemsAreRemovedUnlessUsersRepeat(t *testing.T) {
	fresh := testenv.Must(recnb.Train(walkTask(), models.NewPopularity()).Result())
	if !fresh.Protocol.RemoveSeen || !strings.Contains(fresh.Protocol.String(), "seen items removed") {
		t.Errorf("without repeats the protocol is %v", fresh.Protocol)
	}
	habits := recnb.NextItem(datasets.FromHistories("habits", [][]string{{"a", "b", "a", "b", "a"}, {"c", "d", "c", "d", "c"}}))
	kept := testenv.Must(recnb.Train(habits, models.NewMarkov()).Result())
	if kept.Protocol.RemoveSeen || kept.Test["hr@1"] != 1 {
		t.Errorf("with repeats, HR@1 is %v under %v", kept.Test["hr@1"], kept.Protocol)
	}
	wantShown(t, recnb.Train(habits.RemoveSeen(true), models.NewMarkov()), "seen items removed", "2 unreachable")
}

func TestRemovalCoversHistoryOlderThanTheWindow(t *testing.T) {
	onGo(t)
	var history []string
	for item := range 57 {
		history = append(history, fmt.Sprint(item+1))
	}
	list := recnb.Train(walkTask(), tiny()).Recommend(history...)
	for _, item := range testenv.Must(list.Items()) {
		if slices.Contains(history, item.ID) {
			t.Errorf("the seen item %s is recommended", item.ID)
		}
	}
	wantShown(t, list, "Only 3 items are left")
}

func TestTooFewItemsForTheNegativesIsStated(t *testing.T) {
	all := []string{"a", "b", "c", "d", "e"}
	task := recnb.NextItem(datasets.FromHistories("few", [][]string{all, {"e", "d", "a", "b", "c"}})).Negatives(100)
	run := recnb.Train(task, models.NewPopularity())
	if got := testenv.Must(run.Result()); got.ShortCases != 2 || got.Test["hr@1"] != 1 {
		t.Errorf("%d short cases, HR@1 %v", got.ShortCases, got.Test["hr@1"])
	}
	wantShown(t, run, "too few unseen items")
	wantShown(t, run.Recommend(all...), "Only 0 items are left")
}

func TestATableRefusesTwoProtocols(t *testing.T) {
	task, popularity := walkTask(), models.NewPopularity()
	wantShown(t, recnb.Table(recnb.Train(task, popularity), recnb.Train(task, models.NewItemKNN()).As("neighbours")), "all items", "neighbours")
	other := recnb.NextItem(datasets.FromHistories("walks", append(walks(149), []string{"9", "8", "7"})))
	for _, changed := range []recnb.Task{task.Negatives(5), task.RemoveSeen(false), other} {
		testenv.WantError(t, errorOf(recnb.Table(recnb.Train(task, popularity), recnb.Train(changed, popularity))), "cannot be compared")
	}
}

func TestOneExampleIsShownWithItsNegatives(t *testing.T) {
	wantShown(t, walkTask().Negatives(7).Example("3"), "User 3", "validation target", "test target", "7 negatives")
	testenv.WantError(t, errorOf(walkTask().Example("nobody")), `"nobody"`)
}

func TestIdsComeBackAsTyped(t *testing.T) {
	ids := []string{"9007199254740992", "9007199254740993", "007", "7", "1e3", "NA"}
	rows := "user,item\n"
	for user := range 6 {
		for step := range 4 {
			rows += fmt.Sprintf("%s,%s\n", ids[user], ids[(user+step)%6])
		}
	}
	wantShown(t, recnb.Train(recnb.NextItem(datasets.File(writeFile(t, "ids.csv", rows))), models.NewPopularity()).Recommend(), ids...)
}

func TestMistakesGetOneClearSentence(t *testing.T) {
	changed := func(change func(*models.SASRec)) recnb.Run {
		model := tiny()
		change(model)
		return recnb.Train(walkTask(), model)
	}
	pairs := recnb.NextItem(datasets.FromHistories("pairs", [][]string{{"a", "b"}}))
	for want, run := range map[string]recnb.Run{
		"at least 3 events": recnb.Train(pairs, tiny()),
		"task is empty":     recnb.Train(recnb.Task{}, tiny()),
		"model is nil":      recnb.Train(walkTask(), nil),
		"below 0":           recnb.Train(walkTask().Negatives(-1), tiny()),
		"no behaviours":     recnb.Train(walkTask().Without("view"), tiny()),
		"Dropout is 1":      changed(func(m *models.SASRec) { m.Dropout = 1 }),
		"Rate is 0":         changed(func(m *models.SASRec) { m.Rate = 0 }),
		"Window is 0":       changed(func(m *models.SASRec) { m.Window = 0 }),
		"no Loss":           changed(func(m *models.SASRec) { m.Loss = nil }),
		"among 3 heads":     changed(func(m *models.SASRec) { m.Heads = 3 }),
	} {
		err := errorOf(run)
		if testenv.WantError(t, err, want); strings.Contains(err.Error(), "\n") {
			t.Errorf("more than one line: %v", err)
		}
	}
}

func TestShuffledTiesStayBetweenTheirNeighbours(t *testing.T) {
	rows := "user,item,time\nu,first,1700000000\nu,last,1700000002\n"
	for item := range 20 {
		rows += fmt.Sprintf("u,%d,1700000001\n", item)
	}
	log := testenv.Must(datasets.File(writeFile(t, "ties.csv", rows)).ShuffleTies(1).Load())
	if log.Len() != 22 || log.Title(log.Item[0]) != "first" || log.Title(log.Item[21]) != "last" || slices.IsSorted(log.Item[1:21]) {
		t.Errorf("the items are %v", log.Item)
	}
}

func TestSuppliedNegativesAreAllThatATargetIsRankedAgainst(t *testing.T) {
	// By training events the order is a, b, c, d. The test targets are c for user 1 and d for user 2.
	log := writeFile(t, "log.txt", "1 a b e c\n2 a b e d\n3 a c\n4 a b\n5 c d\n")
	supplied := func(candidates string) recnb.Run {
		source := datasets.File(log, datasets.CandidateFile(writeFile(t, "candidates.txt", candidates)))
		return recnb.Train(recnb.NextItem(source).RemoveSeen(false).SuppliedNegatives(), models.NewPopularity())
	}
	run := supplied("1 c d e\n2 a b c\n")
	if ranks := testenv.Must(run.Result()).TestRanks; len(ranks) != 2 || ranks[0] != 1 || ranks[1] != 4 {
		t.Errorf("the ranks are %v, want [1 4]", ranks)
	}
	wantShown(t, run, "3 supplied negatives", "1 of them had fewer")
	testenv.WantError(t, errorOf(supplied("1 d b\n")), "1 of the 2 test cases have no supplied")
	testenv.WantError(t, errorOf(recnb.Train(walkTask().SuppliedNegatives(), models.NewPopularity())), "CandidateFile")
}
