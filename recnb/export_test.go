package recnb_test

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-5+1e-3*math.Abs(b) }

func TestEveryUsersListIsWhatTheirHistoryWouldGetAlone(t *testing.T) {
	onGo(t)
	source := datasets.FromHistories("walks", walks(60))
	log := testenv.Must(source.Load())
	din := models.NewDIN()
	din.Epochs, din.UserID = 1, true
	for _, run := range []recnb.Run{recnb.Train(recnb.NextItem(source), tiny()), recnb.Train(recnb.Click(source), din)} {
		rows, trained := testenv.Must(run.RecommendAll(3).Rows()), testenv.Must(run.Trained())
		testenv.Want(t, len(rows) == 3*60, "three items for each user")
		compared := 0
		for list := range slices.Chunk(rows, 3) {
			user, _ := log.Users.Index(list[0].User)
			var history []string
			for event, end := log.Span(user); event < end; event++ {
				history = append(history, log.Items.ID(log.Item[event]))
			}
			alone, err := trained.Recommend(history...).For(list[0].User).Top(3).Items()
			if err != nil { // the history has an item that training never saw
				continue
			}
			compared++
			for i, s := range list {
				if s.Rank != i+1 || s.Item != alone[i].ID || !near(float64(s.Score), alone[i].Score) {
					t.Fatalf("%+v, and alone %+v", s, alone[i])
				}
			}
		}
		testenv.Want(t, compared > 40, "most users were compared")
		testenv.Want(t, len(testenv.Must(run.ItemVectors().Rows())) == len(trained.Items()), "a vector for each item")
		testenv.Want(t, len(testenv.Must(run.UserVectors().Rows())) == 60, "a vector for each user")
	}
}

func TestTheProductOfExportedVectorsIsTheScore(t *testing.T) {
	onGo(t)
	graph := models.NewLightGCN()
	graph.Epochs = 1
	for _, run := range []recnb.Run{recnb.Train(walkTask(), tiny()), recnb.Train(walkTask(), graph)} {
		vectors := map[string][]float32{}
		for _, v := range testenv.Must(run.ItemVectors().Rows()) {
			vectors["item "+v.ID] = v.Values
		}
		for _, v := range testenv.Must(run.UserVectors().Rows()) {
			vectors["user "+v.ID] = v.Values
		}
		for _, s := range testenv.Must(run.RecommendAll(2).Rows()) {
			product := 0.0
			for i, value := range vectors["user "+s.User] {
				product += float64(value * vectors["item "+s.Item][i])
			}
			if !near(product, float64(s.Score)) {
				t.Fatalf("%+v has the product %v", s, product)
			}
		}
	}
	wantShown(t, recnb.Train(walkTask(), tiny()).ItemVectors(), "v6", "60 rows of 18 columns")
}

func TestSavedExportsKeepFormulasAsTextAndNumbersExact(t *testing.T) {
	onGo(t)
	ids := []string{"=1+1", "+1", "-7", "@sum", "007", `a,"b"`}
	run := recnb.Train(recnb.NextItem(datasets.FromHistories("odd", [][]string{slices.Concat(ids, ids)})), tiny())
	dir, vectors := t.TempDir(), run.ItemVectors()
	saved := func(name string) string {
		if err := vectors.Save(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		return string(testenv.Must(os.ReadFile(filepath.Join(dir, name))))
	}
	records, lines := testenv.Must(csv.NewReader(strings.NewReader(saved("v.CSV"))).ReadAll()), json.NewDecoder(strings.NewReader(saved("v.jsonl")))
	testenv.Want(t, len(records) == 1+len(ids), "a header, and a row for each item")
	for i, want := range testenv.Must(vectors.Rows()) {
		var got recnb.Vector
		if err := lines.Decode(&got); err != nil || got.ID != want.ID || !slices.Equal(got.Values, want.Values) {
			t.Errorf("JSON has %v for %v (%v)", got, want, err)
		}
		if want.ID != "007" && want.ID[0] != 'a' {
			want.ID = "'" + want.ID
		}
		if record := records[i+1]; record[0] != want.ID || record[1] != want.ID || float32(testenv.Must(strconv.ParseFloat(record[2], 32))) != want.Values[0] {
			t.Errorf("CSV has %q for %v", record, want)
		}
	}

	counted := recnb.Train(walkTask(), models.NewMarkov())
	testenv.WantError(t, counted.UserVectors().Save(filepath.Join(dir, "v.CSV")), "no vectors")
	testenv.WantError(t, counted.RecommendAll(0).Save(filepath.Join(dir, "v.CSV")), "1 or more")
	testenv.WantError(t, counted.RecommendAll(1).Save(filepath.Join(dir, "v.xlsx")), ".csv or .jsonl")
	testenv.Want(t, strings.HasPrefix(string(testenv.Must(os.ReadFile(filepath.Join(dir, "v.CSV")))), "id,title,v1"), "a failure leaves the old file")
}
