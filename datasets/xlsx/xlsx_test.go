package xlsx

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
)

// workbook is a test's spreadsheet.
type workbook struct {
	*excelize.File
	t *testing.T
}

func (w workbook) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workbook) fill(sheet string, rows ...[]any) workbook {
	testenv.Must(w.NewSheet(sheet))
	for i, row := range rows {
		w.check(w.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	return w
}

func (w workbook) format(sheet, from, to, code string) {
	w.check(w.SetCellStyle(sheet, from, to, testenv.Must(w.NewStyle(&excelize.Style{CustomNumFmt: &code}))))
}

func (w workbook) load() (*datasets.Log, error) {
	w.t.Setenv("RECNB_STORE", w.t.TempDir())
	path := filepath.Join(w.t.TempDir(), "log.xlsx")
	w.check(w.SaveAs(path))
	return datasets.File(path).Load()
}

func TestCellsAreReadAsStoredAndNotAsShown(t *testing.T) {
	at := time.Date(2024, 2, 1, 18, 30, 5, 0, time.UTC)
	w := workbook{excelize.NewFile(), t}.fill("Notes", []any{"About this export"}).fill("Clicks",
		[]any{"Clicks in February"}, nil, []any{"User", "Item", "Time", "Rating", "Clicked", "Page"},
		[]any{"007", 123456789012345, 45323.5 + 0.25/86400, 4.5, true, "home"},
		nil,
		[]any{"007", 7, at, 3, false},
		[]any{"007", 8, "2024-02-02", 1, false})
	w.format("Clicks", "C3", "C4", `[$-409]dd/mm/yy`)
	w.format("Clicks", "C7", "C7", `dd/mm/yy`)
	w.format("Clicks", "B4", "B4", `0.00E+00`)
	w.format("Clicks", "D4", "D4", `[Red]0 "stars"`)
	l := testenv.Must(w.load())
	got := fmt.Sprint(l.Users.IDs(), l.Items.IDs(), l.Item, l.Time, l.Rating, l.Label, l.Context[0].Codes, l.SetAside)
	const want = "[ 007] [ 7 8 123456789012345] [3 1 2] [1706788800250 1706812205000 1706832000000] [4.5 3 1] [true false false] [1 0 0] " +
		"[{events above the header [1]}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDateAndTimeApartInAWorkbookThatCountsFrom1904(t *testing.T) {
	w := workbook{excelize.NewFile(), t}.fill("Log", []any{"user", "item", "date", "time"}, []any{1, 2, 43861, 0.75})
	w.check(w.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	w.format("Log", "C2", "C2", "m/d/yy")
	w.format("Log", "D2", "D2", "h:mm AM/PM")
	if got := time.UnixMilli(testenv.Must(w.load()).Time[0]).UTC(); !got.Equal(time.Date(2024, 2, 1, 18, 0, 0, 0, time.UTC)) {
		t.Errorf("got %v", got)
	}
}

func TestBadWorkbooksNameTheCause(t *testing.T) {
	header, row := []any{"user", "item"}, []any{"u", "a"}
	book := func() workbook { return workbook{excelize.NewFile(), t} }
	for want, w := range map[string]workbook{
		`"May" and "June"`:        book().fill("May", header, row).fill("June", header, row),
		"line 4, column 2 (item)": book().fill("Log", header, row, nil, []any{"u"}),
		"rounded number":          book().fill("Log", header, []any{"u", 1234567890123456789}),
		"who,what":                book().fill("Log", []any{"who", "what"}, row),
		"empty":                   book(),
	} {
		_, err := w.load()
		testenv.WantError(t, err, "log.xlsx", want)
	}
}
