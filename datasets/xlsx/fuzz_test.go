package xlsx

import (
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/recnb/recnb/internal/testenv"
)

// FuzzSheet changes a sheet's XML and a number format, since a change to a packed workbook only fails its checksum.
// It wants events, or an error that names the file.
func FuzzSheet(f *testing.F) {
	const sheet = "xl/worksheets/sheet1.xml"
	f.Add(`<worksheet><sheetData><row r="2"><c t="str"><v>user</v></c><c t="str"><v>item</v></c><c t="str"><v>time</v></c></row>`+
		`<row><c r="A3"><v>1</v></c><c t="b"><v>1</v></c><c s="1"><v>45323.5</v></c></row></sheetData></worksheet>`, `[$-409]dd/mm/yy "at" h:mm`)
	f.Fuzz(func(t *testing.T, content, format string) {
		w := workbook{excelize.NewFile(), t}
		_, _ = w.NewStyle(&excelize.Style{CustomNumFmt: &format}) // a refused format leaves a cell with an unknown style
		w.Sheet.Delete(sheet)
		w.Pkg.Store(sheet, []byte(content))
		if l, err := w.load(); err != nil {
			testenv.WantError(t, err, "log.xlsx")
		} else {
			testenv.Want(t, l.Len() > 0 && len(l.Item) == l.Len(), "whole columns")
		}
	})
}
