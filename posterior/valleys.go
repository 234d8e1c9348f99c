package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/modes"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// In one dimension a likely peak has a cluster of its own. Broad components can lie under several peaks, so
// that no set of whole components will do. Such a cluster is cut at the valleys of each draw.

const (
	likelyPeak = 0.5 // support
	// valleyPoints is the number of places at which a valley between two peaks is sought.
	valleyPoints = 48
)

// A cut divides a cluster among its peaks.
type cut struct {
	peaks  []float64 // their places on the line, in order
	pieces []int32   // the cluster of each
}

// cutAtValleys cuts each cluster that has several likely peaks. It takes the cluster
// of each point of the scatter, and raises the number of parts that the draws make of each cluster.
func (t *Partition) cutAtValleys(labels []int32, parts [][]int) {
	p := t.p
	if p.obs.JointDimension() > 1 {
		return
	}
	var peaks []Mode
	var points [][]float64
	for _, peak := range p.modes().Peaks {
		if peak.Support > likelyPeak {
			peaks, points = append(peaks, peak), append(points, peak.inside)
		}
	}
	if len(peaks) < 2 {
		return
	}
	whole := len(t.Clusters)
	cuts, row := make([]cut, whole), make([]float64, whole)
	shares := t.shares(p.newBlock(pointSet(points, nil), 0, len(points)), nil, t.matches)
	var holders []int
	for i, peak := range peaks {
		shares.Row(row, i)
		owner := slices.Index(row, slices.Max(row))
		c, piece := &cuts[owner], owner
		if c.peaks != nil {
			piece, t.Clusters = len(t.Clusters), append(t.Clusters, Cluster{Support: t.Clusters[owner].Support})
		}
		holders = append(holders, piece)
		c.peaks, c.pieces = append(c.peaks, p.along(peak.inside)), append(c.pieces, int32(piece))
	}
	if len(t.Clusters) == whole {
		return
	}
	for i, k := range holders {
		if k >= whole || len(cuts[k].peaks) > 1 {
			t.Clusters[k].Support = min(t.Clusters[k].Support, peaks[i].Support)
		}
	}
	t.cuts = make([]*cut, len(t.Clusters))
	for s := range t.matches {
		t.matches[s].valleys = make([][]float64, len(t.Clusters))
	}
	for k := range cuts {
		if len(cuts[k].peaks) > 1 {
			t.cuts[k] = &cuts[k]
			t.findValleys(k)
			for s := range parts {
				present := 0
				for _, piece := range cuts[k].pieces {
					if modes.Among(s, t.Clusters[piece].Support) {
						present++
					}
				}
				parts[s][k] = max(parts[s][k], present)
			}
		}
	}
	t.divideAtoms(labels)
}

// findValleys gives each match the lowest places between the peaks of a cluster.
func (t *Partition) findValleys(k int) {
	ends, period := t.cuts[k].peaks, t.p.period()
	if period > 0 {
		ends = append(slices.Clone(ends), ends[0]+period)
	}
	var places []float64
	for i := range len(ends) - 1 {
		places = append(places, span{ends[i], ends[i+1]}.midpoints(valleyPoints)...)
	}
	rows, factors := t.p.lineRows(places)
	t.p.eachDraw(rows, len(t.matches), func(b *block, s int) {
		m, heights := &t.matches[s], make([]float64, b.n)
		b.scoreFresh(nil)
		b.load(m.mixture)
		b.logDensity(heights, m.mixture)
		vec.Axpy(heights, 1, factors)
		for from := 0; from < b.n; from += valleyPoints {
			stretch := heights[from : from+valleyPoints]
			m.valleys[k] = append(m.valleys[k], places[from+slices.Index(stretch, slices.Min(stretch))])
		}
	})
}

// piece returns the cluster, in one draw, of a row at a place on the line whose atom belongs to cluster k.
func (t *Partition) piece(m *match, k int32, place float64) int32 {
	if t.cuts == nil || t.cuts[k] == nil {
		return k
	}
	c := t.cuts[k]
	if place < c.peaks[0] {
		place += t.p.period()
	}
	passed, _ := slices.BinarySearch(m.valleys[k], place)
	return c.pieces[passed%len(c.pieces)]
}

// divideAtoms shares the weight of each atom among the pieces, as its rows are shared.
func (t *Partition) divideAtoms(labels []int32) {
	cells := t.p.scatter().cell
	t.p.eachDraw(t.p.items().rows, len(t.matches), func(b *block, s int) {
		m := &t.matches[s]
		b.chances(m.mixture)
		for k, owner := range m.clusters {
			shared := slices.Contains(m.shared, k)
			if owner < 0 || !shared && t.cuts[owner] == nil {
				continue
			}
			rows := make([]float64, len(t.Clusters))
			for i, cell := range cells {
				if shared {
					owner = labels[i]
				}
				rows[t.piece(m, owner, b.along[cell])] += b.terms.Col(k)[cell]
			}
			vec.Scale(rows, 1/vec.Sum(rows), rows)
			m.parts[k] = rows
		}
	})
}
