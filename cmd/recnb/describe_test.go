package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/recnb/recnb/internal/testenv"
)

func writeLog(t *testing.T, content string) string {
	t.Setenv("RECNB_STORE", t.TempDir())
	path := filepath.Join(t.TempDir(), "log.csv")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantDescribed(t *testing.T, arguments []string, wants ...string) {
	t.Helper()
	out := strings.Join(strings.Fields(string(testenv.Must(experimentOutput("describe", arguments...)))), " ")
	for _, want := range wants {
		if !strings.Contains(out, want) {
			t.Errorf("the output lacks %q: %s", want, out)
		}
	}
}

func TestDescribeCountsAndListsRowsSetAside(t *testing.T) {
	path := writeLog(t, "user,item,time,event,page\nu,a,60,view,x\nu,a,60,view,x\nu,a,60,view,x\nv,b,120,buy,y\nv,c,90,view,x\nv,b,120,buy,y\n")
	wantDescribed(t, []string{path}, "rows 6 events 3 users 2 items 3", "behaviours buy 1, view 2",
		"times 1970-01-01 00:01:00 to 1970-01-01 00:02:00 UTC", "event field page (2 values)", "user: user, item: item",
		"set aside 3 from events (repeats an earlier row): line 3-4, 7")
	wantDescribed(t, []string{path, "--json"}, `"rows":6,"events":3,"users":2,"items":3`, `"behaviours":{"buy":1,"view":2}`,
		`"from":"1970-01-01T00:01:00Z"`, `"set_aside":[{"file":"events","reason":"repeats an earlier row","lines":[3,4,7]}]`)
}

func TestDescribeTakesOptions(t *testing.T) {
	path := writeLog(t, "who,item,date\nu,a,01/02/2024\nu,b,02/02/2024\n")
	_, err := experimentOutput("describe", path)
	testenv.WantError(t, err, "log.csv", "no header")
	wantDescribed(t, []string{path, "--user-column=who", "--day-first", "--item-table", writeLog(t, "id,size\na,S\n"),
		"--test-file", writeLog(t, "who,item\nu,c\n"), "--candidate-file", writeLog(t, "u a b\n")},
		"times 2024-02-01", "item field size", "split test 1, train 1, valid 1", "1 an item that training lacks", "candidates 2")
}

func TestDescribeReadsParquet(t *testing.T) {
	path := writeLog(t, "")
	if err := parquet.WriteFile(path, []struct{ User, Item string }{{"u", "a"}, {"u", "b"}}); err != nil {
		t.Fatal(err)
	}
	wantDescribed(t, []string{path}, "events 2 users 1 items 2 times none", "set aside nothing")
}
