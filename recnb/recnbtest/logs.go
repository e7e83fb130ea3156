package recnbtest

import (
	"math/rand/v2"
	"strconv"

	"github.com/recnb/recnb/datasets"
)

// All made-up logs have these sizes, so that one compiled program serves them.
const (
	users = 400
	items = 200
	cycle = 80 // planted histories walk round the first so many items
)

// madeUp returns a log in which next picks each item, from 0, after the one before.
func madeUp(name string, length func(user int) int, next func(last int, random *rand.Rand) int) datasets.Source {
	random := rand.New(rand.NewPCG(1, 2))
	histories := make([][]string, users)
	for user := range histories {
		item := user % items // so that every item has a training event
		for range length(user) {
			histories[user] = append(histories[user], strconv.Itoa(item+1))
			item = next(item, random)
		}
	}
	return datasets.FromHistories(name, histories)
}

func twelve(int) int { return 12 }

func anyItem(_ int, random *rand.Rand) int { return random.IntN(items) }

const plantedName = "planted"

// plantedLog has a rule to find: an item of the cycle is followed by the next one.
func plantedLog() datasets.Source {
	return madeUp(plantedName, twelve, func(last int, random *rand.Rand) int {
		if last >= cycle {
			return random.IntN(cycle)
		}
		return (last + 1) % cycle
	})
}

// noiseLog has nothing to find.
func noiseLog() datasets.Source { return madeUp("noise", twelve, anyItem) }

// raggedLog has histories of every length from 1 to 60, and a few that outgrow any usual window.
func raggedLog() datasets.Source {
	return madeUp("ragged", func(user int) int {
		switch {
		case user < 60:
			return user + 1
		case user < 66:
			return 140 + user
		}
		return 1 + user%4
	}, anyItem)
}
