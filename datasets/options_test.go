package datasets

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/internal/testenv"
)

func TestColumnsOverrideTheUsualNames(t *testing.T) {
	const text = "Who,What,user,When,label,shelf,age,slot,note\nann,b,x,2,EMI,top,30,1,p\nann,a,y,1,EMI,low,30,2,q\nbo,a,y,1,Sony,mid,41,1,q\nbo,a,y,1,Sony,mid,41,1,r\n"
	l := testenv.Must(fileOf(t, text, Columns{User: "who", Item: "WHAT", Time: "when", Context: []string{"label"},
		OfItem: []string{"shelf"}, OfUser: []string{"age"}, Ahead: []string{"slot"}, Ignore: []string{"note"}}).Load())
	same(t, "rows that differ in an ignored column are two events", spell(l), "bo: a a; ann: a b")
	same(t, "reading", l.Reading, "user: Who, item: What, time: When, context: label, known ahead: slot, of the user: age, of the item: shelf, ignored: note")
	same(t, "context", l.Context.Names(), []string{"user", "label", "slot"})
	same(t, "ahead", []bool{l.Context[1].Ahead, l.Context[2].Ahead}, []bool{false, true})
	same(t, "an item with two values", l.ItemValues("shelf", 1), []string{"low", "mid"})
	same(t, "age", l.UserValues("age", 2), []string{"30"})

	same(t, "an order in place of times", spell(testenv.Must(fileOf(t, "user,item,time,n\nu,a,1,2\nu,b,2,1\n", Columns{Order: "n"}).Load())), "u: b a")
	for want, columns := range map[string]Columns{
		`no column "nobody"`: {User: "nobody"}, "named twice": {User: "n", Rating: "n"}, "only one": {Time: "time", Order: "n"},
	} {
		_, err := fileOf(t, "user,item,time,n\nu,a,1,2\n", columns).Load()
		testenv.WantError(t, err, "log.csv", want)
	}
}

func TestDateOrderIsGivenOrProved(t *testing.T) {
	const text = "user,item,date\nu,a,01/02/2024\nu,b,02.01.2024\n"
	same(t, "day first", spell(testenv.Must(fileOf(t, text, DayFirst).Load())), "u: b a")
	same(t, "month first", spell(testenv.Must(fileOf(t, text, MonthFirst).Load())), "u: a b")
	_, err := fileOf(t, text+"u,c,01/13/2024\n", DayFirst).Load()
	testenv.WantError(t, err, "line 4, column 3", "other order")
}

func TestSideTablesJoinByID(t *testing.T) {
	const events = "shopper,sku\nann,007\nann,7\nbo,9\n"
	items := temporary(t, "Product\nSKU;Name;Tags\n7;Tent;red|big\n8;Other;\n007;Stove;red\n7;Tent;red|big\n")
	users := temporary(t, `{"key":"bo","age":41}`)
	source := fileOf(t, events, ItemTable{Path: items, ListSeparator: "|"}, UserTable{Path: users, ID: "key"})
	l := testenv.Must(source.Load())
	same(t, "titles", l.Titles, []string{"", "Tent", "", "Stove"})
	same(t, "tags", [][]string{l.ItemValues("Tags", 1), l.ItemValues("Tags", 2)}, [][]string{{"red", "big"}, nil})
	same(t, "ages", [][]string{l.UserValues("age", 1), l.UserValues("age", 2)}, [][]string{{"41"}, nil})
	same(t, "set aside", l.SetAside, []SetAside{{"item table", asideTitle, []int{1}}, {"item table", asideDuplicate, []int{6}}})
	same(t, "note", l.Notes[1], "the item table is joined by SKU and describes 2 of 3 items; 1 of its rows name none of them")

	write(t, users, `{"key":"bo","age":42}`)
	same(t, "an edited table is read again", testenv.Must(source.Load()).UserValues("age", 1), []string{"42"})

	for text, wants := range map[string][]string{
		"id,size\n7,S\n7,M\n": {"line 3, column 2 (size)", "line 2"},
		"id,size\n7.0,S\n":    {"no id in the column", `"7"`},
		"code,size\n7,S\n":    {"no header", "ID"},
		"id,size\n7,\xe9\n":   {"line 2, column 2", "not UTF-8"},
	} {
		path := temporary(t, text)
		_, err := fileOf(t, events, ItemTable{Path: path}).Load()
		testenv.WantError(t, err, append(wants, path)...)
	}
	_, err := fileOf(t, events, ItemTable{Path: items}, ItemTable{Path: items}).Load()
	testenv.WantError(t, err, `"Tags" already`)
	_, err = fileOf(t, events, UserTable{Path: "nowhere.csv"}).Load()
	same(t, "a missing table is ErrMissing", errors.Is(err, ErrMissing), true)
}

