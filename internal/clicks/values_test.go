package clicks

import (
	"slices"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestACommaThatMayMarkThousandsIsNotGuessed(t *testing.T) {
	bucketed := func(texts ...string) ([]int32, error) {
		numbers, _, err := valueNumbers(column{name: "price", texts: append([]string{""}, texts...)}, slices.Repeat([]int{1}, len(texts)+1), true)
		return numbers, err
	}
	_, err := bucketed("999", "1,234", "5")
	testenv.WantError(t, err, `"price"`, `"1,234"`, "thousands")
	commas, points := testenv.Must(bucketed("999", "1,234", "0,5")), testenv.Must(bucketed("999", "1.234", "0.5"))
	testenv.Want(t, slices.Equal(commas, points) && commas[2] < commas[1], "0,5 shows that 1,234 is a fraction")
}
