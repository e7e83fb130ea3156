package recnb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// Study is the recipe of several arms trained over the same seeds and judged on the same cases. The first arm is the
// base that the others are compared with. Its methods return a changed copy.
type Study[M Model] struct {
	plan studyPlan
}

// studyPlan is a Study without its type parameter.
type studyPlan struct {
	title   string
	arms    []arm
	seeds   int
	metric  metrics.Metric
	tuned   bool
	ranked  bool
	slurm   *Slurm     // nil to train here
	grid    []gridAxis // of a sweep, whose arms are its points with the last axis running fastest
	invalid error      // a mistake in the recipe, reported when a result is asked for
}

type arm struct {
	name  string
	task  Task
	model Model
}

func newStudy[M Model](title string) Study[M] {
	return Study[M]{studyPlan{title: title, seeds: 5}}
}

func (s Study[M]) with(name string, task Task, model Model) Study[M] {
	s.plan.arms = append(slices.Clip(s.plan.arms), arm{name, task, settings.Clone(model)})
	return s
}

// Ablate starts a study of variants of one model, over 5 seeds. Add them with Vary, VaryTask, With or Paper.
func Ablate[M Model](task Task, model M) Study[M] {
	return newStudy[M]("Ablation of "+model.Name()).with(model.Name(), task, model)
}

// Compare is a study of different models, over 5 seeds. The first is the base.
func Compare(task Task, base Model, others ...Model) Study[Model] {
	s := newStudy[Model]("Comparison").with(base.Name(), task, base)
	for _, model := range others {
		s = s.With(model.Name(), model)
	}
	return s
}

// Vary adds an arm: the base model after a change.
func (s Study[M]) Vary(name string, change func(M)) Study[M] {
	model := settings.Clone(s.plan.arms[0].model).(M)
	change(model)
	return s.With(name, model)
}

// VaryTask adds an arm: the base model on a changed task, such as Task.Newest or Task.Without make.
// The held-out cases must stay the same.
func (s Study[M]) VaryTask(name string, change func(Task) Task) Study[M] {
	return s.with(name, change(s.plan.arms[0].task), s.plan.arms[0].model)
}

// With adds an arm: any model on the base task.
func (s Study[M]) With(name string, model Model) Study[M] {
	return s.with(name, s.plan.arms[0].task, model)
}

// Base renames the first arm.
func (s Study[M]) Base(name string) Study[M] {
	s.plan.arms = slices.Clone(s.plan.arms)
	s.plan.arms[0].name = name
	return s
}

// Title renames the study in its tables and figures.
func (s Study[M]) Title(title string) Study[M] {
	s.plan.title = title
	return s
}

// Seeds sets the number of seeds, which are 1 to count. Raising it trains only the new ones.
func (s Study[M]) Seeds(count int) Study[M] {
	s.plan.seeds = count
	return s
}

// Metric sets what is compared. The default is metrics.NDCG(10), or on the click task metrics.PooledAUC().
func (s Study[M]) Metric(metric metrics.Metric) Study[M] {
	s.plan.metric = metric
	return s
}

// Tuned gives every arm the same small search first, so that a verdict is not an accident of tuning: its own
// settings, half and twice its Rate, and half and one and a half times its Dropout. Validation scores of seed 1 choose.
func (s Study[M]) Tuned() Study[M] {
	s.plan.tuned = true
	return s
}

// Variant is a named change to a model.
type Variant struct {
	Name   string
	change func(Model) bool // false for a model of another type
}

// NewVariant names a change, for a model's Ablation method.
func NewVariant[M Model](name string, change func(M)) Variant {
	return Variant{name, func(model Model) bool {
		own, ok := model.(M)
		if ok {
			change(own)
		}
		return ok
	}}
}

// Ablatable is a model that carries its paper's ablation.
type Ablatable interface {
	Ablation() []Variant
}

// Paper adds the arms of the model's own paper: those named, or all.
func (s Study[M]) Paper(names ...string) Study[M] {
	base := s.plan.arms[0].model
	paper, ok := base.(Ablatable)
	if !ok {
		s.plan.invalid = fmt.Errorf("%s carries no ablation", base.Name())
		return s
	}
	var known []string
	for _, variant := range paper.Ablation() {
		if known = append(known, variant.Name); len(names) == 0 || slices.Contains(names, variant.Name) {
			model := settings.Clone(base)
			if !variant.change(model) {
				s.plan.invalid = fmt.Errorf("%s has the ablation of a model that it embeds; give it an Ablation method of its own", base.Name())
			}
			s = s.With(variant.Name, model)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			s.plan.invalid = fmt.Errorf("%s's ablation has no %q; it has: %s", base.Name(), name, strings.Join(known, ", "))
		}
	}
	return s
}

// Result trains and evaluates what the store lacks, on all cores. An arm that fails does not stop the others.
func (s Study[M]) Result() (*StudyResult, error) { return s.plan.run() }

// Figures shows the table and the forest plot, or for a sweep its line plot or heat map.
func (s Study[M]) Figures() ([]plots.Figure, error) {
	result, err := s.Result()
	if err != nil {
		return nil, err
	}
	return result.Figures()
}

// Table shows the table alone.
func (s Study[M]) Table() plots.View {
	return s.view(func(r *StudyResult) plots.Figure { return r.Table() })
}

// Curves plots each arm's validation quality against training seconds, with the range over seeds as a band.
func (s Study[M]) Curves() plots.View {
	return s.view(func(r *StudyResult) plots.Figure { return r.Curves() })
}

func (s Study[M]) view(draw func(*StudyResult) plots.Figure) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		result, err := s.Result()
		if err != nil {
			return nil, err
		}
		return draw(result), nil
	})
}