func TestSplitFilesReportTheirOverlap(t *testing.T) {
	source := fileOf(t, "user,item,time,page\nu,a,10,x\nu,b,20,y\nv,a,10,x\n", SplitFiles{
		Valid: temporary(t, "page;time;item;user\nz;30;a;u\n"),
		Test:  temporary(t, "user,item,time,page\nu,b,20,y\nv,c,40,x\nw,a,50,x\nw,a,50,x\n"),
	})
	l := testenv.Must(source.Load())
	same(t, "events", spell(l), "u: a b b a; v: a c; w: a")
	same(t, "parts", testenv.Must(source.DefaultSplit().Assign(l)), []Part{Train, Train, Test, Valid, Train, Test, Test})
	same(t, "columns in another order", l.Context.Values("page", 3), []string{"z"})
	same(t, "overlap", l.Overlap, Overlap{Events: 1, Pairs: 2, Early: 1, NewUsers: 1, NewItems: 1})
	same(t, "in the summary", summary(source)["Overlap"], l.Overlap.String())
	same(t, "set aside", l.SetAside, []SetAside{{"test", asideDuplicate, []int{5}}})
}

func TestTestFileWithFewerColumns(t *testing.T) {
	const train = "user,item,time,event,rating\nu,b,20,buy,1\nu,a,10,view,2\nv,a,5,view,3\n"
	l := testenv.Must(fileOf(t, train, SplitFiles{Test: temporary(t, "u c c\nw a\n")}).Load())
	same(t, "events", spell(l), "u: a b c c; v: a; w: a")
	same(t, "parts", l.Supplied, []Part{Train, Valid, Test, Test, Train, Test})
	same(t, "times", l.Time, []int64{10_000, 20_000, 20_000, 20_000, 5000, 20_000})
	same(t, "behaviours", l.Behaviour, []int32{2, 1, 0, 0, 2, 0})
	same(t, "notes on the event, the rating, the times and validation", len(l.Notes), 4)
	for want, split := range map[string]SplitFiles{
		`no column like its "page"`:    {Test: temporary(t, "user,item,page\nu,a,x\n")},
		`no column like its "session"`: {Test: temporary(t, "user,item,session\nu,a,x\n")},
		"label column":                 {Test: temporary(t, "user,item,label\nu,a,1\n")},
		"no test file":                 {Valid: temporary(t, train)},
	} {
		_, err := fileOf(t, train, split).Load()
		testenv.WantError(t, err, want)
	}
}

func TestSplitFilesKeepEveryEventInItsPart(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		var paths, want, got []string
		for _, part := range []Part{Train, Valid, Test} {
			text := "user,item,time\n"
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, 26), 1, 12).Draw(rt, part.String()) {
				row := fmt.Sprintf("%d,%d,%d", n%3, n/3%3, 1+n/9)
				text, want = text+row+"\n", append(want, row+part.String())
			}
			paths = append(paths, write(t, filepath.Join(dir, part.String()), text))
		}
		l := testenv.Must(readFiles(paths[0], fileOptions{split: SplitFiles{paths[1], paths[2]}}))
		repeated := 0
		for e, part := range l.Supplied {
			row := fmt.Sprintf("%s,%s,%d", l.Users.ID(l.User[e]), l.Items.ID(l.Item[e]), l.Time[e]/1000)
			got = append(got, row+part.String())
			if part > Train && slices.Contains(want, row+"train") || part == Test && slices.Contains(want, row+"valid") {
				repeated++
			}
		}
		same(rt, "rows", l.Len()+l.Duplicates(), len(want))
		same(rt, "events", slices.Sorted(slices.Values(got)), slices.Compact(slices.Sorted(slices.Values(want))))
		same(rt, "overlap", l.Overlap.Events, repeated)
	})
}

func TestCandidatesFollowUsersAndItems(t *testing.T) {
	source := fileOf(t, "1 a\n2 b c\n3 b c\n", CandidateFile(temporary(t, "2 c a nonesuch\n1 b\n")))
	l := testenv.Must(source.Load())
	same(t, "candidates", l.Candidates, [][]int32{nil, {2}, {3, 1}, nil})
	same(t, "note", l.Notes, []string{"1 of 4 candidates are left out, as the log lacks their user or item"})
	same(t, "after a filter", testenv.Must(source.KCore(2).Load()).Candidates, [][]int32{nil, {2}, nil})
	_, err := fileOf(t, "1 a\n", CandidateFile(temporary(t, "2 b\n"))).Load()
	testenv.WantError(t, err, "no candidate")
}

func TestEveryOptionIsInTheKey(t *testing.T) {
	other, seen := temporary(t, "other"), map[string]bool{}
	options := []Option{Columns{}, Columns{User: "a"}, Columns{Item: "a"}, Columns{Ignore: []string{"a"}}, DayFirst, MonthFirst,
		ItemTable{Path: other}, ItemTable{Path: other, ID: "a"}, ItemTable{Path: other, ListSeparator: "a"}, UserTable{Path: other},
		SplitFiles{Test: other}, SplitFiles{other, other}, CandidateFile(other)}
	for _, option := range options {
		seen[fmt.Sprint(testenv.Must(fileOf(t, "events", option).Parts()))] = true
	}
	same(t, "keys", len(seen), len(options))
}

// Every notebook cell links this package afresh.
func TestHeavyLibrariesStayOut(t *testing.T) {
	imports := string(testenv.Must(exec.Command("go", "list", "-deps", ".").Output()))
	same(t, "the list is whole", strings.Contains(imports, "encoding/csv"), true)
	same(t, "parquet-go or excelize", strings.Contains(imports, "parquet-go") || strings.Contains(imports, "excelize"), false)
}
