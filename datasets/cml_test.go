package datasets

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestCMLsOtherDataSetsHaveTheSameForm(t *testing.T) {
	t.Setenv("RECNB_DATA", t.TempDir())
	for _, c := range []struct {
		source             Source
		folder, file, name string
	}{{CMLTmall(), "cml-tmall", "pv", "view"}, {CMLIJCAI(), "cml-ijcai", "click", "click"}} {
		_, err := c.source.Load()
		testenv.WantError(t, err, "train_mat_"+c.file+".pkl", c.folder)
		same(t, "missing", errors.Is(err, ErrMissing), true)
		for i, name := range []string{"train_mat_" + c.file, "train_mat_fav", "train_mat_cart", "train_mat_buy", "test_mat"} {
			matrix := pickled("csr_matrix", map[string][]int32{"indptr": {0, 1}, "indices": {int32(i)}, "data": {int32(10 + i)}})
			write(t, filepath.Join(os.Getenv("RECNB_DATA"), c.folder, name+".pkl"), matrix)
		}
		l := testenv.Must(c.source.Load())
		same(t, "behaviours", pick(l.Behaviours.IDs(), l.Behaviour), []string{c.name, "favourite", "cart", "buy", "buy"})
		same(t, "the last part", l.Supplied[4], Test)
	}
}

func TestStrayViewsMoveOnlyViews(t *testing.T) {
	shop := func(stray float64) *Log {
		return testenv.Must(Shop(func(s *ShopSettings) { s.Shoppers, s.StrayViews = 50, stray }).Load())
	}
	plain, noisy, moved := shop(0), shop(1), map[string]int{}
	same(t, "behaviours", slices.Equal(plain.Behaviour, noisy.Behaviour), true)
	for event, behaviour := range plain.Behaviour {
		if plain.Items.ID(plain.Item[event]) != noisy.Items.ID(noisy.Item[event]) {
			moved[plain.Behaviours.ID(behaviour)]++
		}
	}
	same(t, "hundreds of views moved, and nothing else", len(moved) == 1 && moved["view"] > 300, true)
}
