package datasets

import (
	"slices"
	"strings"
	"unicode"
)

// role is what a table's column is taken for.
type role uint8

// A role below singleRoles goes to one column at most.
const (
	asOther role = iota // a context field, for want of another role
	asUser
	asItem
	asTime
	asDate // beside a time column, which may hold only the time of day
	asPosition
	asSession
	asBehaviour
	asLabel
	asRating
	asContext
	asAhead
	asOfUser
	asOfItem
	asIgnored

	singleRoles = asContext
)

func (r role) String() string {
	return [...]string{"context", "user", "item", "time", "date", "order", "session", "behaviour", "label", "rating",
		"context", "known ahead", "of the user", "of the item", "ignored"}[r]
}

// isField reports whether a column of this role becomes a Field.
func (r role) isField() bool { return r == asOther || r == asDate || r >= asContext && r < asIgnored }

// usualNames lists a single role's column names as plainName spells them, best first.
func (r role) usualNames() []string {
	return strings.Fields([singleRoles]string{
		asUser: "userid user uid visitorid customerid personid reviewerid memberid clientid accountid " +
			"visitor customer username shopper",
		asItem: "itemid item iid movieid productid contentid articleid songid trackid bookid videoid gameid artistid " +
			"asin sku isbn movie product article song track book video game artist adgroupid adid",
		asTime: "timestamp time datetime eventtime eventtimestamp ts unixtime unixtimestamp unixreviewtime " +
			"timestampms timems createdat",
		asDate:      "date eventdate orderdate purchasedate invoicedate",
		asPosition:  "position seq sequence step",
		asSession:   "sessionid session usersession",
		asBehaviour: "behaviour behavior behaviourtype behaviortype eventtype event actiontype action btag",
		asLabel:     "label clicked click isclick clk",
		asRating:    "rating stars overall",
	}[r])
}

// plainName spells "User ID", "user_id:token" and "userId (hashed)" alike.
func plainName(name string) string {
	if note := strings.IndexAny(name, ":(["); note > 0 {
		name = name[:note]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// columnNames finds columns by name.
type columnNames struct{ written, plain []string }

func namesOf(header []string) columnNames {
	names := columnNames{header, make([]string, len(header))}
	for i, name := range header {
		names.plain[i] = plainName(name)
	}
	return names
}

// find returns the column that has the first of the wanted names to occur, or -1. An exact match beats a plain one.
func (n columnNames) find(wanted ...string) int {
	for _, name := range wanted {
		at := slices.IndexFunc(n.written, func(written string) bool { return strings.EqualFold(strings.TrimSpace(written), name) })
		if plain := plainName(name); at < 0 && plain != "" {
			at = slices.Index(n.plain, plain)
		}
		if at >= 0 && name != "" {
			return at
		}
	}
	return -1
}

// hasAll reports whether there are wanted names and each of them is a column's.
func (n columnNames) hasAll(wanted []string) bool {
	return wanted != nil && !slices.ContainsFunc(wanted, func(name string) bool { return n.find(name) < 0 })
}

// namedRole is one thing that a Columns says.
type namedRole struct {
	role role
	name string
}

func (c Columns) namedRoles() []namedRole {
	var named []namedRole
	for r, names := range [...][]string{
		asUser: {c.User}, asItem: {c.Item}, asTime: {c.Time}, asPosition: {c.Order}, asSession: {c.Session},
		asBehaviour: {c.Behaviour}, asLabel: {c.Label}, asRating: {c.Rating},
		asContext: c.Context, asAhead: c.Ahead, asOfUser: c.OfUser, asOfItem: c.OfItem, asIgnored: c.Ignore,
	} {
		for _, name := range names {
			if name != "" {
				named = append(named, namedRole{role(r), name})
			}
		}
	}
	return named
}

// casting is the roles of a header's columns.
type casting struct {
	roles   []role           // by column
	columns [singleRoles]int // by role; -1 for none
	named   [singleRoles]bool
}

// cast gives out the named roles, of which the earlier win, and then the others by their usual names.
func cast(header columnNames, named []namedRole) casting {
	c := casting{roles: make([]role, len(header.written))}
	for r := range c.columns {
		c.columns[r] = -1
	}
	for _, n := range named {
		if c.give(n.role, header.find(n.name)) && n.role < singleRoles {
			c.named[n.role] = true
		}
	}
	byUsualName := func(r, namedLike role) {
		for _, name := range namedLike.usualNames() {
			c.give(r, slices.Index(header.plain, name))
		}
	}
	for _, r := range []role{asUser, asItem, asBehaviour, asLabel, asRating} {
		byUsualName(r, r)
	}
	byUsualName(asUser, asSession)
	byUsualName(asSession, asSession)
	if !c.named[asPosition] {
		byUsualName(asTime, asTime)
		byUsualName(asTime, asDate)
		byUsualName(asDate, asDate)
	}
	// Beside labels, a position is a slot on a page.
	if !c.has(asTime) && !c.has(asLabel) {
		byUsualName(asPosition, asPosition)
	}
	return c
}

// give reports whether both the role and the column were free.
func (c *casting) give(r role, at int) bool {
	if at < 0 || c.roles[at] != asOther || r < singleRoles && c.has(r) {
		return false
	}
	if c.roles[at] = r; r < singleRoles {
		c.columns[r] = at
	}
	return true
}

func (c *casting) has(r role) bool { return c.columns[r] >= 0 }

// describe says which column was taken for what, as in "user: visitorid, item: sku".
func (c *casting) describe(header []string) string {
	var taken []string
	for r := asUser; r <= asIgnored; r++ {
		var names []string
		for at, name := range header {
			if c.roles[at] == r {
				names = append(names, name)
			}
		}
		if names != nil {
			taken = append(taken, r.String()+": "+strings.Join(names, " + "))
		}
	}
	return strings.Join(taken, ", ")
}
