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
	downhill := optimize.Problem{
		Func: func(z []float64) float64 {
			place(points[0], z)
			f(heights[:1], points[:1])
			return -heights[0]
		},
		Grad: func(slope, z []float64) {
			for i, height := range around(z, nudge)[:d] {
				slope[i] = unit[i] * (heights[d] - height) / nudge
			}
		},
	}
	// An error says only that no further step could be found. The result is still the best point.
	result, _ := optimize.Minimize(downhill, origin, &optimize.Settings{
		MajorIterations: maxSteps, FuncEvaluations: maxEvaluations,
		GradientThreshold: minSlope, Converger: &optimize.FunctionConverge{Absolute: minGain, Iterations: 1},
	}, &optimize.BFGS{})
	if result == nil || !(-result.F > ahead[d]) {
		return ahead[d]
	}
	place(x, result.X)
	return -result.F
}
