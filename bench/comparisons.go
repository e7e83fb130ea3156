package main

import (
	"fmt"
	"strings"
	"time"
)

// comparison is one model on one data set beside a peer, with the best settings known for the peer.
type comparison struct {
	workload
	peer         peer
	peerModel    string
	peerSettings string // JSON
	budget       time.Duration
}

// rankingComparisons race to RecTools' best NDCG@10. The settings are keyword arguments of a class in rectools.models.
func rankingComparisons() []comparison {
	race := func(model, data, class, settings string) comparison {
		return comparison{workload{Model: model, Data: data}, recTools, class, `{"n_factors": 64, ` + settings + "}", 5 * time.Minute}
	}
	const (
		dense  = `"n_blocks": 2, "session_max_len": 100, "lr": 0.003, "batch_size": 32, `
		sparse = `"n_blocks": 1, "session_max_len": 20, "lr": 0.002, "dropout_rate": 0.2, `
		small  = `"n_blocks": 2, "session_max_len": 50, "lr": 0.003, "batch_size": 32, `
		masked = `"n_heads": 2, "mask_prob": 0.3, `
	)
	return []comparison{
		race("sasrec", "ml-100k", "SASRecModel", dense+`"n_heads": 1, "dropout_rate": 0.2`),
		race("sasrec", "beauty", "SASRecModel", sparse+`"n_heads": 1, "loss": "sampled_softmax", "n_negatives": 64`),
		race("sasrec", "ml-1m", "SASRecModel", dense+`"n_heads": 1, "dropout_rate": 0.1`),
		race("sasrec", "lastfm", "SASRecModel", small+`"n_heads": 1, "dropout_rate": 0.5`),
		race("sasrec", "deskdrop", "SASRecModel", small+`"n_heads": 1, "dropout_rate": 0.4`),
		race("bert4rec", "ml-100k", "BERT4RecModel", dense+masked+`"dropout_rate": 0.1`),
		race("bert4rec", "beauty", "BERT4RecModel", sparse+masked+`"loss": "sampled_softmax", "n_negatives": 64`),
		race("bert4rec", "ml-1m", "BERT4RecModel", dense+masked+`"dropout_rate": 0.1`),
		race("bert4rec", "deskdrop", "BERT4RecModel", small+masked+`"dropout_rate": 0.2`),
	}
}

// clickPeers has each click model that a peer has, and the layers inside its unit or its feed-forward layer.
var clickPeers = []struct {
	peer         peer
	model, inner string
}{{deepCTR, "DIN", "16"}, {rechub, "DIN", "16"}, {deepCTR, "DIEN", "16"}, {rechub, "DIEN", ""}, {rechub, "BST", "64"}}

// clickComparisons race to a peer's best AUC. The peers get recnb's small architecture and high rate.
func clickComparisons() (all []comparison) {
	for _, on := range []struct {
		data   string
		window int
		budget time.Duration
	}{{"ml-100k", 20, time.Minute}, {"beauty", 10, time.Minute}, {"ml-1m", 20, 3 * time.Minute}, {"lastfm", 20, time.Minute},
		{"deskdrop", 20, time.Minute}} {
		for _, p := range clickPeers {
			settings := fmt.Sprintf(`{"window": %d, "size": 32, "inner": [%s], "head": [64, 32], "batch": 1024, "rate": 0.005}`, on.window, p.inner)
			all = append(all, comparison{workload{Model: strings.ToLower(p.model), Data: on.data, Task: itemClicks}, p.peer, p.model, settings, on.budget})
		}
	}
	return all
}

// stepComparisons have one architecture on both sides: histories of 50, size 32, batches of 1,024 and a head of 200 and 80.
func stepComparisons() (all []comparison) {
	for _, data := range []string{"random-4000", "random-2000000"} {
		for _, p := range clickPeers {
			changes, inner := []string{"Window=50", "FieldWidth=32", "Width=0", "Batch=1024", "Head.Hidden=200,80", "Head.Product=false"}, p.inner
			switch {
			case p.model == "DIN":
				inner, changes = "80, 40", append(changes, "Unit.Hidden=80,40")
			case p.model == "DIEN" && inner != "":
				changes = append(changes, "Unit.Hidden="+inner)
			}
			all = append(all, comparison{workload{Model: strings.ToLower(p.model), Data: data, Task: itemClicks, Changes: changes, Paced: true},
				p.peer, p.model, `{"window": 50, "size": 32, "inner": [` + inner + `], "head": [200, 80], "batch": 1024, "rate": 0.005}`, 8 * time.Second})
		}
	}
	return all
}

// passComparisons time one pass over all training targets, with each side's defaults. RecBole has batches of 512, and
// its field models read no history.
func passComparisons() (all []comparison) {
	for _, data := range []string{"ml-100k", "ml-1m"} {
		add := func(task taskKind, changes []string, settings string, names ...string) {
			for _, name := range names {
				all = append(all, comparison{workload{Model: strings.ToLower(name), Data: data, Task: task, Changes: changes, Paced: true},
					recBole, name, settings, 6 * time.Second})
			}
		}
		everyEvent := []string{"Older=1"}
		add(nextItem, everyEvent, `{"train_neg_sample_args": null}`, "GRU4Rec", "Caser", "SASRec", "BERT4Rec")
		add(nextItem, everyEvent, `{}`, "FPMC")
		add(nextItem, nil, `{}`, "LightGCN")
		add(itemClicks, nil, `{}`, "DIN", "DIEN")
		add(ratings, []string{"Window=1"}, `{"threshold": {"rating": 4}, "unused_col": {"inter": ["timestamp"]}}`, "LR", "FM", "DeepFM", "PNN", "AutoInt", "FiGNN")
	}
	return all
}
