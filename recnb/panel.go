package recnb

import (
	"fmt"
	"slices"

	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// On returns the same arms on another task. It replaces the task of every arm, also of one made by VaryTask.
func (s Study[M]) On(task Task) Study[M] { return Study[M]{s.plan.on(task)} }

func (p studyPlan) on(task Task) studyPlan {
	p.arms = slices.Clone(p.arms)
	for i := range p.arms {
		p.arms[i].task = task
	}
	return p
}

// Panel is the recipe of one study repeated on several tasks, to see how the order of its arms depends on the task.
type Panel struct {
	plan  studyPlan
	names []string
	tasks []Task
}

// Across starts a panel with the study on one named task.
func (s Study[M]) Across(name string, task Task) Panel { return Panel{plan: s.plan}.And(name, task) }

// And adds a named task.
func (p Panel) And(name string, task Task) Panel {
	p.names, p.tasks = append(slices.Clip(p.names), name), append(slices.Clip(p.tasks), task)
	return p
}

// Figures draws a group of bars for each task, and spells out each task's protocol.
func (p Panel) Figures() ([]plots.Figure, error) {
	bars := plots.Bars{Title: p.plan.title + " across tasks", Note: "Compare bars within a group. 95% intervals over seeds and users."}
	for i, task := range p.tasks {
		result, err := p.plan.on(task).run()
		if err != nil {
			return nil, err
		}
		bars.Value.Label = "test " + result.Metric.Label()
		bars.Note += fmt.Sprintf(" “%s”: %s", p.names[i], result.plotNote())
		for _, a := range result.Arms {
			if a.Err != nil {
				bars.Note += fmt.Sprintf(" %s failed: %v.", a.Name, a.Err)
				continue
			}
			bars.Bars = append(bars.Bars, interval(p.names[i], a.Name, metrics.Estimated(a.cases, a.Runs[0].TestUsers)))
		}
	}
	return bars.Figures()
}
