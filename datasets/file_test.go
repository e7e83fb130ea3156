package datasets

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/recnb/recnb/internal/testenv"
)

func gzipped(t testing.TB, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	testenv.Must(w.Write([]byte(text)))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// zipped packs pairs of a name and a content.
func zipped(t testing.TB, members ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for member := range slices.Chunk(members, 2) {
		testenv.Must(testenv.Must(w.Create(member[0])).Write([]byte(member[1])))
	}
	same(t, "packing", w.Close(), nil)
	return packed.String()
}

func TestTableFillsEveryColumn(t *testing.T) {
	l := testenv.Must(File("../testdata/clicks.csv").Load())
	same(t, "histories", spell(l), "bo: stove lantern tent; cy: 007; ann: tent stove tent")
	same(t, "first time", l.Time[0], time.Date(2024, 3, 2, 10, 15, 0, 0, time.UTC).UnixMilli())
	same(t, "ratings", l.Rating, []float32{5, 2, 3, 1, 4.5, 3.5, 4})
	same(t, "behaviour", l.Behaviours.ID(l.Behaviour[0]), "buy")
	same(t, "quoted city", l.Context.Values("city", 0), []string{"Paris, Texas"})
	same(t, "Chinese city", l.Context.Values("city", 1), []string{"北京"})
	same(t, "title without titles", l.Title(l.Item[0]), "stove")
}

func TestSavedFormsGiveTheCleanFilesLog(t *testing.T) {
	clean := string(testenv.Must(os.ReadFile("../testdata/clicks.csv")))
	header, body, _ := strings.Cut(clean, "\n")
	separated := func(separator rune) string {
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = separator
		if err := w.WriteAll(testenv.Must(csv.NewReader(strings.NewReader(clean)).ReadAll())); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	want := testenv.Must(fileOf(t, clean).Load())
	for name, text := range map[string]string{
		"byte-order mark":  "\ufeff" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"gzip":             gzipped(t, clean),
		"tabs":             separated('\t'),
		"decimal commas":   strings.ReplaceAll(separated(';'), ".5", ",5"),
		"title":            "Export of \"clicks\", March\n,,\n\n" + clean,
		"empty rows":       strings.ReplaceAll(clean, "\n", "\n\n,,,,,\n  \n"),
		"no last newline":  strings.TrimSpace(clean),
		"trailing commas":  strings.ReplaceAll(clean, "\n", ",,\n"),
		"header spelling":  " User ID ,ITEMID,Time (UTC),Event Type,rating:float,city\n" + body,
		"repeated header":  clean + header + "\n",
		"joined files":     "\ufeff" + clean + "\ufeff" + header + "\n",
		"Excel's sep line": "sep=;\r\n" + separated(';'),
		"UTF-16 with tabs": testenv.Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(separated('\t'))),
		"zip":              zipped(t, "folder/log.csv", clean, "__MACOSX/._log.csv", "junk"),
		"gzip in a zip":    zipped(t, "log.csv.gz", gzipped(t, clean)),
		"spaces in a cell": strings.ReplaceAll(clean, "ann,", " ann , "),
	} {
		got := testenv.Must(fileOf(t, text).Load())
		got.Reading, got.SetAside = want.Reading, nil
		same(t, name, got, want)
	}
}

func TestTimeSpellings(t *testing.T) {
	const want = 1706725800000 // 2024-01-31 18:30 UTC
	for _, cell := range []string{
		"1706725800", "1706725800.0", "1706725800000", "1706725800000000", "1706725800000000000", "20240131183000",
		"2024-01-31T18:30:00Z", "2024-01-31T19:30:00.000+01:00", "2024-01-31 13:30:00-05", "2024-01-31 18:30:00 UTC",
		"2024/1/31 18:30", "31.01.2024 18:30", "31/01/2024 18:30", "1/31/2024 6:30 pm", "31 Jan 2024 18:30", "January 31, 2024 6:30 PM",
	} {
		same(t, cell, testenv.Must(fileOf(t, "user;item;time\nu;a;"+cell).Load()).Time, []int64{want})
	}
	same(t, "date and time apart", testenv.Must(fileOf(t, "user,item,date,time\nu,a,2024-01-31,18:30").Load()).Time, []int64{want})
}

func TestOrderAndDuplicates(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		dropped          int
	}{
		{"seconds in reverse", "user,item,time\nu,c,978300762\nu,b,978300761\nu,a,978300760", "u: a b c", 0},
		{"milliseconds in reverse", "user,item,time\nu,c,1433221332119\nu,b,1433221332118\nu,a,1433221332117", "u: a b c", 0},
		{"within a millisecond", "user,item,time\nu,b,2024-01-01T10:00:00.000002\nu,a,2024-01-01T10:00:00.000001", "u: a b", 0},
		{"a later row puts the day first", "user,item,date\nu,b,01/03/2024\nu,a,03/01/2024\nu,c,13/03/2024", "u: a b c", 0},
		{"a later row puts the month first", "user,item,date\nu,a,01/03/2024\nu,b,03/01/2024\nu,c,03/13/2024", "u: a b c", 0},
		{"positions", "user\titem\tposition\nu\tb\t10\nu\ta\t9\nu\tb\t10", "u: a b", 1},
		{"a slot on a page is no order", "user,item,position,clicked\nu,a,2,1\nu,b,1,0", "u: a b", 0},
		{"a repeat and a duplicate", "user,item,time\nu,A,1\nu,B,2\nu,A,3\nv,A,3\nu,B,2", "u: A B A; v: A", 1},
		{"a duplicate among ties", "user,item,time\nu,B,5\nu,A,5\nu,B,5", "u: B A", 1},
		{"another column differs", "user,item,time,page\nu,A,1,x\nu,A,1,y", "u: A A", 0},
		{"the label differs", "user,item,time,label\nu,A,1,0\nu,A,1,1\nu,A,1,0", "u: A A", 1},
		{"no times", "user,item\nu,A\nu,A\nu,B\nu,A", "u: A A B A", 0},
		{"whole days", "user,item,date\nu,A,2024-01-01\nu,B,2024-01-01\nu,A,2024-01-01", "u: A B A", 0},
		{"sessions as users", "SessionId,ItemId\n2,a\n1,b", "1: b; 2: a", 0},
		{"histories", "\ufeff2 b b a \r\n\r\n1 c\r\n", "1: c; 2: b b a", 0},
		{"one item per line", "1 a\n2 b\n1 c\n", "1: a c; 2: b", 0},
		{"a table with spaces", "user item time\n1 b 2\n1 a 1\n", "1: a b", 0},
	} {
		l := testenv.Must(fileOf(t, c.text).Load())
		same(t, c.name, spell(l), c.want)
		same(t, c.name+": dropped", l.Duplicates(), c.dropped)
	}
}

