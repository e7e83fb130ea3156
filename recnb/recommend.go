package recnb

import (
	"fmt"
	"strings"

	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/plots"
)

// Recommendations is the recipe of a ranked list. Show it, or call Items.
type Recommendations struct {
	trained func() (*Trained, error)
	user    string
	history []string
	count   int
}

// Recommendation is one entry of a ranked list.
type Recommendation struct {
	ID, Title string
	Score     float64
}

// Recommend lists the 10 best items to follow a history of raw ids, oldest first.
func (r Run) Recommend(history ...string) Recommendations {
	return Recommendations{trained: r.Trained, history: history, count: 10}
}

// Recommend lists the 10 best items to follow a history of raw ids, oldest first.
func (t *Trained) Recommend(history ...string) Recommendations {
	return Recommendations{trained: func() (*Trained, error) { return t, nil }, history: history, count: 10}
}

// Top sets the length of the list.
func (r Recommendations) Top(count int) Recommendations {
	r.count = count
	return r
}

// For says whose history it is, by raw id. That matters to models with a vector for each user.
func (r Recommendations) For(user string) Recommendations {
	r.user = user
	return r
}

// Items computes the list, best first.
func (r Recommendations) Items() ([]Recommendation, error) {
	list, _, err := r.compute()
	return list, err
}

// compute also returns the titles of the history.
func (r Recommendations) compute() (list []Recommendation, history []string, err error) {
	if r.count < 1 {
		return nil, nil, fmt.Errorf("Top(%d) asks for no item", r.count)
	}
	t, err := r.trained()
	if err != nil {
		return nil, nil, err
	}
	question, err := t.question(r.user, r.history)
	if err != nil {
		return nil, nil, err
	}
	scores, err := t.scores(question)
	if err != nil {
		return nil, nil, err
	}
	nextitem.RemoveSeen(scores, question.History, t.description.RemoveSeen)
	for _, item := range nextitem.Top(scores, r.count) {
		list = append(list, Recommendation{t.description.Items[item], t.description.Titles[item], float64(scores[item])})
	}
	return list, t.titles(question.History), nil
}

// Figures shows the list as a table.
func (r Recommendations) Figures() ([]plots.Figure, error) {
	list, history, err := r.compute()
	if err != nil {
		return nil, err
	}
	table := plots.Table{Title: "Next after " + lastTitles(history, 4), Columns: []string{"Rank", "Id", "Title", "Score"}}
	if len(list) < r.count {
		table.Note = fmt.Sprintf("Only %d items are left to recommend.", len(list))
	}
	for i, item := range list {
		table.Rows = append(table.Rows, []plots.Cell{plots.Count(i + 1), plots.Text(item.ID), plots.Text(item.Title), plots.Number(item.Score, 2)})
	}
	return table.Figures()
}

// lastTitles joins the newest few titles of a history.
func lastTitles(titles []string, count int) string {
	if len(titles) == 0 {
		return "an empty history"
	}
	if older := len(titles) - count; older > 0 {
		return fmt.Sprintf("%d earlier → %s", older, strings.Join(titles[older:], " → "))
	}
	return strings.Join(titles, " → ")
}
