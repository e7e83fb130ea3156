package recnb_test

import (
	"testing"

	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

// The files were saved in model format 1 from a log in which item i is followed by i+1. Never write them again:
// they stand for what users have saved.
func TestModelsSavedInFormat1StillLoad(t *testing.T) {
	for _, name := range []string{"markov", "fpmc", "gru4rec", "caser", "sasrec", "bert4rec"} {
		trained := testenv.Must(recnb.Load("../testdata/format1/"+name+".safetensors", testenv.Must(models.ByName(name))))
		if next := testenv.Must(trained.Recommend("3", "4", "5").Items())[0]; next.ID != "6" {
			t.Errorf("%s follows 3, 4, 5 with %+v", name, next)
		}
	}
}
