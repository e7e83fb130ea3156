package clicks

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb/click"
)

// buckets is the most values that a field of numbers gets.
const buckets = 16

// numberValues gives ids to the values that training has seen, and to each set of several.
func (p *preparation) numberValues(c column) (Field, error) {
	rows, trains := p.rowsOf(c.of)
	counts := make([]int, len(c.texts))
	for row := 1; row < rows; row++ {
		if trains(row) {
			for _, code := range c.at(row) {
				counts[code]++
			}
		}
	}
	numbers, count, err := valueNumbers(c, counts, place(p.Numbers, c.name) >= 0)
	if err != nil {
		return Field{}, err
	}
	f := Field{Name: c.name, Of: c.of, Ahead: c.ahead, Values: max(count, 1), Codes: make([]int32, rows)}
	f.Sets.After = int32(f.Values)
	sets := map[string]int32{}
	var values []int32
	for row := 1; row < rows; row++ {
		values = values[:0]
		for _, code := range c.at(row) {
			if numbers[code] > 0 {
				values = append(values, numbers[code])
			}
		}
		if len(values) == 1 {
			f.Codes[row] = values[0]
		} else if len(values) > 1 {
			slices.Sort(values)
			key := fmt.Sprint(values)
			if sets[key] == 0 {
				f.Sets.Rows = append(f.Sets.Rows, slices.Clone(values))
				sets[key] = f.Sets.After + int32(len(f.Sets.Rows))
			}
			f.Codes[row] = sets[key]
		}
	}
	return f, nil
}

// rowsOf returns the length of an owner's columns, and whether a row belongs to training.
func (p *preparation) rowsOf(of click.Owner) (rows int, trains func(row int) bool) {
	switch of {
	case click.OfItem:
		return len(p.items), func(item int) bool { return item <= p.Items }
	case click.OfUser:
		return len(p.users), func(user int) bool { return user <= p.Users }
	default:
		return len(p.Row), func(event int) bool { return p.parts[event] == datasets.Train }
	}
}

// valueNumbers maps a column's codes to ids. Numbers with fractions are cut into buckets of equal counts. Whole numbers
// are mostly ids, so they are bucketed only if asked.
func valueNumbers(c column, counts []int, asked bool) (numbers []int32, count int, err error) {
	numbers = make([]int32, len(counts))
	var trained []float64
	fractions, distinct, text := false, 0, ""
	for code := 1; code < len(counts); code++ {
		if counts[code] == 0 && !c.fixed {
			continue
		}
		distinct++
		numbers[code] = int32(distinct)
		if value, ok := parseNumber(c.texts[code]); ok {
			trained, fractions = append(trained, slices.Repeat([]float64{value}, counts[code])...), fractions || value != math.Trunc(value)
		} else if !isMissing(c.texts[code]) {
			text = c.texts[code]
		}
	}
	if asked && (text != "" || trained == nil) {
		return nil, 0, fmt.Errorf("the field %q cannot be bucketed: %.80q is not a number", c.name, text)
	}
	if !asked && (text != "" || !fractions || distinct <= buckets) {
		return numbers, distinct, nil
	}
	if doubtful := doubtfulComma(c.texts); doubtful != "" {
		return nil, 0, fmt.Errorf("the field %q holds %q, whose comma may mark thousands or decimals; save it with a decimal point "+
			"and no other separator, or leave it out of the task's Fields", c.name, doubtful)
	}
	slices.Sort(trained)
	var edges []float64
	for i := 1; i < buckets; i++ {
		edges = append(edges, trained[i*len(trained)/buckets])
	}
	edges = slices.Compact(edges)
	for code := range numbers {
		numbers[code] = 0
		if value, ok := parseNumber(c.texts[code]); ok {
			at, _ := slices.BinarySearch(edges, value)
			numbers[code] = int32(at + 1)
		}
	}
	return numbers, len(edges) + 1, nil
}

// parseNumber takes a decimal comma too.
func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil && !math.IsNaN(value)
}

var thousands = regexp.MustCompile(`^-?[1-9][0-9]{0,2},[0-9]{3}$`)

// doubtfulComma returns a number such as 1,234, unless another shows that the column has decimal commas.
func doubtfulComma(texts []string) (doubtful string) {
	for _, text := range texts {
		if _, ok := parseNumber(text); !ok || !strings.Contains(text, ",") {
			continue
		}
		if !thousands.MatchString(text) {
			return ""
		}
		doubtful = text
	}
	return doubtful
}

func isMissing(text string) bool { return place([]string{"", "NA", "N/A", "NaN", "null"}, text) >= 0 }
