package datasets

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

func unless(ok bool, cell, expected string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%.80q is not %s", cell, expected)
}

var roundedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d([.,]\d+)?E\+\d\d$`) })

func addID(c *column, cell string) error {
	if cell == "" {
		return errors.New("the id is empty")
	}
	if !c.add(cell) {
		return nil
	}
	return checkID(cell)
}

func checkID(cell string) error {
	switch {
	case !utf8.ValidString(cell):
		return errNotUTF8
	case strings.Contains(cell, tabular.ListSeparator):
		return errors.New("the id is a list; give each event a row of its own")
	case strings.Contains(cell, "E+") && roundedNumber().MatchString(cell):
		return fmt.Errorf("the id %s is a rounded number, so several ids may have become one; save the column as text", cell)
	}
	return nil
}

func addText(c *column, cell string) error {
	if c.add(cell) && !utf8.ValidString(cell) {
		return errNotUTF8
	}
	return nil
}

func parseLabel(cell string) (label, ok bool) {
	switch strings.ToLower(cell) {
	case "1", "1.0", "1,0", "true", "yes":
		return true, true
	case "0", "0.0", "0,0", "-1", "false", "no":
		return false, true
	}
	return false, false
}

// parseRating takes a decimal comma too, except where it could separate thousands.
func parseRating(cell string) (rating float32, ok bool) {
	if len(cell) == 1 && allDigits(cell) {
		return float32(cell[0] - '0'), true
	}
	if cell == "" || cell == "NA" {
		return float32(math.NaN()), true
	}
	if whole, fraction, found := strings.Cut(cell, ","); found && len(fraction) != 3 {
		cell = whole + "." + fraction
	}
	value, err := strconv.ParseFloat(cell, 32)
	return float32(value), err == nil && !math.IsInf(value, 0)
}
