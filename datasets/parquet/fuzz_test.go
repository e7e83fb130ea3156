package parquet

import (
	"testing"
	"time"

	"github.com/recnb/recnb/internal/testenv"
)

// FuzzFile wants events, or an error that names the file.
func FuzzFile(f *testing.F) {
	type row struct {
		User, Item string
		Time       time.Time `parquet:"Time,timestamp(microsecond)"`
		Price      int64     `parquet:"Price,decimal(2:9)"`
		Tags       []string  `parquet:"Tags,list"`
	}
	f.Add(encode(f, click{"u", 1}))
	f.Add(encode(f, row{"u", "a", time.Unix(15e8, 0), 150, []string{"x", "y"}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if l, err := load(t, data); err != nil {
			testenv.WantError(t, err, "log.parquet")
		} else {
			testenv.Want(t, l.Len() > 0 && len(l.Item) == l.Len(), "whole columns")
		}
	})
}
