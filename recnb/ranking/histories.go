package ranking

// Histories are users' items in time order. Users and items count from 1; 0 is padding.
type Histories struct {
	Items  int     // the number of distinct items
	Events []int32 // all histories, one after another
	Ends   []int32 // user u's events end at Ends[u]; Ends[0] is 0
}

// NewHistories joins the histories of users 1, 2, ... over items 1 to items.
func NewHistories(items int, histories ...[]int32) Histories {
	h := Histories{Items: items, Ends: []int32{0}}
	for _, history := range histories {
		h.Events = append(h.Events, history...)
		h.Ends = append(h.Ends, int32(len(h.Events)))
	}
	return h
}

// Users is the number of users.
func (h Histories) Users() int { return len(h.Ends) - 1 }

// Of is a view of one user's items.
func (h Histories) Of(user int32) []int32 { return h.Events[h.Ends[user-1]:h.Ends[user]] }

// Counts returns each item's number of events: [Items+1].
func (h Histories) Counts() []int32 {
	counts := make([]int32, h.Items+1)
	for _, item := range h.Events {
		counts[item]++
	}
	return counts
}

// Stats describe the training data. A model's defaults may follow from them.
type Stats struct {
	Users, Items, Events int
	Longest              int // the most events of one user
	// Repeats is the share of events whose item the user already had.
	Repeats float64
}

// Stats measures the histories.
func (h Histories) Stats() Stats {
	lastUser, repeats, longest := make([]int32, h.Items+1), 0, 0
	for user := int32(1); int(user) <= h.Users(); user++ {
		longest = max(longest, len(h.Of(user)))
		for _, item := range h.Of(user) {
			if lastUser[item] == user {
				repeats++
			}
			lastUser[item] = user
		}
	}
	return Stats{h.Users(), h.Items, len(h.Events), longest, float64(repeats) / float64(max(len(h.Events), 1))}
}

// MeanLength is the mean number of events of a user.
func (s Stats) MeanLength() float64 { return float64(s.Events) / float64(s.Users) }

// UsersRepeat reports whether users return to items often enough that seen items must stay among the candidates.
func (s Stats) UsersRepeat() bool { return s.Repeats > 0.01 }

// Question asks what a user takes next.
type Question struct {
	User    int32   // 0 for a user who was not in the training data
	History []int32 // oldest first
}
