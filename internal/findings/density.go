package findings

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// A lone curve has loneSteps steps. Several have sharedSteps, and at most mostCurves are shown.
const (
	loneSteps   = 72
	sharedSteps = 40
	mostCurves  = 16
)

// addDensity adds the density of one column, or the marginal density of each of several.
func (f *Findings) addDensity() error {
	if !f.room.curves {
		return nil
	}
	s, find := document.Section{Topic: document.Density, Title: "Density of " + f.obs.Columns[0]}, f.loneCurve
	if len(f.obs.Columns) > 1 {
		s.Title, find = "Density of each column", func() ([]posterior.Curve, error) { return f.fit.Posterior().Marginals(posterior.Pooled, sharedSteps) }
	}
	if f.obs.Groups != nil {
		s.Title += ", " + AllGroups + " together"
	}
	curves, err := find()
	for c, curve := range first(curves, mostCurves) {
		lo, hi := ends(curve.X)
		s.Curves = append(s.Curves, document.Curve{Column: f.obs.Columns[c], Unit: f.obs.UnitOf(c), Lo: lo, Hi: hi, Heights: curve.Density})
	}
	if more := len(curves) - mostCurves; more > 0 {
		s.Notes = []string{"and " + words.Count(more, "more column")}
	}
	f.add(s)
	return err
}

func (f *Findings) loneCurve() ([]posterior.Curve, error) {
	// Each step averages several cells, so that a narrow peak cannot slip between two.
	const cellsEach = 4
	grid, err := f.fit.Posterior().Grid(loneSteps * cellsEach)
	if err != nil {
		return nil, err
	}
	if lo, hi, strays := f.obs.Range(0); strays > 0 {
		for i, x := range floats.Span(grid.Axes[0], lo-(hi-lo)/10, hi+(hi-lo)/10) {
			grid.Points[i][0] = x
		}
	}
	estimates, err := f.fit.Posterior().Density(grid.Points, posterior.Pooled, posterior.DefaultLevel)
	heights := make([]float64, loneSteps)
	for i, e := range estimates {
		heights[i*loneSteps/len(estimates)] += e.Mean / cellsEach
	}
	return []posterior.Curve{{X: grid.Axes[0], Density: heights}}, err
}

// ends returns the range that evenly spaced cell midpoints cover.
func ends(midpoints []float64) (lo, hi float64) {
	lo, hi = midpoints[0], midpoints[len(midpoints)-1]
	half := (hi - lo) / float64(max(len(midpoints)-1, 1)) / 2
	if math.Abs(lo-half) < 1e-6*half {
		return 0, hi + half
	}
	return lo - half, hi + half
}
