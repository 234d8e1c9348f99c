package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// lineChunks is the number of jobs among which the draws are shared.
	lineChunks = 16
	// lineGroups is the most groups whose modes are sought at once.
	lineGroups = 256
	// bumpCost is the work of one cell's part in finding the bumps of one draw.
	bumpCost = 10
)

// A drawMode is a mode of one draw's density on a line.
type drawMode struct {
	cell             int
	at, mass, height float64
}

// A scan holds the mean density of a line's cells, and each draw's modes.
type scan struct {
	mean   []float64
	byDraw [][]drawMode
}

// lineModes finds the modes of each group in one dimension.
func (p *Posterior) lineModes(groups []int) []search {
	l := p.newLine()
	rows, _ := p.lineRows(l.mid)
	cost := p.atomCost(rows)
	var cellsOf [][]int32
	if groups[0] != Pooled {
		// A group's modes should not depend on which others are asked for.
		cost += float64(len(p.groupSizes)*rows.n) * bumpCost / (p.components + 1)
		c := p.cells()
		cellsOf = make([][]int32, len(p.groupSizes))
		for cell := range c.n {
			cellsOf[c.group(cell)] = append(cellsOf[c.group(cell)], int32(cell))
		}
	}
	mixtures := p.mixtures(min(maxModeDraws, p.afford(modeBudget, cost)))
	var searches []search
	for some := range slices.Chunk(groups, lineGroups) {
		scans, found := p.scanLine(l, mixtures, some), make([]search, len(some))
		parallel.For(p.threads, len(some), func(g int) {
			found[g] = p.readScan(l, scans[g], mixtures, func() *scatter {
				switch {
				case some[g] != Pooled:
					return p.newScatter(p.itemsOf(cellsOf[some[g]]), p.logCPO().own, false)
				case p.groupsDiffer():
					return p.newScatter(p.items(), p.logCPO().pooled, false)
				}
				return p.scatter()
			})
		})
		searches = append(searches, found...)
	}
	return searches
}

// readScan finds the modes that the draws and the rows bear out.
func (p *Posterior) readScan(l *line, scanned scan, mixtures []mixture, rows func() *scatter) search {
	mean, byDraw := scanned.mean, scanned.byDraw
	// Averaging over draws flattens bumps, so fainter ones count if the draws bear them out.
	var bumps []modes.Bump
	for _, fainter := range []float64{10, 3, 1} {
		if bumps = modes.Line(mean, l.width, l.period > 0, p.minModeMass()/fainter); borneOut(bumps, len(mean), byDraw) {
			break
		}
	}
	if p.hasLeftover() || l.period > 0 { // a conditional density has no rows of its own to be held against
		bumps = p.confirm(l, mean, bumps, rows())
	}
	result := search{counts: make([]int, len(byDraw))}
	for _, bump := range bumps {
		t, boundary := l.summit(mean, bump.Peak)
		m := Mode{At: p.modeAt(l, t), Boundary: boundary, Mass: min(bump.Mass, 1)}
		if m.inside = m.At; boundary {
			m.inside = p.pointAlong(max(l.at(0.5/evenCells), min(t, l.at(1-0.5/evenCells))))
		}
		for d, found := range byDraw {
			best, n := chief(bump, len(mean), found)
			if n == 0 || !modes.Among(d, bump.Credence) {
				continue
			}
			if m.seen = append(m.seen, sighting{mixtures[d].index, p.modeAt(l, best.at)}); modes.Among(d, bump.Plain) {
				n = 1
			}
			result.counts[d] += n
		}
		result.peaks = append(result.peaks, m)
	}
	return result
}

// modeAt returns the point at a summit. The ends of a line of log ratios stand for the pure parts.
func (p *Posterior) modeAt(l *line, t float64) []float64 {
	if p.obs.Kind == space.Parts && (t == l.lo || t == l.hi) {
		t = math.Copysign(math.Inf(1), t-l.at(0.5))
	}
	return p.pointAlong(t)
}

