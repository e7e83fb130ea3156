package datasets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestADataSetFetchedByHandNamesEachMissingFile(t *testing.T) {
	t.Setenv("RECNB_DATA", t.TempDir())
	dir := filepath.Join(os.Getenv("RECNB_DATA"), "amazon")
	for _, file := range [][2]string{
		{"reviews_Cups_5.json", `{"reviewerID":"A","asin":"B","helpful":[0,0],"reviewText":"ok","overall":5.0,"unixReviewTime":1499990400,"reviewTime":"07 14, 2017"}`},
		{"meta_Cups.json", `{'asin': 'B', 'imUrl': 'b.jpg', 'salesRank': {'Home': 3}, 'price': 4.5, 'categories': [['Home', "Kids' cups"]], 'title': 'A "caf\xe9" mug\'s'}`},
	} {
		_, err := Amazon("Cups").Load()
		testenv.WantError(t, err, file[0], dir, "snap.stanford.edu")
		same(t, "missing", errors.Is(err, ErrMissing), true)
		write(t, filepath.Join(dir, file[0]+".gz"), gzipped(t, file[1]))
	}
	same(t, "event", spellFirst(testenv.Must(Amazon("Cups").Load())), `A A "café" mug's 2017-07-14T00:00:00 item.price[4.5] item.categories[Home Kids' cups]`)
}

func TestPythonStrings(t *testing.T) {
	for line, want := range map[string]string{
		`{'a': 'caf\xc3\xa9'}`: `{"a": "café"}`, `{'a': 'é\xa0'}`: "{\"a\": \"é\u00a0\"}", `{'a': '\\\t', 'b': ''}`: `{"a": "\\\t", "b": ""}`,
		`{'a': 'cut`: `{"a": 'cut`, "{'a': '\xe9'}": "{\"a\": '\xe9'}",
	} {
		same(t, line, requoted(line), want)
	}
}

func TestTheBehaviourLogGivesUsersOnlyWhatPrecedesTheirFirstImpression(t *testing.T) {
	const impressions = "user,time_stamp,adgroup_id,pid,nonclk,clk\n1,1500000200,2,7,1,0\n1,1500000100,3,7,0,1\n2,1500000100,2,7,1,0\n3,1500000100,2,7,1,0\n"
	behaviours := "user,time_stamp,btag,cate,brand\n1,1500000100,pv,same,x\n1,1500000150,buy,later,x\n1,1500000099,pv,5,9\n1,-3,pv,5,\n9,1,pv,other,x\n"
	var newest []string
	for i := range mostEarlier + 5 {
		at := i * 7 % (mostEarlier + 5) // out of order
		behaviours += fmt.Sprintf("2,%d,pv,c%d,b\n", 1500000000+at, at)
		if i >= 5 {
			newest = append(newest, fmt.Sprint("c", i))
		}
	}
	l := testenv.Must(folderOf(t, "raw_sample.csv", impressions, "behavior_log.csv", behaviours).Load())
	same(t, "events", spell(l), "1: 3 2; 2: 2; 3: 2")
	same(t, "user 1", [][]string{l.UserValues("earlier_cate", 1), l.UserValues("earlier_brand", 1)}, [][]string{{"5"}, {"9"}})
	same(t, "user 2", l.UserValues("earlier_cate", 2), newest)
	same(t, "user 3", l.UserValues("earlier_cate", 3), nil)

	_, err := folderOf(t, "raw_sample.csv", impressions, "behavior_log.csv", behaviours+"1,noon,pv,5,9\n").Load()
	testenv.WantError(t, err, "behavior_log.csv", "line 32, column 2", "noon")
}
