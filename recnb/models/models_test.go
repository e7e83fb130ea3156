package models_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
	"github.com/recnb/recnb/recnb/recnbtest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ExampleByName() {
	model, err := models.ByName("SASRec")
	fmt.Println(model.Name(), err)
	// Output: SASRec <nil>
}

func TestEveryModelPassesTheSuiteOnBothBackEnds(t *testing.T) {
	for _, on := range []string{"xla", "go"} {
		for _, name := range models.Names() {
			t.Run(on+"/"+name, func(t *testing.T) {
				t.Setenv("GOMLX_BACKEND", on)
				var claims []recnbtest.Claim
				if name == "popularity" || name == "lr" { // a sum cannot match a history with a candidate
					claims = append(claims, recnbtest.IgnoresHistory)
				}
				if err := testenv.Must(recnbtest.Check(testenv.Must(models.ByName(name)), claims...)).Err(); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestEveryPaperRecipeAndAblationTrains(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	t.Setenv("RECNB_EFFORT", "smoke")
	task := recnb.NextItem(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 60 }))
	sasrec, bert := models.PaperSASRec(), models.PaperBERT4Rec()
	sasrec.Batch, bert.Batch = 400, 400
	studies := []recnb.Study[recnb.Model]{
		recnb.Compare(task, sasrec, bert, models.PaperFPMC(), models.PaperCaser(), models.PaperGRU4Rec(), models.PaperGRU4RecPlus()),
	}
	for _, name := range []string{"fpmc", "gru4rec", "caser", "sasrec", "bert4rec"} {
		model := testenv.Must(models.ByName(name))
		if deep, ok := model.(*models.BERT4Rec); ok {
			deep.Blocks = 2 // on a log this sparse its default is the ablation's one block
		}
		studies = append(studies, recnb.Ablate(task, model).Paper())
	}
	wantDistinctArms(t, studies)
}

func wantDistinctArms[M recnb.Model](t *testing.T, studies []recnb.Study[M]) {
	t.Helper()
	for _, study := range studies {
		for _, arm := range testenv.Must(study.Seeds(1).Result()).Arms {
			if arm.Err != nil || arm.SameAs != "" {
				t.Errorf("%s: error %v, the same as %q", arm.Name, arm.Err, arm.SameAs)
			}
		}
	}
}

// fitted is a model trained on XLA on a cycle of items, with its insides open to a test.
type fitted struct {
	*nextitem.Model
	engine.Outcome
}

// fit trains on 40 users who each walk 8 steps round a cycle. changes are pairs of a setting and its value.
func fit(model recnb.Model, cycle int, changes ...string) fitted {
	histories := make([][]string, 40)
	for user := range histories {
		for step := range 8 {
			histories[user] = append(histories[user], strconv.Itoa((user*7+step)%cycle+1))
		}
	}
	for change := range slices.Chunk(append([]string{"Width", "8", "Epochs", "1"}, changes...), 2) {
		testenv.Must(0, settings.Set(model, change[0], change[1]))
	}
	data, err := nextitem.Prepare(testenv.Must(datasets.FromHistories("cycle", histories).Load()), datasets.LeaveOneOut{}, nextitem.Limits{})
	testenv.Must(0, err)
	testenv.Must(0, nextitem.Settle(model, data.Stats))
	m := testenv.Must(nextitem.NewModel(model, data.Sizes, testenv.Must(backend.Name())))
	return fitted{m, testenv.Must(m.Fit(data, 1, false, engine.Session{Started: time.Now()}))}
}

// scores returns [Items+1].
func (f fitted) scores(user int32, history ...int32) (all []float32) {
	score := testenv.Must(f.Scorer(f.Weights))
	testenv.Must(0, score([]ranking.Question{{User: user, History: history}}, func(_ int, scores []float32) { all = slices.Clone(scores) }))
	return all
}

// tables lists the tensors with a row for each item and for padding, and nothing for a mask.
func (f fitted) tables(items int) (names []string) {
	for _, t := range f.Weights {
		if len(t.Dims) == 2 && t.Dims[0] == items+1 && t.Dims[1] > 1 {
			names = append(names, t.Name)
		}
	}
	return names
}

func alike(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return x-y < 1e-7+1e-5*max(x, -x) && y-x < 1e-7+1e-5*max(x, -x) })
}
