package datasets

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestFetchingCompletesEveryDataSetThatItCan(t *testing.T) {
	down, _, _ := served(t, Yoochoose100K(), func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusBadGateway) })
	films, _, filmRequests := served(t, MovieLens100K(), sendWhole)
	beauty, dir, beautyRequests := served(t, Beauty(), sendWhole)
	byHand, _, byHandRequests := served(t, MovieLens1M(), sendWhole)
	t.Setenv("RECNB_DATA", filepath.Dir(dir))
	account := byHand.origin.(published)
	account.byHand = true
	write(t, filepath.Join(dir, "Beauty.txt"), "1 2 3\n")

	sources := []Source{films, Shop(), {origin: account}, beauty}
	testenv.WantError(t, fetchEach(append([]Source{down}, sources...)), "Yoochoose-100K", "502")
	same(t, "a second time", fetchEach(sources), nil)
	same(t, "requests", []int32{filmRequests.Load(), beautyRequests.Load(), byHandRequests.Load()}, []int32{1, 1, 0})
	same(t, "the file that was there", string(testenv.Must(os.ReadFile(filepath.Join(dir, "Beauty.txt")))), "1 2 3\n")

	t.Setenv("RECNB_OFFLINE", "1")
	same(t, "title", testenv.Must(films.Load()).Title(1), "Café Nowhere (1994)")
	same(t, "attributes came too", len(testenv.Must(beauty.Load()).ItemFields), 1)
	testenv.WantError(t, fetchEach([]Source{down}), "RECNB_OFFLINE")
}
