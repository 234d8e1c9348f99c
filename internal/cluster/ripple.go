package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// deepestRipple is the depth, in log density, beyond which a valley is taken as real.
	deepestRipple = 3.5
	rippleBins    = 24
	// rippleRows are needed on each side to judge a valley.
	rippleRows = 5
)

// ripple weighs the valley between two components against their rows. Bells that are laid along a
// flat bar or a curve have a dip between them, which the rows lack.
//
// The rows are projected on a line, and two normal curves are fitted to them. If those have a valley, it
// is levelled. The result is the log likelihood ratio of the levelled curve to the two bells, plus half of what
// a real valley should win by. It is 0 without a valley, and positive if the rows do not bear one out.
func (r *Rows) ripple(a, b []member, across []float64) float64 {
	point := make([]float64, r.Dim)
	project := func() float64 { return vec.Dot(across, point) }
	if r.Period > 0 {
		origin := r.direction(a)
		project = func() float64 { return math.Remainder(point[0]-origin, r.Period) }
	}
	var sides [2]struct {
		at, shares     []float64
		rows, mean, sd float64
	}
	for j, members := range [][]member{a, b} {
		side := &sides[j]
		side.at, side.shares = make([]float64, len(members)), make([]float64, len(members))
		for i, m := range members {
			r.Points.Row(point, int(m.row))
			side.at[i], side.shares[i] = project(), float64(m.share)
		}
		side.rows = vec.Sum(side.shares)
		if side.mean, side.sd = stat.PopMeanStdDev(side.at, side.shares); side.rows < rippleRows || !(side.sd > 0) {
			return 0
		}
	}
	lo := min(sides[0].mean-sides[0].sd, sides[1].mean-sides[1].sd)
	width := (max(sides[0].mean+sides[0].sd, sides[1].mean+sides[1].sd) - lo) / rippleBins
	seen, expected := make([]float64, rippleBins), make([]float64, rippleBins)
	for _, side := range sides {
		for i, t := range side.at {
			if bin := math.Floor((t - lo) / width); bin >= 0 && bin < rippleBins {
				seen[int(bin)] += side.shares[i]
			}
		}
		below := func(edge int) float64 { return math.Erfc((side.mean-lo-float64(edge)*width)/side.sd/math.Sqrt2) / 2 }
		for bin := range expected {
			expected[bin] += side.rows*(below(bin+1)-below(bin)) + 1e-9 // no bin is impossible
		}
	}
	evidence := 0.0
	for bin, level := range levelled(expected) {
		evidence += (expected[bin]/2 - seen[bin]) * math.Log(expected[bin]/level)
	}
	return evidence
}

// direction returns the mean direction of members on a circle.
func (r *Rows) direction(members []member) float64 {
	sum := space.Resultant{Period: r.Period}
	for _, m := range members {
		sum.Add(r.Points.Data[m.row], float64(m.share))
	}
	return sum.Direction()
}

// levelled returns the nearest curve that never rises on the way out from the highest point.
// Each lesser peak is spread into its valley, so the sum stays the same.
func levelled(curve []float64) []float64 {
	level, top := slices.Clone(curve), floats.MaxIdx(curve)
	descend(level[top:])
	slices.Reverse(level[:top+1])
	descend(level[:top+1])
	slices.Reverse(level[:top+1])
	return level
}

// descend pools adjacent values until none is above the one before.
func descend(x []float64) {
	for i := 1; i < len(x); i++ {
		from, sum := i, x[i]
		for from > 0 && sum/float64(i+1-from) > x[from-1] {
			from--
			sum += x[from]
		}
		vec.Fill(x[from:i+1], sum/float64(i+1-from))
	}
}

// chainRipples lets the valleys along one shape share their evidence. Each has few rows to judge it by,
// but a shape that is tiled in one place is tiled all along.
func (s *Sketch) chainRipples() {
	runs := identity(len(s.heights))
	for _, l := range s.links {
		if l.ripple > 0 {
			relabel(runs, runs[l.a], runs[l.b])
		}
	}
	evidence := make([]float64, len(runs))
	for _, l := range s.links {
		evidence[runs[l.a]] += max(0, l.ripple)
	}
	for i, l := range s.links {
		switch a, b := runs[l.a], runs[l.b]; {
		case l.ripple == 0: // there is no valley to explain
		case a == b:
			s.links[i].chain = max(0, evidence[a]-max(0, l.ripple))
		default:
			s.links[i].chain = evidence[a] + evidence[b]
		}
	}
}

func relabel(labels []int32, from, to int32) {
	for i, label := range labels {
		if label == from {
			labels[i] = to
		}
	}
}