// chief returns the mode of a draw that stands for a bump, and how many the draw has in its basin, out of so many cells.
// That is the heaviest, or among ripples the highest.
func chief(bump modes.Bump, cells int, found []drawMode) (best drawMode, n int) {
	ripples := bump.Plain > 0.5
	for _, m := range found {
		if !bump.Holds(m.cell, cells) {
			continue
		}
		if n++; n == 1 || ripples && m.height > best.height || !ripples && m.mass > best.mass {
			best = m
		}
	}
	return best, n
}

// borneOut reports whether a third of the draws have each bump, and a third have that many.
func borneOut(bumps []modes.Bump, cells int, byDraw [][]drawMode) bool {
	have := make([]int, len(bumps)+1)
	for _, found := range byDraw {
		for i, bump := range bumps {
			_, n := chief(bump, cells, found)
			have[i] += min(n, 1)
		}
		if len(found) >= len(bumps) {
			have[len(bumps)]++
		}
	}
	return 3*slices.Min(have) >= len(byDraw)
}

// confirm holds the bumps against the rows. A mixture ripples on a skewed or flat density, and every draw ripples alike.
func (p *Posterior) confirm(l *line, mean []float64, bumps []modes.Bump, points *scatter) []modes.Bump {
	cells := make([]int, len(points.cell))
	for i, t := range points.Points.Col(0) {
		cells[i] = l.cellAt(t)
	}
	shares := make([]float64, len(cells))
	bumps, gain := modes.Confirm(bumps, mean, func(b modes.Bump, pieces int) float64 {
		for i, cell := range cells {
			if shares[i] = 0; b.Holds(cell, len(mean)) {
				shares[i] = 1
			}
		}
		nats, handicap := points.Advantage(shares, pieces)
		return nats - handicap
	})
	return modes.UnlessFlat(bumps, p.flatAdvantage(l, points)-gain)
}

// flatAdvantage returns how much better than the mixture a uniform density predicts the rows, in nats.
func (p *Posterior) flatAdvantage(l *line, points *scatter) float64 {
	x := points.Points.Col(0)
	n := float64(len(x))
	advantage := func(width float64) float64 { return -points.Weight * (n*math.Log(width) + vec.Sum(points.LogDensity)) }
	// No preferred direction is a finding even of a few bearings. Other data are flat only if they show it: by
	// their number, and on an endless line by two hard edges.
	const fewest, plain = 50, 6
	switch {
	case l.period == 0 && n < fewest:
	case p.obs.Kind != space.Values && p.obs.Kind != space.Parts:
		return advantage(l.hi - l.lo)
	default:
		if between := advantage((slices.Max(x) - slices.Min(x)) * (n + 1) / (n - 1)); between > plain {
			return between
		}
	}
	return math.Inf(-1)
}

// scanLine returns the scan of each group.
func (p *Posterior) scanLine(l *line, mixtures []mixture, groups []int) []scan {
	rows, factors := p.lineRows(l.mid)
	fresh := p.freshScores(rows, p.atomCost(rows))
	scans := make([]scan, len(groups))
	for g := range scans {
		scans[g] = scan{make([]float64, rows.n), make([][]drawMode, len(mixtures))}
	}
	sums := vec.NewTable[float64](lineChunks*len(groups), rows.n)
	parallel.For(p.threads, lineChunks, func(chunk int) {
		b, density := p.newBlock(rows, 0, rows.n), make([]float64, rows.n)
		b.fresh = fresh.own
		vec.Axpy(b.offset, 1, factors)
		for s := chunk; s < len(mixtures); s += lineChunks {
			b.loadDensities(&mixtures[s])
			for g, group := range groups {
				vec.Affine(density, 0, mixtures[s].weights(group), b.terms)
				l.levelEnds(density)
				vec.Axpy(sums[g*lineChunks+chunk], 1, density)
				for _, bump := range modes.Line(density, l.width, l.period > 0, p.minModeMass()) {
					at, _ := l.summit(density, bump.Peak)
					scans[g].byDraw[s] = append(scans[g].byDraw[s], drawMode{bump.Peak, at, bump.Mass, density[bump.Peak]})
				}
			}
		}
	})
	for i, sum := range sums {
		vec.Axpy(scans[i/lineChunks].mean, 1/float64(len(mixtures)), sum)
	}
	return scans
}
