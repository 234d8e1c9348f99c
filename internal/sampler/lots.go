package sampler

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// These are the split and merge of splitmerge.go for data with counted rows at spots.
// They make the same choices with the same odds, but never list the rows. Each batch of
// the deal takes every row that is left with the same chance, whatever its label, so
// both its size and its division between the sides are binomial counts.

// A lot is rows of one cluster that are alike: a seat's, or a single point.
type lot struct {
	// One of point and cell is noLot.
	point, cell int32
	// side is 1 for the rows of a merge's second cluster, and otherwise 0.
	side int
	// left counts the rows that are yet to be dealt, and dealt those on each side.
	left  int64
	dealt [2]int64
}

const noLot = -1

// addLots appends the rows of cluster k to the lots, and returns those that it added.
func (c *Chain) addLots(k, side int) []lot {
	s := &c.splitter
	first := len(s.lots)
	for _, i := range c.clusters[k].rows {
		s.lots = append(s.lots, lot{point: i, cell: noLot, side: side, left: 1})
	}
	for _, seat := range c.seats {
		if int(seat.cluster) == k {
			s.lots = append(s.lots, lot{point: noLot, cell: seat.cell, side: side, left: seat.count})
		}
	}
	return s.lots[first:]
}

// pickAnchor takes one of the given number of rows that are left in lots, and gives it to a side.
func (c *Chain) pickAnchor(lots []lot, rows int64, side int) *lot {
	i, row := 0, min(int64(c.rand.Float64()*float64(rows)), rows-1)
	for ; row >= lots[i].left; i++ {
		row -= lots[i].left
	}
	lots[i].left--
	lots[i].dealt[side]++
	return &lots[i]
}

// locate returns a lot's features, which last until the next call, and its group.
func (c *Chain) locate(l *lot) (features []float64, group int) {
	if l.cell == noLot {
		return c.featuresOf(l.point), c.data.groupOf(int(l.point))
	}
	features, where := c.team.lead().box.Features, c.data.cells[l.cell]
	c.data.spots.Row(features, int(where.site))
	return features, int(where.group)
}

func (c *Chain) splitLots(k int) {
	whole, s, fit := c.clusters[k], &c.splitter, c.team.lead().fitter
	if whole.Size < 2 {
		return
	}
	s.lots = s.lots[:0]
	lots := c.addLots(k, 0)
	anchor := c.pickAnchor(lots, whole.Size, 0)
	c.pickAnchor(lots, whole.Size-1, 1)
	a, b := c.newCluster(), c.newCluster()
	logDeal := s.dealLots(c, a, b, whole.Weight, false)
	c.process.ProposeWeights(&a.Share, &b.Share, whole.Weight, &c.rand)
	ratio := fit.evidence(s.sides[0].rows, a.pooled, a.atom, &c.rand) + fit.evidence(s.sides[1].rows, b.pooled, b.atom, &c.rand) -
		fit.evidence(whole.rows, whole.pooled, whole.atom, nil) - logDeal
	features, _ := c.locate(anchor)
	if !c.acceptSplit(k, a, b, features, ratio) {
		return
	}
	c.seats = slices.DeleteFunc(c.seats, func(e seat) bool { return int(e.cluster) == k })
	for _, l := range lots {
		for side, cluster := range [2]int{k, len(c.clusters) - 1} {
			if l.cell != noLot && l.dealt[side] > 0 {
				c.seats = append(c.seats, seat{l.cell, int32(cluster), l.dealt[side]})
			}
		}
	}
	c.regroup()
}

func (c *Chain) mergeLots(k int) {
	a, s, fit := c.clusters[k], &c.splitter, c.team.lead().fitter
	s.lots = s.lots[:0]
	features, _ := c.locate(c.pickAnchor(c.addLots(k, 0), a.Size, 0))
	chances := c.partnerChances(k, features)
	l := c.rand.Categorical(chances)
	b, whole := c.clusters[l], c.newCluster()
	s.rows = append(append(s.rows[:0], a.rows...), b.rows...)
	whole.Weight = a.Weight + b.Weight
	for spot := range whole.pooled {
		whole.pooled[spot] = a.pooled[spot] + b.pooled[spot]
	}
	margin := c.rand.Exp() + fit.evidence(s.rows, whole.pooled, whole.atom, &c.rand) -
		fit.evidence(a.rows, a.pooled, a.atom, nil) - fit.evidence(b.rows, b.pooled, b.atom, nil) -
		c.logSplitOdds(&a.Share, &b.Share, len(c.clusters), chances[l])
	if margin > 0 {
		c.pickAnchor(c.addLots(l, 1), b.Size, 1)
		tallyA, tallyB := c.newCluster(), c.newCluster()
		margin += s.dealLots(c, tallyA, tallyB, whole.Weight, true)
		c.release(tallyA, tallyB)
	}
	c.concludeMerge(k, l, whole, margin > 0)
}

