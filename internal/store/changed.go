package store

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Changed says in one line how the step differs from the most similar stored result of the same
// Kind and Name, such as "Dropout 0.2 → 0.3". It is empty if there is none, or if the step is volatile.
func (w *Work) Changed() string {
	entries, err := w.store.List()
	if err != nil || w.step.Volatile != "" {
		return ""
	}
	var nearest []string
	for _, older := range entries { // newest first, so the newest wins a tie
		if older.Step.Kind != w.step.Kind || older.Step.Name != w.step.Name || older.Step.Volatile != "" {
			continue
		}
		if found := differences(older.Step.Parts, w.step.Parts); len(found) > 0 && (nearest == nil || len(found) < len(nearest)) {
			nearest = found
		}
	}
	const shown = 4
	if len(nearest) > shown {
		nearest = append(nearest[:shown], fmt.Sprintf("and %d more", len(nearest)-shown))
	}
	return strings.Join(nearest, ", ")
}

// opaque matches values that would tell a reader nothing: hashes, and what does not fit a line.
var opaque = regexp.MustCompile(`(^|[^.0-9])[0-9a-f]{16}|.{60}|\n`)

// differences lists the parts that changed. Parts that came or went are listed only if none
// changed, since they mostly follow from a change: another loss brings its own settings and code.
func differences(before, after []Part) []string {
	var changed, cameOrWent []string
	before = slices.Clone(before)
	for _, part := range after {
		i := slices.IndexFunc(before, func(p Part) bool { return p.Name == part.Name })
		if i < 0 {
			cameOrWent = append(cameOrWent, mention(part)+" is new")
			continue
		}
		switch was := before[i].Value; {
		case was == part.Value:
		case opaque.MatchString(was) || opaque.MatchString(part.Value):
			changed = append(changed, "the "+part.Name+" changed")
		default:
			changed = append(changed, fmt.Sprintf("%s %s → %s", part.Name, visible(was), visible(part.Value)))
		}
		before = slices.Delete(before, i, i+1)
	}
	if len(changed) > 0 {
		return changed
	}
	for _, part := range before {
		cameOrWent = append(cameOrWent, mention(part)+" is gone")
	}
	return cameOrWent
}

func mention(part Part) string {
	if opaque.MatchString(part.Value) {
		return "the " + part.Name
	}
	return part.Name + " " + visible(part.Value)
}

func visible(value string) string {
	if value == "" {
		return `""`
	}
	return value
}
