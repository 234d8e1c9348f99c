package sampler

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A splitter deals rows out between two sides. Each row chooses by a Student t
// fitted, in the kernel's embedding, to the rows dealt before it. Refitting after
// batches that grow by a fixed ratio, and not after every row, lets it use vectors.
type splitter struct {
	// rows are in the order of dealing. The first two anchor the sides.
	rows []int32
	// lots stand in for the rows of counted data; see lots.go.
	lots  []lot
	sides [2]side
	whole *kernel.Moments
	// predictor, if not nil, gives the sides' densities.
	predictor kernel.Conjugate

	wholeCov, mean, cov, row, chances []float64
}

type side struct {
	rows    []int32
	moments *kernel.Moments
	// narrow scales the whole cluster's covariance to give this side's before it has rows.
	narrow float64
	// density was fitted to the first fitted rows.
	density *kernel.Student
	fitted  float64
	// pulls is each group's attraction to the side, in a batch of lots.
	pulls []float64
	logs  [kernel.Block]float64
}

// batchGrowth is the ratio of the rows dealt at one refit and at the one before.
const batchGrowth = 1.4

// A conjugate prior's predictive is mostly the best density to deal by. But where the
// prior expects far wider clusters than the rows form, as beside a gross outlier, it
// cannot tell them apart. So a cluster of doubtRows or more is sometimes dealt without it.
const (
	doubtRows   = 30
	doubtChance = 0.2
)

func (s *splitter) shuffle(from int, r *rng.Rand) {
	rows := s.rows[from:]
	for i := len(rows) - 1; i > 0; i-- {
		j := r.IntN(i + 1)
		rows[i], rows[j] = rows[j], rows[i]
	}
}

// empty clears the sides and the whole cluster's moments.
func (s *splitter) empty(c *Chain) {
	_, d := c.kernel.Embedding()
	if s.whole == nil {
		s.whole, s.wholeCov, s.cov = kernel.NewMoments(d), make([]float64, d*d), make([]float64, d*d)
		s.mean, s.row = make([]float64, d), make([]float64, d)
		for i := range s.sides {
			s.sides[i] = side{moments: kernel.NewMoments(d), density: kernel.NewStudent(d)}
		}
	}
	for i := range s.sides {
		side := &s.sides[i]
		side.rows, side.fitted = side.rows[:0], 0
		side.moments.Reset()
	}
	s.predictor = nil
	s.whole.Reset()
}

// begin empties the sides and, unless the prior will fit them, measures the whole cluster.
func (s *splitter) begin(c *Chain) {
	first, d := c.kernel.Embedding()
	s.empty(c)
	s.predictor, _ = c.prior.(kernel.Conjugate)
	if s.predictor != nil && (len(s.rows) < doubtRows || c.rand.Float64() > doubtChance) {
		return
	}
	s.predictor = nil
	// The rows are shuffled, so the first few hundred measure the whole well enough.
	s.whole.AddRows(gather(c.team.lead().block, c.features.From(first), d, s.rows[:min(len(s.rows), kernel.Block)]))
	s.followWhole(c)
}

// followWhole shapes the sides after the whole cluster's moments, until they have rows of their own.
func (s *splitter) followWhole(c *Chain) {
	d := len(s.mean)
	s.whole.Scatter(s.mean, s.wholeCov)
	for i := range d {
		s.wholeCov[i*d+i] *= 1 + float64(d)/s.whole.N
		s.wholeCov[i*d+i] += 1e-9 * c.model.spread[i]
	}
	for i := range s.sides {
		// A side that starts narrow can peel a tight cluster off a broad one.
		reach := 2.0
		if c.rand.Float64() < 0.7 {
			reach = 0.4
		}
		s.sides[i].narrow = math.Exp(-reach*c.rand.Exp()) / s.whole.N
	}
}

// refit fits a side's t density to its rows so far.
func (s *splitter) refit(side *side) {
	if side.fitted == side.moments.N {
		return
	}
	side.fitted = side.moments.N
	if s.predictor != nil {
		s.predictor.Predictive(side.density, side.moments)
		return
	}
	d, n := len(s.mean), side.moments.N
	side.moments.Scatter(s.mean, s.cov)
	pseudoRows := float64(d + 1)
	vec.Axpy(s.cov, pseudoRows*max(side.narrow, 1e-7), s.wholeCov)
	tri.Cholesky(s.cov, d) // a failure spoils only the proposal, whose odds are kept in range
	side.density.Set(s.mean, s.cov, n*(n+pseudoRows-1)/((n+1)*(n+3)), n+3)
}

// odds returns the ratio of the second side's density to the first's at each row.
func (s *splitter) odds(block vec.Matrix) []float64 {
	odds, second := s.sides[0].logs[:block.Rows], s.sides[1].logs[:block.Rows]
	s.sides[0].density.LogDensity(odds, block)
	s.sides[1].density.LogDensity(second, block)
	for i, v := range second {
		x := v - odds[i]
		if !(x > -30) { // also catches not-a-number
			x = -30
		}
		odds[i] = min(x, 30)
	}
	vec.Exp(odds, odds)
	return odds
}

// lean returns how many rows' worth a group takes from all the groups in choosing a
// side, so that in an HDP it can join one on which it has no row yet.
func (c *Chain) lean(weight float64) float64 {
	if c.data.groups() == 1 {
		return 0
	}
	return max(c.process.Current().Alpha*weight, 0.5)
}

// deal fills the sides and the counts of a and b, and returns the log probability of
// the deal. If second is a label, it replays the deal that gives b that cluster's rows.
func (s *splitter) deal(c *Chain, a, b *cluster, weight float64, second int32) float64 {
	s.begin(c)
	first, d := c.kernel.Embedding()
	clusters, lean := [2]*cluster{a, b}, c.lean(weight)
	logChance, chance, refitAt := 0.0, 1.0, 2
	for lo := 0; lo < len(s.rows); {
		halt.Check(c.stop)
		if lo == refitAt {
			s.refit(&s.sides[0])
			s.refit(&s.sides[1])
			refitAt = max(lo+1, int(float64(lo)*batchGrowth))
		}
		rows := s.rows[lo:min(refitAt, lo+kernel.Block, len(s.rows))]
		block := gather(c.team.lead().block, c.features.From(first), d, rows)
		var odds []float64
		if lo > 0 {
			odds = s.odds(block)
		}
		leanA, leanB := lean*float64(a.Size)/float64(lo), lean*float64(b.Size)/float64(lo)
		for i, point := range rows {
			to, j := i, 0
			if lean > 0 {
				j = c.data.groupOf(int(point))
			}
			if lo > 0 {
				pull := [2]float64{float64(a.Counts[j]) + leanA, (float64(b.Counts[j]) + leanB) * odds[i]}
				to = 0
				if second >= 0 && c.labels[point] == second || second < 0 && c.rand.Float64()*(pull[0]+pull[1]) < pull[1] {
					to = 1
				}
				if chance *= pull[to] / (pull[0] + pull[1]); chance < 1e-200 {
					logChance, chance = logChance+math.Log(chance), 1
				}
			}
			side := &s.sides[to]
			block.Row(s.row, i)
			side.moments.Add(s.row, 1)
			side.rows = append(side.rows, point)
			clusters[to].Size++
			clusters[to].Counts[j]++
		}
		lo += len(rows)
	}
	c.work += float64(len(s.rows)*(20+d*d) + 400*d*d + 4000)
	return logChance + math.Log(chance)
}
