package modes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Surface writes the log density at each point, in unconstrained coordinates.
// It is asked about many points at once, because that is how kernels are quick.
type Surface func(dst []float64, points [][]float64)

const (
	// nudge is the step of the finite differences.
	nudge = 2e-6
	// A climb ends where the slope is below minSlope, or a step gains less than minGain in log density.
	minSlope, minGain        = 3e-3, 1e-5
	maxSteps, maxEvaluations = 80, 400
	// A Surface gives freePoints heights for about the price of one.
	freePoints = 8
	// minCurvature bounds the unit of a coordinate along which the surface is nearly flat.
	minCurvature = 0.1
)

// Climb moves x uphill to a peak by BFGS, and returns the log density there.
func Climb(f Surface, x []float64) float64 {
	d := len(x)
	points, heights := vec.NewTable[float64](d+1, d), make([]float64, d+1)
	// The optimiser sees z, the distance from x in units of the bump's width along each
	// axis. Otherwise its first step would leap from a narrow bump into another's basin.
	origin, unit := make([]float64, d), slices.Repeat([]float64{1}, d)
	place := func(dst, z []float64) {
		for i := range dst {
			dst[i] = x[i] + unit[i]*z[i]
		}
	}
	// around returns the heights a step from z along each axis, and then the height at z.
	around := func(z []float64, step float64) []float64 {
		for i := range points {
			if place(points[i], z); i < d {
				points[i][i] += step
			}
		}
		f(heights, points)
		return heights
	}
	ahead := slices.Clone(around(origin, nudge))
	for i, behind := range around(origin, -nudge)[:d] {
		curvature := (2*ahead[d] - ahead[i] - behind) / (nudge * nudge)
		unit[i] = 1 / math.Sqrt(max(math.Abs(curvature), minCurvature))
	}
	// evaluate fills in what is asked of a place downhill, and anything else that comes with it.
	evaluate := func(at *optimize.Location, asked optimize.Operation) optimize.Operation {
		if asked&optimize.GradEvaluation == 0 && d >= freePoints {
			place(points[0], at.X)
			f(heights[:1], points[:1])
			at.F = -heights[0]
			return optimize.FuncEvaluation
		}
		for i, height := range around(at.X, nudge)[:d] {
			at.Gradient[i] = unit[i] * (heights[d] - height) / nudge
		}
		at.F = -heights[d]
		return optimize.FuncEvaluation | optimize.GradEvaluation
	}
	start := &optimize.Location{X: origin, F: -ahead[d], Gradient: make([]float64, d)}
	for i := range d {
		start.Gradient[i] = unit[i] * (ahead[d] - ahead[i]) / nudge
	}
	z, depth := descend(start, evaluate)
	if -depth > ahead[d] {
		place(x, z)
	}
	return -depth
}

// descend returns the lowest place that BFGS reaches from at, and its depth. It takes the method's steps
// itself, as gonum's driver would pass each through goroutines, at several times the cost of a small surface.
func descend(at *optimize.Location, evaluate func(*optimize.Location, optimize.Operation) optimize.Operation) (best []float64, depth float64) {
	best, depth = slices.Clone(at.X), at.F
	level := func() bool { return !vec.Finite(at.Gradient...) || vec.Within(at.Gradient, -minSlope, minSlope) }
	if !vec.Finite(depth) || level() {
		return best, depth
	}
	method := optimize.LinesearchMethod{NextDirectioner: &optimize.BFGS{}, Linesearcher: &optimize.Bisection{}}
	var known optimize.Operation
	var knownAt []float64
	// An error says only that no further step could be found.
	asked, err := method.Init(at)
	for steps, evaluations := 0, 0; err == nil && steps < maxSteps && evaluations < maxEvaluations; asked, err = method.Iterate(at) {
		switch {
		case asked == optimize.MajorIteration:
			gain := depth - at.F
			if steps++; gain > 0 {
				best, depth = append(best[:0], at.X...), at.F
			}
			if !(gain > minGain) || level() {
				return best, depth
			}
		case asked&^known != 0 || !slices.Equal(at.X, knownAt):
			known, knownAt, evaluations = evaluate(at, asked), append(knownAt[:0], at.X...), evaluations+1
		}
	}
	return best, depth
}
