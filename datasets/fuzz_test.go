package datasets

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/internal/testenv"
)

// checkLog asserts what Log's documentation promises.
func checkLog(t *testing.T, l *Log) {
	for _, length := range []int{len(l.Item), len(l.Time), len(l.Behaviour), len(l.Session), len(l.Label), len(l.Rating), len(l.Supplied)} {
		same(t, "a column is absent or whole", length == 0 || length == l.Len(), true)
	}
	same(t, "users in order", slices.IsSorted(l.User), true)
	same(t, "users without events", len(slices.Compact(slices.Clone(l.User))), l.Users.Len())
	for event := range l.Len() {
		texts := []string{l.Users.ID(l.User[event]), l.Items.ID(l.Item[event]), l.Title(l.Item[event])}
		same(t, "an empty id", slices.Contains(texts, ""), false)
		for _, f := range l.Context {
			texts = append(texts, l.Context.Values(f.Name, event)...)
		}
		for _, f := range l.ItemFields {
			texts = append(texts, l.ItemValues(f.Name, l.Item[event])...)
		}
		same(t, "UTF-8", utf8.ValidString(strings.Join(texts, " ")), true)
		if l.Time != nil && event > 0 && l.User[event-1] == l.User[event] {
			same(t, "times in order", l.Time[event-1] <= l.Time[event], true)
		}
	}
}

// fuzzFile wants a sound log, or an error that names a file. read gets a small log's path, and the fuzzed file's.
func fuzzFile(f *testing.F, read func(small, fuzzed string) (*Log, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	dir := f.TempDir()
	small := write(f, filepath.Join(dir, "small"), "user,item,time,rating,page\n1,a,5,1,x\n1,b,6,2,y\n2,a,7,3,x\n")
	f.Fuzz(func(t *testing.T, content string) {
		if l, err := read(small, write(t, filepath.Join(dir, "fuzzed"), content)); err != nil {
			testenv.WantError(t, err, dir)
		} else {
			checkLog(t, l)
		}
	})
}

func readAlone(_, path string) (*Log, error) { return readFile(path) }

func FuzzDelimited(f *testing.F) {
	fuzzFile(f, readAlone, "Title\nuser,item,time,label,\n1,\"a,b\",5,1,\n1,a,5,0,\n", "session;sku;date;time;rating\n1;a;13/02/2024;9:30;4,5\n",
		"user\titem\tstep\ttags:token_seq\n1\ta\t2\tx y\n", "sessionId;userId;itemId;timeframe;eventdate\n1;NA;2;60;2016-05-01\n",
		"user_id,item_id,cat_id,seller_id,brand_id,time_stamp,action_type\n1,2,3,4,,1111,0\n")
}

func FuzzHeaderless(f *testing.F) {
	fuzzFile(f, readAlone, "1 a b\n2 c\n", "1::2::3::4\n", "1,2,3,pv,1511539200\n1,2,3,pv,5\n1,2", "1,2014-04-01T10:00:00.250Z,214000002,S\n")
}

func FuzzJSONLines(f *testing.F) {
	fuzzFile(f, readAlone, `{"user":1,"item":"a","ts":5,"tags":["x",[1,null],{"a":2}]}`+"\n"+`{"item":2,"user":"\u00e9","ts":6,"label":true}`,
		`{'user': 1, 'item': "it's", 'tags': [['a\'b', '\xe9\u00e9']]}`)
}

func FuzzPacked(f *testing.F) {
	fuzzFile(f, readAlone, gzipped(f, "user,item\n1,a\n"), zipped(f, "ratings.csv", "user,item\n1,a\n", "b", ""), "\xff\xfe1\x00 \x00a\x00")
}

func FuzzSideTable(f *testing.F) {
	fuzzFile(f, func(small, fuzzed string) (*Log, error) {
		return readFiles(small, fileOptions{sides: []side{{ItemTable{Path: fuzzed, ListSeparator: "|"}, asItem}}})
	}, "id,title,tags\na,A,x|y\nc,C,\na,A,x|y\n", `{"item":"b","tags":["x"]}`)
}

func FuzzHeldOut(f *testing.F) {
	fuzzFile(f, func(small, fuzzed string) (*Log, error) {
		return readFiles(small, fileOptions{split: SplitFiles{Test: fuzzed}})
	}, "item,user,time,page\na,1,5,x\n", "1 a b\n", "user,item,date,time,rating\n1,a,2024-01-31,9:30,2\n")
}

func FuzzBehaviourLog(f *testing.F) {
	fuzzFile(f, func(small, fuzzed string) (*Log, error) {
		l := testenv.Must(readFile(small))
		return l, joinEarlier(l, input{path: fuzzed})
	}, "user,time_stamp,btag,cate,brand\n1,4,pv,5,9\n2,-1,buy,6,\n3,9,pv,5,9\n")
}

func FuzzSparse(f *testing.F) {
	fuzzFile(f, func(_, fuzzed string) (*Log, error) {
		t := table{file: EventsFile}
		if err := t.addMatrix(fuzzed, "view", "user", "item", "behaviour", "time"); err != nil {
			return nil, err
		}
		return t.finishFrom(input{path: fuzzed})
	}, pickled("csr_matrix", map[string][]int32{"indptr": {0, 2, 3}, "indices": {4, 5, 4}, "data": {20, 10, 15}}),
		pickled("coo_matrix", map[string][]int32{"row": {0, 1}, "col": {4, 6}, "data": {1, 1}}))
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"1706725800.25", "20240131", "2024-01-31T19:30:00+01:00", "2024-01-31 18:30:00", "1/31/2024 6:30 pm", "01.02.2024", "31 Jan 2024"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		var first, again timeColumn
		if first.add(1, cell) != nil {
			return
		}
		at := time.UnixMicro(first.micros[0]).UTC()
		if at.Year() < 0 || at.Year() > 9999 {
			return
		}
		same(t, "reading it as ISO text", again.add(1, at.Format(time.RFC3339Nano)), nil)
		same(t, "time", again.micros, first.micros)
		if iso, err := time.Parse(time.RFC3339Nano, cell); err == nil {
			same(t, "as the standard library reads it", at.UnixMicro(), iso.UnixMicro())
		}
	})
}

func TestAnyTimeComesBackInAnySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(60*rapid.Int64Range(1e7, 6e7).Draw(t, "minute"), 0).UTC()
		layout := rapid.SampledFrom([]string{time.RFC3339, time.DateTime, "2 Jan 2006 15:04", "02/01/2006 15:04", "1/2/2006 3:04 PM",
			"02.01.2006 15:04", "01.02.2006 15:04", "200601021504"}).Draw(t, "layout")
		var c timeColumn
		same(t, "reading", c.add(1, at.Format(layout)), nil)
		if _, err := c.settle(); err != nil {
			same(t, "refused only where day and month can be swapped", at.Day() <= 12 && at.Day() != int(at.Month()), true)
			return
		}
		same(t, "time", c.micros, []int64{at.UnixMicro()})
	})
}

func TestJSONLinesGiveTheLogOfTheSameCSV(t *testing.T) {
	dir, text := t.TempDir(), rapid.SampledFrom([]string{"1", "01", "NA", "a b", `\`, "北京"})
	rapid.Check(t, func(rt *rapid.T) {
		table, lines := "item,page,time,user\n", ""
		for range rapid.IntRange(1, 20).Draw(rt, "rows") {
			row := map[string]string{"item": text.Draw(rt, "item"), "page": text.Draw(rt, "page"),
				"time": strconv.Itoa(rapid.IntRange(1, 4).Draw(rt, "time")), "user": text.Draw(rt, "user")}
			table += strings.Join([]string{row["item"], row["page"], row["time"], row["user"]}, ",") + "\n"
			lines += string(testenv.Must(json.Marshal(row))) + "\n"
		}
		want, got := testenv.Must(readFile(write(t, filepath.Join(dir, "csv"), table))), testenv.Must(readFile(write(t, filepath.Join(dir, "json"), lines)))
		want.SetAside, got.SetAside = nil, nil // their lines differ by the header's
		same(rt, "log", got, want)
	})
}
