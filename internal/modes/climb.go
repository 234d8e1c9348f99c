package modes

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Surface writes the log density at each point, in unconstrained coordinates.
// It is asked about many points at once, because that is how kernels are quick.
type Surface func(dst []float64, points [][]float64)

const (
	// nudge is the step of the finite differences.
	nudge = 2e-6
	// A climb ends when a step gains less than minGain in log density.
	minGain  = 1e-5
	maxSteps = 80
	// maxStride bounds a step in any coordinate, where the surface is nearly flat.
	maxStride = 3
)

// strides are the fractions of the quasi-Newton step that are tried together.
var strides = []float64{1, 0.3, 0.05, 0.002}

// Climb moves x uphill to a peak by BFGS, and returns the log density there.
func Climb(f Surface, x []float64) float64 {
	d := len(x)
	c := climber{f: f, x: x, points: table(max(d, len(strides)), d)}
	c.heights = make([]float64, len(c.points))
	slope, last, step := make([]float64, d), make([]float64, d), make([]float64, d)
	f(c.heights[:1], [][]float64{x})
	height := c.heights[0]
	c.gradient(slope, height)
	inverse := table(d, d) // of the negated Hessian
	for i, behind := range c.nudged(-nudge) {
		curvature := ((height-behind)/nudge - slope[i]) / nudge
		inverse[i][i] = 1 / max(math.Abs(curvature), 0.1)
	}
	for range maxSteps {
		longest := 0.0
		for i := range step {
			step[i] = vec.Dot(inverse[i], slope)
			longest = max(longest, math.Abs(step[i]))
		}
		if !(longest > 0) || math.IsInf(longest, 0) {
			break
		}
		gain := c.advance(step, min(1, maxStride/longest), height)
		height += gain
		if gain < minGain {
			break
		}
		copy(last, slope)
		c.gradient(slope, height)
		vec.Axpy(last, -1, slope)
		update(inverse, step, last)
	}
	return height
}

type climber struct {
	f       Surface
	x       []float64
	points  [][]float64
	heights []float64
}

// nudged returns the heights a step away from x along each axis. They are valid until the next call.
func (c *climber) nudged(step float64) []float64 {
	for i := range c.x {
		copy(c.points[i], c.x)
		c.points[i][i] += step
	}
	c.f(c.heights[:len(c.x)], c.points[:len(c.x)])
	return c.heights[:len(c.x)]
}

// gradient writes that at x, where the height is known.
func (c *climber) gradient(slope []float64, height float64) {
	for i, ahead := range c.nudged(nudge) {
		slope[i] = (ahead - height) / nudge
	}
}

// advance takes the best stride along scale*step, if any is uphill. It leaves the
// move made in step, and returns the gain.
func (c *climber) advance(step []float64, scale, height float64) (gain float64) {
	for s, stride := range strides {
		copy(c.points[s], c.x)
		vec.Axpy(c.points[s], scale*stride, step)
	}
	c.f(c.heights[:len(strides)], c.points[:len(strides)])
	best := 0.0
	for s, stride := range strides {
		if c.heights[s]-height > gain {
			gain, best = c.heights[s]-height, stride
		}
	}
	for i := range step {
		step[i] *= scale * best
		c.x[i] += step[i]
	}
	return gain
}

// update applies the BFGS formula for a move s over which the slope fell by y.
func update(inverse [][]float64, s, y []float64) {
	sy := vec.Dot(s, y)
	if !(sy > 0) {
		return // not concave here, and the matrix must stay positive definite
	}
	hy := slices.Clone(y)
	for i := range hy {
		hy[i] = vec.Dot(inverse[i], y)
	}
	outer := (1 + vec.Dot(y, hy)/sy) / sy
	for i, row := range inverse {
		vec.Axpy(row, outer*s[i]-hy[i]/sy, s)
		vec.Axpy(row, -s[i]/sy, hy)
	}
}

func table(rows, cols int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*cols), cols))
}