func TestTiedTimesKeepFileOrderAndAreReported(t *testing.T) {
	text, want := "user,item,time\nv,a,1\nv,b,2\nv,c,3\n", "u:"
	for i := range 1000 {
		text += fmt.Sprintf("u,%d,978300760\n", i*37%1000)
		want += fmt.Sprint(" ", i*37%1000)
	}
	source := fileOf(t, text)
	same(t, "order", spell(testenv.Must(source.Load())), want+"; v: a b c")
	same(t, "tied share", summary(source)["Held-out targets tied in time (leave-one-out)"], "50.0%")
}

func TestIDsStayAsTyped(t *testing.T) {
	ids := []string{"9007199254740992", "9007199254740993", "007", "7", "1e3", "NA"}
	l := testenv.Must(fileOf(t, "user,item\nNA,"+strings.Join(ids, "\nNA,")).Load())
	same(t, "history", spell(l), "NA: "+strings.Join(ids, " "))
	for event, id := range ids {
		index, _ := l.Items.Index(id)
		same(t, "index of "+id, index, l.Item[event])
		same(t, "IDs", l.Items.IDs()[index], id)
	}
	for _, unknown := range []string{"", "07"} {
		if index, found := l.Items.Index(unknown); found || index != 0 {
			t.Errorf("%q has index %d", unknown, index)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	const header = "Title\nuser,item,time\nu,a,978300760\n\n"
	long := gzipped(t, header+strings.Repeat("u,a,978300760\n", 20000))
	for text, wants := range map[string][]string{
		header + "u,b,soon":                                {"line 5, column 3 (time)", `"soon" is not a time`},
		header + "u,b,":                                    {"line 5, column 3", "empty"},
		header + "u,b,9.78E+08":                            {"line 5, column 3", "all their digits"},
		header + "u,b,978300760000":                        {"line 5, column 3", "Unix milliseconds"},
		header + "u,b,2024-01-31 18:30 CET":                {"line 5, column 3", "not a time"},
		header + "u,,978300761":                            {"line 5, column 2 (item)", "empty"},
		header + "u,b":                                     {"line 5, column 3", "2 cells"},
		header + "u,b,1,2":                                 {"line 5, column 4", "4 cells"},
		header + "u,\"b,1\nu,c,2":                          {"line 5, column 2", "quote"},
		header + "u,caf\xe9,978300761":                     {"line 5, column 2", "not UTF-8"},
		"user,item,date\nu,a,01/01/2024\nu,b,01/02/2024":   {"line 3, column 3", "ambiguous"},
		"user,item,date\nu,a,13/01/2024\nu,b,01/13/2024":   {"line 3, column 3", "other order"},
		"user,item,date\nu,a,01/02/24":                     {"line 2, column 3", "year in full"},
		"user,item,time\nu,a,45322.77":                     {"line 2, column 3", "count of days"},
		"user,item,time\nu,a,0829":                         {"line 2, column 3", "not a time"},
		"user,item,bought_on\nu,a,2024-01-31":              {"line 2, column 3", `name the column "time"`},
		"user,item,label\nu,a,EMI":                         {"line 2, column 3", "not a label"},
		"user,item,rating\nu,a,inf":                        {"line 2, column 3", "not a number"},
		"user;item;rating\nu;a;1,234":                      {"line 2, column 3", "not a number"},
		"user,item,position\nu,a,1\nu,b,1":                 {"column 3 (position)", "two events"},
		"user,item,Item\nu,a,b":                            {"line 1, column 3", "column 2 too"},
		"who,what\nu,a":                                    {"no header", "who,what"},
		"196\t242\t3\t881250949\n186\t302\t3\t891717742\n": {"no header"},
		"1 242 3 881250949\n1 302 3 891717742\n":           {"line 2, column 1", "second line"},
		"My histories\n1 2 3\n2 3 4\n":                     {"line 1, column 1", "title"},
		"1 a caf\xe9\n":                                    {"line 1, column 3", "not UTF-8"},
		"user,item,date\nu,a,01.02.2024":                   {"line 2, column 3", "ambiguous", "DayFirst"},
		"user,item,date,time\nu,a,2024-01-31,1830":         {"line 2, column 4", "times of day"},
		"user,item,seen\nu,a,\nu,b,2024-01-31":             {"line 3, column 3", "looks like a time"},
		"user;item\n9,0072E+15;a":                          {"line 2, column 1", "rounded"},
		"user,item,r\xe9gion\nu,a,b":                       {"line 1, column 3", "Windows-1252"},
		"u\x00s\x00e\x00r\x00":                             {"UTF-16 without"},
		"\xd0\xcf\x11\xe0\xa1":                             {"xls workbook"},
		"\x80\x04\x95":                                     {"pickle"},
		"PAR1\x15":                                         {`import _ "github.com/recnb/recnb/datasets/parquet"`},
		zipped(t, "[Content_Types].xml", ""):               {`import _ "github.com/recnb/recnb/datasets/xlsx"`},
		zipped(t, "a.csv", "", "b.csv", ""):                {"2 files", "a.csv, b.csv"},
		"{\"user\":1,\"item\":2}\n{\"user\":1,\"item\":2":  {"line 2, column 19", "whole JSON object"},
		"{\"user\":1,\"item\":2} {}":                       {"line 1, column 20", "one JSON object"},
		"{\"user\":1,\"item\":2}\n{\"user\":1}":            {"line 2, column 2 (item)", "empty"},
		"{\"user\":1,\"item\":\"caf\xe9\"}":                {"line 1, column 22", "UTF-8"},
		`{"user":1,"item":[2,3]}`:                          {"line 1, column 2 (item)", "list"},
		`{"user":1,"item":2,"item":3}`:                     {"line 1, column 20", "duplicate"},
		"Orders, May\nuser;Artikel;time\n1;a;5\n":          {`the best is "user,Artikel,time"`},
		`{'user':1,'item:2}`:                               {"line 1, column 11", "JSON"},
		"user,item\n":                                      {"no events"},
		"\n":                                               {"empty"},
		"PK\x03\x04\x00":                                   {"spreadsheet"},
		`[{"user":1,"item":2}]`:                            {"JSON"},
		"user,item\ru,a\r":                                 {"carriage return"},
		long[:len(long)-20]:                                {"cut off"},
	} {
		_, err := fileOf(t, text).Load()
		testenv.WantError(t, err, append(wants, "log.csv: ")...)
	}
}

func TestAnyTableComesBackInHistoryOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.csv")
	id := rapid.SampledFrom([]string{"1", "01", "10", "NA", "a,b", `say "a"`, "two\nlines", "北京"})
	type event struct {
		user, item string
		time       int64
	}
	rapid.Check(t, func(rt *rapid.T) {
		rows := [][]string{{"user", "item", "time"}}
		var want []event
		for range rapid.IntRange(1, 40).Draw(rt, "rows") {
			e := event{id.Draw(rt, "user"), id.Draw(rt, "item"), rapid.Int64Range(1e12, 1e12+5).Draw(rt, "time")}
			rows = append(rows, []string{e.user, e.item, fmt.Sprint(e.time)})
			if !slices.Contains(want, e) {
				want = append(want, e)
			}
		}
		slices.SortStableFunc(want, func(a, b event) int { return int(a.time - b.time) })
		slices.SortStableFunc(want, func(a, b event) int { return naturalOrder(a.user, b.user) })
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(rt, "separator")
		same(rt, "writing", w.WriteAll(rows), nil)

		l := testenv.Must(readFile(write(t, path, text.String())))
		var got []event
		for i := range l.Len() {
			got = append(got, event{l.Users.ID(l.User[i]), l.Items.ID(l.Item[i]), l.Time[i]})
		}
		same(rt, "events", got, want)
		same(rt, "duplicates", l.Duplicates(), len(rows)-1-len(want))
	})
}

func TestOddCellFarIntoTheFile(t *testing.T) {
	const rows = 100_000 // far past all that is looked at to tell how the file is written
	start := "user;item;date;rating\n" + strings.Repeat("u;a;01/02/2024;4\n", rows)
	l := testenv.Must(fileOf(t, start+"v;café;02/13/2024;4,5\n").Load())
	same(t, "the last row", []any{l.Items.ID(l.Item[rows]), l.Rating[rows]}, []any{"café", float32(4.5)})
	same(t, "the first date", l.Time[0], time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC).UnixMilli())
	_, err := fileOf(t, start+"v;caf\xe9;02/13/2024;4\n").Load()
	testenv.WantError(t, err, "line 100002, column 2 (item)", "not UTF-8")
}

