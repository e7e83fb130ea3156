package datasets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
)

func summary(s Source) map[string]string {
	facts := map[string]string{}
	for _, row := range testenv.Must(s.Figures())[0].(plots.Table).Rows {
		facts[row[0].String()] = row[1].String()
	}
	return facts
}

func TestOpen(t *testing.T) {
	same(t, "any case", Open("ML-100k").Name(), "MovieLens-100K")
	same(t, "a file", Open("../testdata/clicks.csv").KCore(2).Name(), "clicks.csv, 2-core")
	same(t, "knobs", Shop(func(s *ShopSettings) { s.Drift = 0 }).Name(), "Simulated shop (Drift=0)")
	same(t, "simulated", []bool{Open("Shop").KCore(2).Simulated(), Beauty().Simulated()}, []bool{true, false})
	_, err := Open("Shop", DayFirst).Load()
	testenv.WantError(t, err, "takes no options", "./Shop")
	_, err = Open("ml100k", DayFirst).Load()
	testenv.WantError(t, err, append(Names(), "ml100k")...)
	_, err = File("nowhere.csv").Load()
	same(t, "a missing file is ErrMissing", errors.Is(err, ErrMissing), true)
	_, err = File(t.TempDir()).Load()
	testenv.WantError(t, err, "not a plain file")
	_, err = Source{}.Load()
	testenv.WantError(t, err, "empty datasets.Source")
}

func TestFileRewrittenWithTheSameSizeAndTimeIsReadAgain(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	path := write(t, filepath.Join(t.TempDir(), "log.csv"), "user,item\nu,a\n")
	written := testenv.Must(os.Stat(path)).ModTime()
	same(t, "before", spell(testenv.Must(File(path).Load())), "u: a")
	testenv.Must(fileOf(t, "user,item\nu,a\n").Load())
	same(t, "logs stored for one content in two places", len(testenv.Must(testenv.Must(store.Default()).List())), 1)

	same(t, "setting the time", os.Chtimes(write(t, path, "user,item\nu,b\n"), written, written), nil)
	same(t, "after", spell(testenv.Must(File(path).Load())), "u: b")
}

func TestDifferentSourcesHaveDifferentParts(t *testing.T) {
	typed := func(histories ...[]string) Source { return FromHistories("toy", histories) }
	day := time.Date(2024, 1, 5, 0, 0, 0, 0, time.UTC)
	seen := map[string]string{}
	for _, s := range []Source{
		Shop(), Shop(func(s *ShopSettings) { s.Seed = 2 }), Shop().KCore(2), Shop().KCore(3),
		Shop().SampleUsers(5, 1), Shop().SampleUsers(5, 2), Shop().KCore(2).SampleUsers(5, 1), Shop().SampleUsers(5, 1).KCore(2),
		Shop().Between(day, time.Time{}), Shop().Between(time.Time{}, day), Shop().Between(day.Add(time.Millisecond), time.Time{}),
		typed([]string{"a", "b"}), typed([]string{"a b"}), typed([]string{"a"}, []string{"b"}),
		MovieLens100K(), MovieLens1M(), Beauty(), fileOf(t, "a file that\x00cannot be parsed"),
	} {
		key := fmt.Sprint(testenv.Must(s.Parts()))
		if other, found := seen[key]; found {
			t.Errorf("%s has the parts of %s", s.Name(), other)
		}
		seen[key] = s.Name()
	}
}

func TestSourcesAreImmutable(t *testing.T) {
	histories := [][]string{{"a", "b"}}
	base := FromHistories("toy", histories).KCore(1).KCore(1).KCore(1)
	first, _ := base.KCore(1), base.KCore(9)
	histories[0][0] = "z"
	testenv.Must(first.Load()).Item[0] = 2
	same(t, "log", spell(testenv.Must(first.Load())), "1: a b")
}

