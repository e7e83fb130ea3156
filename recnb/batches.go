package recnb

import (
	"fmt"
	"strings"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/ranking"
)

// mostShownSlots keeps a picture of batches readable.
const mostShownSlots = 24

// Batches shows how a model's first training batches lay out the task: a row for each of their rows and a column
// for each slot. It is meant for a toy log and small settings. Nothing is trained.
func Batches(task Task, model Model, count int) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		open, err := task.open()
		if err != nil {
			return nil, err
		}
		m, err := openModelOn(open, model)
		if err != nil {
			return nil, err
		}
		network, ok := m.Model.(ranking.Network)
		problem, ranks := open.problem.(*nextItemProblem)
		if !ok || !ranks {
			return nil, fmt.Errorf("%s has no batches of next items to show", m.Name())
		}
		data, err := problem.data()
		if err != nil {
			return nil, err
		}
		table := plots.Table{Title: "Training batches of " + m.Name(), Columns: []string{"Row"},
			Note: "A cell is input → targets. ▸ starts a history, ? is a hidden item, and · is padding."}
		_, batches := network.Batcher().Epoch(data.Train, engine.Stream(1, "batches", 0))
		shown := 0
		for b := range batches {
			if shown++; shown > count {
				break
			}
			if b.Rows > mostShownSlots || shown*b.Length > mostShownSlots {
				return nil, fmt.Errorf("batches of %d rows by %d slots are too large to show; at most %d rows and %d slots in all fit",
					b.Rows, b.Length, mostShownSlots, mostShownSlots)
			}
			addBatch(&table, b, shown, data.Names)
		}
		return table, nil
	})
}

func addBatch(table *plots.Table, b *ranking.Batch, number int, names nextitem.Names) {
	cells := make([]string, len(b.Items))
	for slot, item := range b.Items {
		switch item {
		case 0:
			cells[slot] = "·"
		case ranking.Hidden:
			cells[slot] = "?"
		default:
			cells[slot] = names.ItemIDs[item]
		}
		if b.Starts[slot] {
			cells[slot] = "▸ " + cells[slot]
		}
	}
	for q, slot := range b.Slots {
		var targets []string
		for _, item := range b.TargetsOf(q) {
			targets = append(targets, names.ItemIDs[item])
		}
		if b.Places[q] >= 0 {
			cells[slot] += " → " + strings.TrimSpace(strings.Join(targets, " "))
		}
	}
	for slot, cell := range cells {
		row := slot / b.Length
		if row == len(table.Rows) {
			table.Rows = append(table.Rows, []plots.Cell{plots.Count(row + 1)})
		}
		table.Rows[row] = append(table.Rows[row], plots.Text(cell))
	}
	for slot := range b.Length {
		if b.Length == 1 {
			table.Columns = append(table.Columns, fmt.Sprintf("Batch %d", number))
		} else {
			table.Columns = append(table.Columns, fmt.Sprintf("Batch %d, slot %d", number, slot+1))
		}
	}
}