// dealLots is deal for lots whose anchors have been picked. It also fills the pooled
// counts of a and b. A replay gives each lot to its own side.
func (s *splitter) dealLots(c *Chain, a, b *cluster, weight float64, replay bool) (logChance float64) {
	clusters, left := [2]*cluster{a, b}, s.beginLots(c, a, b)
	lean := c.lean(weight)
	for left > 0 {
		s.refit(&s.sides[0])
		s.refit(&s.sides[1])
		dealt := float64(a.Size + b.Size)
		// The rows of a batch all choose by the counts at its start.
		for side, cl := range clusters {
			pulls := resize(s.sides[side].pulls, len(cl.Counts))
			for j, n := range cl.Counts {
				pulls[j] = float64(n) + lean*float64(cl.Size)/dealt
			}
			s.sides[side].pulls = pulls
		}
		share := min((batchGrowth-1)*dealt/float64(left), 1)
		for i := range s.lots {
			halt.Every(c.stop, i)
			l := &s.lots[i]
			n := c.rand.Binomial(l.left, share)
			if n == 0 {
				continue
			}
			features, group := c.locate(l)
			odds := s.oddsAt(c, features) * s.sides[1].pulls[group] / s.sides[0].pulls[group]
			second := n * int64(l.side)
			if !replay {
				second = c.rand.Binomial(n, odds/(1+odds))
			}
			logChance += float64(second)*math.Log(odds) - float64(n)*math.Log1p(odds)
			l.left, left = l.left-n, left-n
			for side, rows := range [2]int64{n - second, second} {
				l.dealt[side] += rows
				s.give(c, l, rows, side, clusters[side])
			}
		}
		c.work += lotCost(c.kernel)*float64(len(s.lots)) + refitCost(c.kernel) + 4*float64(c.data.groups())
	}
	return logChance
}

// beginLots measures the lots, gives the anchors to a and b, and counts the other rows.
// It never deals by the prior. Where rows tie, that expects no cluster to be narrow
// until it holds many of them, so it could not tell the sides apart.
func (s *splitter) beginLots(c *Chain, a, b *cluster) (left int64) {
	first, _ := c.kernel.Embedding()
	s.empty(c)
	clear(a.pooled)
	clear(b.pooled)
	for _, l := range s.lots {
		left += l.left
	}
	// followWhole expects the moments of at most a block of rows.
	share := min(kernel.Block/float64(left+2), 1)
	for i := range s.lots {
		halt.Every(c.stop, i)
		l := &s.lots[i]
		features, _ := c.locate(l)
		s.whole.Add(features[first:], share*float64(l.left+l.dealt[0]+l.dealt[1]))
		s.give(c, l, l.dealt[0], 0, a)
		s.give(c, l, l.dealt[1], 1, b)
	}
	s.followWhole(c)
	return left
}

// give adds so many of a lot's rows to a side and its cluster.
func (s *splitter) give(c *Chain, l *lot, rows int64, side int, cl *cluster) {
	if rows == 0 {
		return
	}
	first, _ := c.kernel.Embedding()
	features, group := c.locate(l)
	s.sides[side].moments.Add(features[first:], float64(rows))
	cl.Size += rows
	cl.Counts[group] += rows
	if l.cell == noLot {
		s.sides[side].rows = append(s.sides[side].rows, l.point)
	} else {
		cl.pooled[c.data.cells[l.cell].site] += float64(rows)
	}
}

// oddsAt is odds for one row of features.
func (s *splitter) oddsAt(c *Chain, features []float64) float64 {
	first, _ := c.kernel.Embedding()
	return s.odds(vec.Matrix{Data: features[first:], Rows: 1, Stride: 1})[0]
}

// lotCost estimates the nanoseconds that a lot takes in one batch, and refitCost those
// of fitting both sides for that batch.
func lotCost(k kernel.Kernel) float64 {
	_, d := k.Embedding()
	return float64(80 + d*d)
}

func refitCost(k kernel.Kernel) float64 {
	_, d := k.Embedding()
	return float64(300 + 20*d*d)
}
