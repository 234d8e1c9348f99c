package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A terrain gives unconstrained coordinates to a space of several dimensions:
// standardised values, or on the orthant the log ratios to one reference coordinate. Any covariates follow those.
// Heights are in the user's measure, but for compositions in that of the log ratios.
//
// A density on the orthant can rise for ever towards the boundary, and values that were rounded to 0 can lie any
// distance below the rest. So a penalty holds each log coordinate near a floor, just below the least positive one in the
// data, and a peak that presses on it is a boundary mode.
type terrain struct {
	*Posterior
	group     int       // whose density is climbed
	floors    []float64 // nil off the orthant
	reference int
}

// floorStiffness is the curvature of the penalty below a floor.
const floorStiffness = 4

func (p *Posterior) newTerrain() *terrain {
	t := &terrain{Posterior: p, group: Pooled}
	if p.obs.Geometry != space.Orthant {
		return t
	}
	const rows = 20_000
	t.floors = make([]float64, p.obs.Dim())
	x, u := make([]float64, len(p.obs.Columns)), make([]float64, p.obs.Dim())
	// The middle of a rounding box stands for it, so that a 0 in the data lowers the floor too.
	step, middle := make([]float64, len(x)), slices.Repeat([]float64{-math.Ln2}, len(x))
	n := min(rows, p.obs.Len())
	for i := range n {
		p.obs.At(x, step, spaced(i, n, p.obs.Len()))
		p.obs.Place(u, x, step, middle)
		for c, log := range u {
			// A right angle in radians leaves a cosine of rounding error in place of 0.
			if !math.IsInf(log, -1) && (p.obs.Kind.ScaleFree() || log > -30) {
				t.floors[c] = min(t.floors[c], log-math.Ln2)
			}
		}
	}
	t.reference = slices.Index(t.floors, slices.Max(t.floors))
	return t
}

// start returns the coordinates of an atom's centre.
func (t *terrain) start(m *mixture, k int) []float64 {
	u := make([]float64, t.kernel.Dim())
	t.kernel.Centre(u, m.atom(k))
	return t.locate(u)
}

// locate turns kernel coordinates into the terrain's, in place, and no lower than the floors.
func (t *terrain) locate(u []float64) []float64 {
	if t.floors == nil {
		return u
	}
	top := slices.Max(u[:len(t.floors)])
	for c, floor := range t.floors {
		u[c] = max(u[c]-top, floor)
	}
	reference := u[t.reference]
	for c := range t.floors {
		u[c] -= reference
	}
	return slices.Delete(u, t.reference, t.reference+1)
}

// place writes the point at z in input units and in kernel coordinates. It returns
// the log Jacobian, and the penalty.
func (t *terrain) place(x, u, z []float64) (logJacobian, penalty float64) {
	copy(u, z)
	if t.floors != nil {
		u[t.reference] = 0
		copy(u[t.reference+1:], z[t.reference:])
	}
	if u = u[:t.obs.Dim()]; t.obs.Kind == space.Parts {
		// The same as the round trip below, which would take most of the time with many parts.
		top := slices.Max(u)
		vec.Fill(x, top)
		vec.ExpDiff(x, u, x)
		sum := vec.Sum(x)
		vec.Scale(x, 1/sum, x)
		logTotal := top + math.Log(sum)
		for c := range u {
			u[c] -= logTotal
		}
		logJacobian = max(vec.Sum(u), farLog) // to the density of the log ratios
	} else {
		t.obs.FromKernel(x, u)
		logJacobian = max(t.obs.ToKernel(u, x), farLog)
	}
	for c, floor := range t.floors {
		if u[c] = max(u[c], farLog); u[c] < floor {
			penalty += floorStiffness / 2 * (floor - u[c]) * (floor - u[c])
		}
	}
	return logJacobian, penalty
}

// point returns z in input units, and whether it presses on a floor.
func (t *terrain) point(z []float64) (x []float64, boundary bool) {
	x = make([]float64, len(t.obs.Columns))
	_, penalty := t.place(x, make([]float64, t.kernel.Dim()), z)
	return x, penalty > 0
}

// A landscape is one group's density under some draws' atoms on a terrain, up to a
// constant factor. The leftover is too broad to move a peak, and is left out. It is
// not safe for concurrent use.
type landscape struct {
	*terrain
	mixtures   []mixture
	logWeights []float64
	ones       []float64
	// Scratch. After logDensity, terms holds each atom's relative part at each point.
	x, u, row, top, total []float64
	features, terms       vec.Matrix
}

func (t *terrain) newLandscape(mixtures []mixture) *landscape {
	l := &landscape{terrain: t, mixtures: mixtures}
	for s := range mixtures {
		l.logWeights = append(l.logWeights, mixtures[s].weights(t.group)[:mixtures[s].k]...)
	}
	vec.Log(l.logWeights, l.logWeights)
	l.ones = slices.Repeat([]float64{1}, len(l.logWeights))
	l.x, l.u, l.row = make([]float64, len(t.obs.Columns)), make([]float64, t.kernel.Dim()), make([]float64, t.kernel.Features())
	return l
}

// logDensity is a modes.Surface.
func (l *landscape) logDensity(dst []float64, points [][]float64) {
	n := len(points)
	if n > l.terms.Stride {
		l.features, l.terms = vec.NewMatrix(n, len(l.row)), vec.NewMatrix(n, len(l.ones))
		l.top, l.total = make([]float64, n), make([]float64, n)
	}
	l.features.Rows, l.terms.Rows = n, n
	for i, z := range points {
		logJacobian, penalty := l.place(l.x, l.u, z)
		dst[i] = logJacobian - penalty
		l.kernel.Encode(l.row, l.u)
		l.features.SetRow(i, l.row)
	}
	column := 0
	for s := range l.mixtures {
		for k := range l.mixtures[s].k {
			l.kernel.LogDensity(l.terms.Col(column), l.mixtures[s].atom(k), l.features, l.logWeights[column])
			column++
		}
	}
	vec.Softmax(l.terms, column, l.top[:n])
	vec.Affine(l.total[:n], 0, l.ones, l.terms)
	for i := range dst {
		dst[i] += l.top[i] + math.Log(l.total[i])
	}
}

// climb goes uphill from z, and adds the peak to peaks if it is new. It returns its index.
func (l *landscape) climb(peaks []modes.Peak, z []float64) ([]modes.Peak, int) {
	peak := modes.Peak{At: z, Height: modes.Climb(l.logDensity, z)}
	if i := modes.Find(l.logDensity, peaks, peak); i >= 0 {
		return peaks, i
	}
	return append(peaks, peak), len(peaks)
}
