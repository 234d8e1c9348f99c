package kernel

import (
	"errors"
	"slices"

	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Natural holds an atom's textbook parameters. Each kernel reads its own fields.
type Natural struct {
	// Alpha and Beta are a projected Gamma's shapes and rates.
	Alpha, Beta []float64
	// Mean and Cov are a Gaussian's, or those of a logistic normal's log ratios to its first coordinate.
	Mean []float64
	Cov  [][]float64
	// Mu is a von Mises's direction, or the mean of a projected normal before projection.
	Mu []float64
	// Kappa is a von Mises's concentration. Lambda is the precision of the second
	// coordinate of a truncated projected normal.
	Kappa, Lambda float64
}

// FromNatural returns the prepared atom with the given parameters.
func FromNatural(k Kernel, p Natural) (Atom, error) {
	a := make(Atom, k.Size())
	if err := k.(family).fromNatural(a, p); err != nil {
		return nil, err
	}
	k.Prepare(a)
	centre, features, height := make([]float64, k.Dim()), vec.NewMatrix(1, k.Features()), []float64{0}
	k.Centre(centre, a)
	k.Encode(features.Data, centre)
	if k.LogDensity(height, a, features, 0); !vec.Finite(height[0]) {
		return nil, errors.New("the parameters are too extreme to evaluate: bring them nearer to 1")
	}
	return a, nil
}

// ToNatural returns the parameters of a prepared atom.
func ToNatural(k Kernel, a Atom) Natural { return k.(family).natural(a) }

func (k projectedGamma) natural(a Atom) Natural {
	return Natural{Alpha: slices.Clone(k.run(a, pgShape)), Beta: slices.Clone(k.run(a, pgRate))}
}

func (k gaussian) natural(a Atom) Natural {
	// The covariance is L⁻¹L⁻ᵀ, a sum over the columns of L⁻¹.
	p := Natural{Mean: slices.Clone(a[:k.d]), Cov: vec.NewTable[float64](k.d, k.d)}
	column := make([]float64, k.d)
	for c := range k.d {
		clear(column)
		column[c] = 1
		tri.SolvePacked(column, k.factor(a))
		for i, row := range p.Cov {
			vec.Axpy(row, column[i], column)
		}
	}
	return p
}

func (vonMisesCore) natural(a Atom) Natural {
	return Natural{Mu: []float64{a[vmDirection]}, Kappa: a[vmKappa]}
}

func (projectedNormalCore) natural(a Atom) Natural {
	return Natural{Mu: []float64{a[pnMeanX], a[pnMeanY] / a[pnStretch]}, Lambda: a[pnStretch] * a[pnStretch]}
}