func TestFirstErrorWinsInALongFile(t *testing.T) {
	good := strings.Repeat("u,a\n", batchSize)
	_, err := fileOf(t, "user,item\n"+good+"u,\n"+good+good+"u,\"a").Load()
	testenv.WantError(t, err, fmt.Sprint("line ", batchSize+2, ", column 2"), "empty")
}

func TestColumnKeepsSimilarIDsApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c column
		ids := rapid.SliceOfN(rapid.StringMatching(`(0123456789)?[01/:\x00]{0,3}`), 30, 100).Draw(t, "ids")
		for i, id := range ids {
			same(t, "new", c.add(id), id != "" && !slices.Contains(ids[:i], id))
		}
		v, codes := c.finish()
		same(t, "ids", pick(v.IDs(), codes), ids)
	})
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"line 3: the row is longer than 4 MiB": "user,item\nu,a\nu,\"" + strings.Repeat("a\n", maxRowBytes),
		"line 2 is longer than 16 MiB":         "1 2\n2 " + strings.Repeat("a", maxLineBytes),
		"more than 4096 columns":               "user,item" + strings.Repeat(",", 5000) + "last\nu,a\n",
		"header is longer than 64 KiB":         "user,item," + strings.Repeat("a", headBytes) + "\nu,a,b\n",
		"200 times its size":                   strings.Repeat(gzipped(t, "user,item,note\nu,a,"+strings.Repeat("a", 1<<20)+"\n"), 100),
	} {
		_, err := fileOf(t, text).Load()
		testenv.WantError(t, err, want)
	}
}

