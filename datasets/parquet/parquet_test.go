package parquet

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
)

func encode[Row any](t testing.TB, rows ...Row) []byte {
	var data bytes.Buffer
	if err := parquet.Write(&data, rows, parquet.MaxRowsPerRowGroup(300)); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func load(t *testing.T, data []byte) (*datasets.Log, error) {
	t.Setenv("RECNB_STORE", t.TempDir())
	path := filepath.Join(t.TempDir(), "log.parquet")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return datasets.File(path).Load()
}

func TestTypesBecomeTheTextOfACSVFile(t *testing.T) {
	type row struct {
		User    uint64
		Item    float64
		Time    time.Time `parquet:"Time,timestamp(microsecond)"`
		Clicked bool
		Day     int32    `parquet:"Day,date"`
		Price   int64    `parquet:"Price,decimal(2:9)"`
		Tags    []string `parquet:"Tags,list"`
		Page    *string
		Score   float64
		Legacy  deprecated.Int96
		Key     [16]byte `parquet:"Key,uuid"`
	}
	at := time.Date(2024, 1, 31, 18, 30, 0, 250e6, time.UTC)
	l := testenv.Must(load(t, encode(t, row{math.MaxUint64, 1234567, at, true, 19753, -1050, []string{"b", "a"}, nil, math.NaN(),
		deprecated.Int96{1e9, 0, 2440589}, [16]byte{15: 1}})))
	got := fmt.Sprint(l.Users.ID(1), " ", l.Items.ID(1), l.Time, l.Label)
	for _, name := range l.Context.Names() {
		got += fmt.Sprint(" ", name, l.Context.Values(name, 0))
	}
	const want = "18446744073709551615 1234567[1706725800250] [true] Day[2024-01-31] Price[-10.50] Tags[b a] Page[] Score[] " +
		"Legacy[1970-01-02T00:00:01Z] Key[00000000-0000-0000-0000-000000000001]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

type click struct {
	User string
	Item float64
}

func TestEveryRowGroupIsReadFromAGzippedFile(t *testing.T) {
	var rows []click
	for i := range 1000 {
		rows = append(rows, click{"u", float64(i)})
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	testenv.Must(io.Copy(w, bytes.NewReader(encode(t, rows...))))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if l := testenv.Must(load(t, packed.Bytes())); l.Items.Len() != 1000 || l.Items.ID(l.Item[999]) != "999" {
		t.Errorf("got %d items in %d events", l.Items.Len(), l.Len())
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	whole := encode(t, click{"u", 1})
	for want, data := range map[string][]byte{
		"line 2, column 1 (User): the id is empty": encode(t, click{"u", 1}, click{"", 2}),
		"rounded number": encode(t, click{"u", 1 << 60}),
		"cut off":        whole[:len(whole)-9],
		"no header":      encode(t, struct{ Who, What string }{"u", "a"}),
	} {
		_, err := load(t, data)
		testenv.WantError(t, err, "log.parquet", want)
	}
}
