package sampler

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A chain starts from a short run on its own random subsample, with the groups
// pooled. That run begins with one cluster in the first chain, many in the second,
// and so on. On large data it is repeated on growing subsamples, as clusters are
// found far more cheaply among few rows.
const (
	firstSubsample  = 2000
	lastSubsample   = 200_000
	subsampleGrowth = 8
	// heldSweeps are made before the base measure may learn; see seed.
	heldSweeps  = 40
	startSweeps = 30
)

func (c *Chain) start() {
	spec := c.mixing.Pooled()
	size := c.data.total
	if c.data.spots.Rows > 0 { // a subsample must cost less than the counted rows themselves
		size = float64(c.data.points() + len(c.data.cells))
	}
	var pilot *Chain
	for rows := firstSubsample; pilot == nil || rows <= lastSubsample && float64(2*rows) < size; rows *= subsampleGrowth {
		next := newChain(c.model, c.model.subsample(c.stop, rows, &c.rand), spec)
		next.StopWith(c.stop)
		next.rand.Seed(c.rand.Uint64(), 0)
		next.warmup = math.MaxInt
		next.SetThreads(len(c.team.workers))
		if pilot == nil {
			next.seed(c.index)
		} else {
			next.inherit(pilot)
		}
		for range startSweeps {
			next.Sweep()
		}
		pilot = next
	}
	for i := range c.latent {
		halt.Every(c.stop, i)
		c.latent[i] = -c.rand.Exp()
	}
	c.placeLatents()
	c.inherit(pilot)
}

// inherit takes over another chain's mixture, and labels the rows by it.
func (c *Chain) inherit(from *Chain) {
	c.prior.SetHyper(from.prior.Hyper())
	c.process.Current().Gamma, c.process.Current().Rest, c.work = from.process.Current().Gamma, from.process.Current().Rest, c.work+from.work
	c.tuning.logStep = from.tuning.logStep
	for k, old := range from.clusters {
		cl := c.newCluster()
		copy(cl.atom, old.atom)
		cl.Weight, cl.stick = old.Weight, k
		vec.Fill(cl.Local, old.Weight)
		c.clusters = append(c.clusters, cl)
	}
	c.heavy = len(c.clusters)
	c.allocate()
	c.regroup()
}

// subsample returns up to n rows as exact points in one group, each placed at random in its box.
func (m *Target) subsample(ctx context.Context, n int, r *rng.Rand) *data {
	total := m.Obs.Total()
	n = int(min(int64(n), total))
	d := &data{starts: []int{0, n}, sizes: []float64{float64(n)}, total: float64(n)}
	d.makeRoom(m.Kernel, n)
	b := model.NewBox(m.Obs, m.Kernel.Features())
	i, passed := 0, m.Obs.CountOf(0)
	for at := range n {
		halt.Every(ctx, at)
		// One row from each of n equal stretches.
		lo, hi := total*int64(at)/int64(n), total*int64(at+1)/int64(n)
		for row := lo + int64(r.Float64()*float64(hi-lo)); passed <= row; passed += m.Obs.CountOf(i) {
			i++
		}
		b.Load(m.Obs, i)
		for s := range b.T {
			b.T[s] = -r.Exp()
		}
		m.Obs.Place(b.X, b.Value, b.Step, b.T)
		d.setPoint(at, i, m.Kernel, &b)
	}
	return d
}

// embeddingSpread returns the variance of each column of the embedding. It leaves out
// strays, beside which a start would see no structure in the other rows.
func embeddingSpread(ctx context.Context, m *Target) []float64 {
	first, d := m.Kernel.Embedding()
	features := m.subsample(ctx, firstSubsample, rng.New(0)).features.From(first)
	spread := make([]float64, d)
	for k := range spread {
		spread[k] = max(stat.PopVariance(space.DropStrays(features.Col(k)), nil), 1e-20)
	}
	return spread
}

// seed gives the first run its partition. Every chain first learns the base measure
// from a fine partition, and holds it for a while. Learned from one broad cluster, it
// would expect only broad ones, and many tight clusters could never be found.
func (c *Chain) seed(index int) {
	many := min(int(3*math.Sqrt(c.data.total)), c.data.points()/4, 120)
	if !c.mixing.Mixes() {
		c.partition(1)
		return
	}
	c.partition(many)
	for range 20 {
		c.updateAtoms()
		c.learn()
	}
	c.partition([]int{1, many, 3, many / 2}[index%4])
	c.held = true
	for range heldSweeps {
		c.Sweep()
	}
	c.held = false
}

// partition labels each point by the nearest of up to k points, chosen far apart as
// in k-means++, and gives each cluster an atom.
func (c *Chain) partition(k int) {
	first, _ := c.kernel.Embedding()
	n := c.data.points()
	nearest, distance := make([]float64, n), make([]float64, n)
	vec.Fill(nearest, math.MaxFloat64)
	c.release(c.clusters...)
	c.clusters = c.clusters[:0]
	for centre := c.rand.IntN(n); ; centre = c.rand.Categorical(nearest) {
		halt.Check(c.stop)
		clear(distance)
		for column, spread := range c.model.spread {
			x := c.features.Col(first + column)
			for i, v := range x {
				distance[i] += (v - x[centre]) * (v - x[centre]) / spread
			}
		}
		for i, v := range distance {
			if v < nearest[i] {
				nearest[i], c.labels[i] = v, int32(len(c.clusters))
			}
		}
		c.clusters = append(c.clusters, c.newCluster())
		if len(c.clusters) >= k || slices.Max(nearest) == 0 {
			break
		}
	}
	c.regroup()
	for _, cl := range c.clusters {
		cl.Weight = float64(cl.Size) / c.data.total
		c.seedAtom(cl)
	}
}

// seedAtom draws an atom under which the cluster's rows are possible.
func (c *Chain) seedAtom(cl *cluster) {
	fit := c.team.lead().fitter
	evidence := fit.evidence(cl.rows, nil, cl.atom, &c.rand)
	for try := 0; try < 100 && !(evidence > math.Inf(-1)); try++ {
		c.prior.Draw(cl.atom, &c.rand)
		evidence = fit.evidence(cl.rows, nil, cl.atom, nil)
	}
}
