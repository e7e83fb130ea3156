package nextitem

import "github.com/recnb/recnb/datasets"

// Names turns indices back into what users typed. Element 0 of each list is padding.
type Names struct {
	UserIDs, ItemIDs []string
	LogTitles        []string // nil if the log has none, which spares a large catalogue a copy of its ids
}

// Titles lists each item's title, or its id where it has none.
func (n *Names) Titles() []string {
	if n.LogTitles == nil {
		return n.ItemIDs
	}
	return n.LogTitles
}

// AddItem gives the next number to an item of the log. The first must be the padding, 0.
func (n *Names) AddItem(log *datasets.Log, item int32) {
	n.ItemIDs = append(n.ItemIDs, log.Items.ID(item))
	if log.Titles != nil {
		n.LogTitles = append(n.LogTitles, log.Title(item))
	}
}
