package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// newLogisticNormal returns the direction of d lognormal variables, which may be correlated
// (Aitchison and Shen 1980). The log ratios zₖ = log(xₖ/x₀) are then Gaussian, and the density at x is
//
//	N(z | μ, Σ) / Πxₖ
//
// per area on the sphere when |x| = 1, and on the simplex when Σxₖ = 1. The atom is the
// Gaussian's. The features are z, and then −Σ log xₖ.
func newLogisticNormal(d int) family { return gaussian{d: d - 1, reference: 1}.family() }

// ratios returns how many of the first coordinates are log ratios.
func (k gaussian) ratios() int { return k.reference * (k.d - k.given) }

func (k gaussian) encodeRatios(dst, point []float64) {
	logs := point[:1+k.ratios()]
	copy(dst, point[1:k.Dim()])
	for i := range k.ratios() {
		dst[i] -= logs[0]
	}
	dst[k.d] = -vec.Sum(logs)
}

// addJacobian turns log densities of the embedding into those of the points.
func (k gaussian) addJacobian(dst []float64, features vec.Matrix) {
	if k.reference > 0 {
		vec.Axpy(dst, 1, features.Col(k.d))
	}
}

// measureRatios centres and scales an NIW on each coordinate's log, less the mean of the
// logs. So it matters neither which is the reference nor in what unit each is given.
func (k gaussian) measureRatios(s Sample, b Base) Measures {
	const usualLogs = 10 // within which not even the least floor depends on the units
	logs := s.centredLogs(1+k.ratios(), b.Ties)
	m := Measures{Variance: logs.variances, Floor: logs.ties}
	for i, mean := range logs.means {
		if m.Floor[i] = max(m.Floor[i], s.leastFloor(max(math.Abs(mean), usualLogs), m.Variance[i])); i > 0 {
			m.Mean = append(m.Mean, mean-logs.means[0])
		}
	}
	for i := 1 + k.ratios(); i < k.Dim(); i++ { // the covariates are standardised
		m.Mean, m.Variance, m.Floor = append(m.Mean, 0), append(m.Variance, 1), append(m.Floor, k.floorOf(s, i, b.Ties))
	}
	return m
}
