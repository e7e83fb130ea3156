package recnbtest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/ranking"
)

const onlyNetworks = "does not apply to a counted model"

// questionsOfLength returns a random question of each length.
func questionsOfLength(lengths ...int) []ranking.Question {
	random := rand.New(rand.NewPCG(3, 4))
	questions := make([]ranking.Question, len(lengths))
	for i, length := range lengths {
		questions[i].User = 1 + random.Int32N(users)
		for range length {
			questions[i].History = append(questions[i].History, 1+random.Int32N(items))
		}
	}
	return questions
}

func mixedQuestions() []ranking.Question { return questionsOfLength(3, 0, 1, 17, 2, 5, 60, 4, 9, 1) }

// same allows for the rounding of sums that are taken in another order.
func same(a, b [][]float32, cause string) error {
	for i := range a {
		for item := range a[i] {
			if x, y := float64(a[i][item]), float64(b[i][item]); !(math.Abs(x-y) <= 1e-3*max(1, math.Abs(x))) {
				return fmt.Errorf("%s changed a score from %.5g to %.5g", cause, x, y)
			}
		}
	}
	return nil
}

func padding(s *subject) (string, error) {
	if s.counted {
		return onlyNetworks, nil
	}
	clean, cleanErr := s.scores(tampering{}, mixedQuestions()...)
	soiled, soiledErr := s.scores(tampering{garbage: true}, mixedQuestions()...)
	if err := errors.Join(cleanErr, soiledErr); err != nil {
		return "", err
	}
	if err := same(clean, soiled, "garbage in padded slots"); err != nil {
		return "", err
	}
	plain, plainErr := s.fit(plantedLog(), tampering{epochs: 1, frozen: true})
	changed, changedErr := s.fit(plantedLog(), tampering{epochs: 1, frozen: true, garbage: true})
	if err := errors.Join(plainErr, changedErr); err != nil {
		return "", err
	}
	if x, y := plain.Curve[0].Loss, changed.Curve[0].Loss; math.Abs(x-y) > 1e-6*math.Abs(x) {
		return "", fmt.Errorf("garbage in padded slots changed the loss from %v to %v", x, y)
	}
	return "garbage in padded slots changes no score and no loss", nil
}

func batchIndependence(s *subject) (string, error) {
	// So many that lanes and rows are used more than once.
	questions := slices.Repeat(mixedQuestions(), 30)
	together, err := s.scores(tampering{}, questions...)
	if err != nil {
		return "", err
	}
	for i := 0; i < len(questions); i += 29 {
		alone, err := s.scores(tampering{}, questions[i])
		if err == nil {
			err = same(alone, together[i:i+1], "the rest of the batch")
		}
		if err != nil {
			return "", err
		}
	}
	return "a history scores the same alone and in a crowd", nil
}

func shortHistories(s *subject) (string, error) {
	lengths := make([]int, 203)
	for i := range lengths {
		lengths[i] = i
	}
	all, err := s.scores(tampering{}, questionsOfLength(lengths...)...)
	if err != nil {
		return "", err
	}
	for length, scores := range all {
		if err := engine.CheckFinite(scores); err != nil {
			return "", fmt.Errorf("for a history of %d items, %w", length, err)
		}
	}
	return fmt.Sprintf("finite scores for 0 to %d items", len(lengths)-1), nil
}

func causality(s *subject) (string, error) {
	if s.counted {
		return onlyNetworks, nil
	}
	trained, err := s.trained()
	if err != nil {
		return "", err
	}
	return s.causality(trained.Weights)
}

func repeatability(s *subject) (string, error) {
	first, firstErr := s.fit(plantedLog(), tampering{epochs: 2})
	second, secondErr := s.fit(plantedLog(), tampering{epochs: 2})
	if err := errors.Join(firstErr, secondErr); err != nil {
		return "", err
	}
	for i, a := range first.Weights {
		if b := second.Weights[i]; !slices.Equal(a.Floats, b.Floats) || !slices.Equal(a.Ints, b.Ints) {
			return "", fmt.Errorf("two runs with one seed gave different weights in %q", a.Name)
		}
	}
	return "one seed gives the same weights twice", nil
}

func finiteGradients(s *subject) (string, error) {
	outcome, err := s.fit(raggedLog(), tampering{epochs: 1})
	if err != nil {
		return "", err
	}
	if at := slices.IndexFunc(outcome.Weights, func(t *engine.Tensor) bool { return engine.CheckFinite(t.Floats) != nil }); at >= 0 {
		return "", fmt.Errorf("after one epoch, %q is not finite", outcome.Weights[at].Name)
	}
	return "finite weights after an epoch on histories of 1 to 205 items", nil
}

func saveAndLoad(s *subject) (detail string, err error) {
	dir, err := os.MkdirTemp("", "recnbtest")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	task, err := s.task(dir)
	if err != nil {
		return "", err
	}
	brief := settings.Clone(s.model)
	_ = settings.Set(brief, "Epochs", "1") // a model without the setting trains in full
	run, path := recnb.Train(task, brief), filepath.Join(dir, "model.safetensors")
	if err := run.Save(path); err != nil {
		return "", err
	}
	trained, trainedErr := run.Trained()
	loaded, loadedErr := recnb.Load(path, s.model)
	if err := errors.Join(trainedErr, loadedErr); err != nil {
		return "", err
	}
	before, beforeErr := trained.Scores("7", "3", "4", "5")
	after, afterErr := loaded.Scores("7", "3", "4", "5")
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return "", err
	}
	return "a loaded model scores alike", same([][]float32{before}, [][]float32{after}, "saving and loading")
}

func floorOnPlanted(s *subject) (string, error) {
	outcome, err := s.trained()
	if err != nil {
		return "", err
	}
	floor := s.scale().floor
	if s.ignoresHistory {
		floor = s.scale().floorWithoutHistory
	}
	quality, err := s.quality(plantedLog(), outcome.Weights)
	when := ""
	if err == nil && quality < floor { // a sound model may rest at popularity for many epochs
		if outcome, err = s.fit(plantedLog(), tampering{patient: true}); err != nil {
			return "", err
		}
		when = " after three times its epochs"
		quality, err = s.quality(plantedLog(), outcome.Weights)
	}
	detail := fmt.Sprintf("%s is %.3f%s; the floor is %.3f", s.scale().metric, quality, when, floor)
	if err == nil && quality < floor {
		err = errors.New("it did not find the planted rule: " + detail)
	}
	return detail, err
}

func ceilingOnNoise(s *subject) (string, error) {
	outcome, err := s.fit(noiseLog(), tampering{})
	if err != nil {
		return "", err
	}
	quality, err := s.quality(noiseLog(), outcome.Weights)
	detail := fmt.Sprintf("%s is %.3f; the ceiling is %.3f", s.scale().metric, quality, s.scale().ceiling)
	if err == nil && quality > s.scale().ceiling {
		err = errors.New("it predicts random items, so the answers leak: " + detail)
	}
	return detail, err
}