func TestFilters(t *testing.T) {
	clicks := File("../testdata/clicks.csv")
	window := testenv.Must(clicks.Between(time.Date(2024, 3, 14, 9, 0, 0, 0, time.UTC), time.Date(2024, 3, 26, 8, 0, 0, 0, time.UTC)).Load())
	same(t, "window", spell(window), "bo: lantern; ann: tent")
	same(t, "values that remain", window.Context[0].Values.IDs(), []string{"", "北京", "Zürich"})

	films := testenv.Must(MovieLens100K().Between(time.Unix(880000200, 0), time.Unix(880000201, 0)).Load())
	same(t, "title follows its item", films.Title(1), "The Long Pier (1987)")
	same(t, "genre follows its item", films.ItemValues("genre", 1), []string{"Western"})

	small, large := testenv.Must(smallShop().SampleUsers(5, 1).Load()), testenv.Must(smallShop().SampleUsers(20, 1).Load())
	same(t, "sample sizes", []int{small.Users.Len(), large.Users.Len()}, []int{5, 20})
	for _, history := range strings.Split(spell(small), "; ") {
		same(t, "the larger sample has the whole history", slices.Contains(strings.Split(spell(large), "; "), history), true)
	}
	for want, s := range map[string]Source{
		"leaves none": clicks.KCore(9), "k of at least 1": clicks.KCore(0), "at least 1 user": clicks.SampleUsers(0, 1),
		"no times": Beauty().Between(time.Time{}, time.Time{}), "empty id": FromHistories("toy", [][]string{{"a", ""}}),
	} {
		_, err := s.Load()
		testenv.WantError(t, err, want)
	}
}

func TestKCoreEqualsRemovingOneEventAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, k := drawLog(t), rapid.IntRange(1, 4).Draw(t, "k")
		left := historyOrder(l, nil)
		weak := func(event int32) bool {
			byUser, byItem := 0, 0
			for _, other := range left {
				if l.Label[other] && l.User[other] == l.User[event] {
					byUser++
				}
				if l.Label[other] && l.Item[other] == l.Item[event] {
					byItem++
				}
			}
			return byUser < k || byItem < k
		}
		for at := slices.IndexFunc(left, weak); at >= 0; at = slices.IndexFunc(left, weak) {
			left = slices.Delete(left, at, at+1)
		}
		_, kept, err := applyFilters(l, []filter{kCore(k)})
		same(t, "refused", err != nil, len(left) == 0)
		if err == nil {
			same(t, "events", kept[0], left)
		}
	})
}

func TestSummary(t *testing.T) {
	source := fileOf(t, "user,item,time\nu,a,10\nu,b,70\nu,b,70\nu,a,75\nv,a,5\n")
	facts := summary(source)
	same(t, "counts", []string{facts["Users"], facts["Items"], facts["Events"], facts["Duplicate rows dropped"]}, []string{"2", "2", "4", "1"})
	figures := testenv.Must(source.Figures())
	same(t, "long tail", figures[1].(plots.Lines).Series[0].Y, []float64{3, 1})
	same(t, "lengths", figures[2].(plots.Histogram).Values, []float64{3, 1})
	same(t, "gaps", figures[3].(plots.Histogram).Values, []float64{60, 5})
	same(t, "figures without times", len(testenv.Must(Beauty().Figures())), 3)
	same(t, "terms", summary(MovieLens100K())["Terms"], movieLensTerms)
	same(t, "labelled simulated", strings.HasPrefix(summary(smallShop())["Kind"], "simulated"), true)
}

func TestGapsAreBetweenOneUsersClicks(t *testing.T) {
	source := fileOf(t, "user,item,time,label\nu,a,10,1\nu,b,20,0\nu,c,70,1\nu,d,70,1\nv,a,500,1\n")
	gaps := testenv.Must(source.Gaps().Figures())[0].(plots.Histogram)
	same(t, "gaps", gaps.Values, []float64{60})
	same(t, "note", gaps.Note, "log.csv. Not drawn: the 50.0% of gaps that are zero")
	_, err := Beauty().Gaps().Figures()
	testenv.WantError(t, err, "no times")
	_, err = fileOf(t, "user,item,time\nu,a,10\n").Gaps().Figures()
	testenv.WantError(t, err, "no gaps")
}