func TestEveryRowSetAsideIsListed(t *testing.T) {
	source := fileOf(t, "Clicks\n\nuser,item,time\nu,\"a\nb\",1\nu,c,2\n\nuser,item,time\nu,c,2\nu,c,2\n")
	same(t, "set aside", testenv.Must(source.Load()).SetAside, []SetAside{
		{"events", asideTitle, []int{1}}, {"events", asideHeader, []int{8}}, {"events", asideDuplicate, []int{9, 10}},
	})
	same(t, "in the summary", strings.Contains(summary(source)["Set aside"], "2 (repeats an earlier row)"), true)
}

func TestJSONLines(t *testing.T) {
	l := testenv.Must(fileOf(t, `{"UserID": 9007199254740993, "sku": "caf\u00e9", "ts": 20, "tags": ["b", ["a"]]}

{"ts": 10, "sku": 7, "UserID": 9007199254740993, "tags": null, "rating": 4.5, "style": {"size":1}}`).Load())
	same(t, "history", spell(l), "9007199254740993: 7 café")
	same(t, "a key that comes late", l.Rating[0], 4.5)
	same(t, "lists", [][]string{l.Context.Values("tags", 0), l.Context.Values("tags", 1)}, [][]string{nil, {"b", "a"}})
	same(t, "an object", l.Context.Values("style", 0), []string{`{"size":1}`})
}

func TestFileOfSeveralPiecesIsHashedWhole(t *testing.T) {
	path, seen := filepath.Join(t.TempDir(), "large"), map[string]bool{}
	middle := strings.Repeat("-", pieceBytes)
	for _, text := range []string{"a" + middle + "a", "b" + middle + "a", "a" + middle + "b", "a" + middle + "a"} {
		seen[testenv.Must(hashContent(write(t, path, text)))] = true
	}
	same(t, "different hashes", len(seen), 3)
}
