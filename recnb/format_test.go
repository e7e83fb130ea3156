package recnb_test

import (
	"math"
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

// These are from a like log, with one sampled negative for each click. Each number is how far the model put item 6 above
// item 15 when it was saved.
func TestClickModelsSavedInFormat1StillScoreAlike(t *testing.T) {
	for name, want := range map[string]float64{"din": 11.3719, "dien": 7.8767, "bst": 5.1551, "dsin": 5.1008, "csan": 9.4499, "can": 18.3480,
		"fwseqblock": 7.3831, "tgin": 10.7285, "gin": 3.7767, "dgenn": 7.1734, "deepfm": 7.8167, "autoint": 8.2104, "fignn": 2.6738} {
		trained := testenv.Must(recnb.Load("../testdata/format1/"+name+".safetensors", testenv.Must(models.ByName(name))))
		if scores := testenv.Must(trained.Scores("", "3", "4", "5")); math.Abs(float64(scores[5]-scores[14])-want) > 0.01 {
			t.Errorf("%s puts item 6 %.4f above item 15, want %.4f", name, scores[5]-scores[14], want)
		}
	}
}

// These are from a shop of 40 shoppers. Each number is how far the model put its sixth item above its fifteenth for user 1.
func TestGraphModelsSavedInFormat1StillScoreAlike(t *testing.T) {
	for name, want := range map[string]float64{"lightgcn": -2.4592, "lightgcn-weighted": -2.2473, "sgl": 0.9752, "cml": -0.0034} {
		trained := testenv.Must(recnb.Load("../testdata/format1/"+name+".safetensors", testenv.Must(models.ByName(name))))
		if scores := testenv.Must(trained.Scores("1")); math.Abs(float64(scores[5]-scores[14])-want) > 0.0002 {
			t.Errorf("%s puts one item %.4f above the other, want %.4f", name, scores[5]-scores[14], want)
		}
	}
}
