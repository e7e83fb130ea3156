package models_test

import (
	"slices"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
)

func TestDefaultsFollowTheDataAndLeaveChosenValues(t *testing.T) {
	sparse, dense, chosen := models.NewSASRec(), models.NewSASRec(), models.NewSASRec()
	chosen.Dropout, chosen.Blocks = 0, 0
	sparse.Adapt(ranking.Stats{Users: 20_000, Items: 12_000, Events: 150_000})
	dense.Adapt(ranking.Stats{Users: 6_000, Items: 3_000, Events: 1_000_000})
	chosen.Adapt(ranking.Stats{Users: 6_000, Items: 3_000, Events: 1_000_000})
	if sparse.Dropout <= dense.Dropout || sparse.Blocks >= dense.Blocks || chosen.Dropout != 0 || chosen.Blocks != 0 {
		t.Errorf("sparse %+v\ndense %+v\nchosen %+v", sparse, dense, chosen)
	}
}

func TestClickDefaultsHelpIdsThatStandAlone(t *testing.T) {
	type choice struct {
		width int
		boost float64
	}
	for name, c := range map[string]struct {
		users, events, attributes int
		want                      choice
	}{
		"short histories":   {20_000, 150_000, 0, choice{32, 16}},
		"rare items":        {1_000, 40_000, 0, choice{16, 16}},
		"a dense large log": {6_000, 800_000, 0, choice{32, 1}},
		"attributes":        {20_000, 150_000, 1, choice{16, 1}},
	} {
		m := models.NewDIN()
		m.Adapt(click.Stats{Stats: ranking.Stats{Users: c.users, Items: 4_000, Events: c.events}, Examples: 2 * c.events, Attributes: c.attributes})
		if got := (choice{m.FieldWidth, m.RareBoost}); got != c.want {
			t.Errorf("with %s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestRareRowsAreBoostedOnlyWhereIdsAreAllThereIs(t *testing.T) {
	short := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Visits = 20, 8 })
	for want, fields := range map[string][]string{"16": {"item", "user"}, "1": {"item", "category"}} {
		model := models.NewLR()
		model.Epochs, model.Batch = 1, 16
		result := testenv.Must(recnb.Train(recnb.Click(short).Fields(fields...), model).Result())
		testenv.Want(t, slices.Contains(result.Settings, recnb.Setting{Name: "RareBoost", Value: want}), "the boost is "+want)
	}
}
