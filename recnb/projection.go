package recnb

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// principalPlane returns the first two principal components of vectors [N, width].
func principalPlane(vectors []float64, width int) (x, y []float64, err error) {
	var analysis stat.PC
	count := len(vectors) / width
	if count < 2 || width < 2 || !analysis.PrincipalComponents(mat.NewDense(count, width, vectors), nil) {
		return nil, nil, fmt.Errorf("%d vectors of %d numbers span no plane to draw them in", count, width)
	}
	var directions, points mat.Dense
	analysis.VectorsTo(&directions)
	points.Mul(mat.NewDense(count, width, vectors), &directions)
	return mat.Col(nil, 0, &points), mat.Col(nil, 1, &points), nil
}
