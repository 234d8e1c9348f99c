package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// A ridge is traced through ridgeKnots points, whose log odds run evenly from −ridgeReach to ridgeReach.
	ridgeKnots, ridgeReach = 9, 5.0
	// In one dimension it is cut into lineKnots equal steps.
	lineKnots = 11
)

// ridges is the [cluster.Relief] of one draw. Every peak and pass of two Gaussians lies on the curve
//
//	x(α) = [(1−α) P₁ + α P₂]⁻¹ [(1−α) P₁ μ₁ + α P₂ μ₂],  0 ≤ α ≤ 1
//
// for precisions P and means μ (Ray and Lindsay 2005). Other kernels use the Gaussians that they resemble.
type ridges struct {
	*landscape
	centres    [][]float64 // in the kernel's embedding, which ends its coordinates
	precisions [][]float64
}

func (t *terrain) newRidges(one []mixture) *ridges {
	m, d := &one[0], t.obs.JointDimension()
	r := &ridges{landscape: t.newLandscape(one)}
	for k := range m.k {
		u := make([]float64, t.kernel.Dim())
		t.kernel.Centre(u, m.atom(k))
		if r.centres = append(r.centres, u[len(u)-d:]); d > 1 {
			r.precisions = append(r.precisions, make([]float64, d*d))
			t.kernel.(kernel.Elliptical).AddPrecision(r.precisions[k], m.atom(k))
		}
	}
	return r
}

func (r *ridges) heightsAt(points [][]float64) []float64 {
	places, heights := vec.NewTable[float64](len(points), r.kernel.Dim()), make([]float64, len(points))
	for i, u := range places {
		copy(u[len(u)-len(points[i]):], points[i])
		places[i] = r.locate(u)
	}
	r.logDensity(heights, places)
	return heights
}

func (r *ridges) Heights() []float64 { return r.heightsAt(r.centres) }

func (r *ridges) Pass(a, b int) (saddle float64, across []float64) {
	gap := slices.Clone(r.centres[b])
	vec.Axpy(gap, -1, r.centres[a])
	var knots [][]float64 // less the centre of a
	if len(gap) > 1 {
		knots, across = r.ridge(a, b, gap)
	} else {
		if across = []float64{1}; r.obs.Geometry == space.Circle {
			gap[0] = math.Remainder(gap[0], 2*math.Pi)
		}
		for i := range lineKnots {
			knots = append(knots, []float64{gap[0] * float64(i+1) / (lineKnots + 1)})
		}
	}
	// The path runs through the knots, and halfway between them.
	knots = slices.Concat([][]float64{make([]float64, len(gap))}, knots, [][]float64{gap})
	path := vec.NewTable[float64](2*len(knots)-1, len(gap))
	for i, point := range path {
		copy(point, r.centres[a])
		vec.Axpy(point, 0.5, knots[i/2])
		vec.Axpy(point, 0.5, knots[(i+1)/2])
	}
	return slices.Min(r.heightsAt(path)), across
}

// ridge returns the knots between two centres that are a gap apart, and their discriminant (Σ₁ + Σ₂)⁻¹ gap.
func (r *ridges) ridge(a, b int, gap []float64) (knots [][]float64, across []float64) {
	d := len(gap)
	pull, blend := times(r.precisions[b], gap), make([]float64, d*d)
	across = gap
	for i := range ridgeKnots {
		odds := math.Exp(ridgeReach * float64(2*i+1-ridgeKnots) / (ridgeKnots - 1))
		copy(blend, r.precisions[a])
		if vec.Axpy(blend, odds, r.precisions[b]); !tri.Cholesky(blend, d) {
			continue
		}
		knot := make([]float64, d)
		vec.Axpy(knot, odds, pull)
		tri.Solve(knot, blend)
		tri.SolveT(knot, blend)
		if knots = append(knots, knot); odds == 1 {
			across = times(r.precisions[a], knot)
		}
	}
	return knots, across
}

// times multiplies x by the symmetric matrix whose lower triangle is given.
func times(lower, x []float64) []float64 {
	product := make([]float64, len(x))
	for i, v := range x {
		row := lower[i*len(x):][:i+1]
		product[i] += vec.Dot(row, x)
		vec.Axpy(product[:i], v, row)
	}
	return product
}
