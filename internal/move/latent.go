package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Latent moves the true value behind each point that is rounded or has gaps, as data augmentation (Tanner and
// Wong 1987). Given its atom, the value follows the kernel's density within its box. A place
// in the box is t, the log of the fraction of each side.
//
//  1. For each component, see how much its density varies within a box or two. Where it is
//     nearly flat, the rest of the chain hardly waits for the values, so few need to move.
//  2. For that share of its points, propose a place evenly on the sides that do not touch the boundary.
//  3. For those, for every point on the boundary and for a share of those that miss cells, move the sides that may be steep. Under a Boxed
//     kernel, draw each wide one from its truncated normal, and missing cells all at once. Otherwise walk on log(−t) where a side touches
//     the boundary, as it may hold almost all its mass at fractions that only logs can express.
type Latent struct {
	*state.State
	// normals is nil unless the kernel is Boxed.
	normals *normals
	scratch []kernel.Normal // by worker
	chances []float64       // by component
	// missingChance is that with which a point moves if it only misses cells.
	missingChance float64
	stats         tally
}

const (
	// A point moves with the chance leastChance, plus the mean change in log density across a box times chancePerNat.
	leastChance, chancePerNat = 0.02, 1.5
	sampledBoxes              = 2
	// The rest of the chain waits for missing cells about as much as the emptiest column misses them.
	leastMissingChance, chancePerShare = 0.05, 1.5
	// boundaryStep is the standard deviation of the walk. There −t is about exponential, whatever the atom.
	boundaryStep = 1.8
)

// NewLatent needs rounded points.
func NewLatent(s *state.State) Move {
	if len(s.Rounded) == 0 {
		return nil
	}
	return &Latent{State: s, normals: newNormals(s), missingChance: leastMissingChance + chancePerShare*s.Obs.MostMissing()}
}

// Step implements Move.
func (m *Latent) Step() Stats {
	m.chances = vec.Resize(m.chances, len(m.Components))
	for k, c := range m.Components {
		m.chances[k] = leastChance + chancePerNat*m.steepness(c)
	}
	if m.normals != nil {
		m.normals.open()
		m.scratch = append(m.scratch, make([]kernel.Normal, max(len(m.Workers())-len(m.scratch), 0))...)
	}
	m.stats = vec.Resize(m.stats, state.Chunks(len(m.Rounded)))
	m.RunRandom(m, len(m.stats))
	return m.stats.sum()
}

// steepness returns the mean change in log density between two random places in a box. It must
// not look at the latent values themselves, or it would choose which of them move by where they are.
func (m *Latent) steepness(c *state.Component) (nats float64) {
	w := m.Lead()
	for n := 0; n < sampledBoxes && len(c.Points) > 0; n++ {
		point := int(c.Points[m.Rand.IntN(len(c.Points))])
		if w.Box.Load(m.Obs, int(m.Source[point])); !slices.ContainsFunc(w.Box.Step, isRounded) {
			continue
		}
		var logs [2]float64
		for i := range logs {
			for side, step := range w.Box.Step {
				if w.Box.T[side] = -math.Ln2; step != 0 && !w.Box.Touches(m.Obs, side) {
					w.Box.T[side] = -m.Rand.Exp()
					logs[i] -= w.Box.T[side]
				}
			}
			logs[i] += logDensityOfPlace(m.State, w, point, w.Box.T)
		}
		nats += math.Abs(logs[0]-logs[1]) / sampledBoxes
	}
	return nats
}

func isRounded(step float64) bool { return step != 0 && !space.IsOpen(step) }

// Do moves one chunk of the points.
func (m *Latent) Do(w *state.Worker, chunk int) {
	var stats Stats
	lo, hi := state.ChunkRange(chunk, len(m.Rounded))
	w.Spend(state.Row, hi-lo)
	for i := lo; i < hi; i++ {
		if inside := !(w.Rand.Float64() > m.chances[m.Labels[m.Rounded[i]]]); m.due(w, i, inside) {
			stats.Add(m.movePoint(w, i, inside))
		}
	}
	m.stats[chunk] = stats
}

// due reports whether the i-th of the Rounded points is to move.
func (m *Latent) due(w *state.Worker, i int, inside bool) bool {
	if m.Endless[i] {
		return w.Rand.Float64() < m.missingChance || inside
	}
	return inside || m.OnBoundary[i]
}

func (m *Latent) movePoint(w *state.Worker, i int, inside bool) (stats Stats) {
	b, point, t := &w.Box, int(m.Rounded[i]), m.LatentOf(i)
	m.LoadRounded(b, i)
	if m.normals != nil && b.Open(&m.Obs.Space, t) {
		w.Spend(state.Variate, 2*len(b.Sides.Wide))
		m.normals.of[m.Labels[point]].Redraw(&b.Sides, &m.scratch[w.Index], &w.Rand)
		if w.Settle(i); !inside || !slices.ContainsFunc(b.Step, isRounded) {
			return stats
		}
	}
	current := logDensityOfPlace(m.State, w, point, t)
	try := func(logProposalOdds float64) {
		stats.Proposed++
		if proposed := logDensityOfPlace(m.State, w, point, b.T); w.Rand.Accept(proposed - current + logProposalOdds) {
			stats.Accepted, current = stats.Accepted+1, proposed
			copy(t, b.T)
			m.SetFeatures(point, b.Features)
		}
	}
	if inside {
		try(m.proposeInterior(w, t))
	}
	for side := range t {
		if m.normals == nil && b.Touches(m.Obs, side) {
			try(proposeAtBoundary(w, t, side))
		}
	}
	return stats
}

// proposeInterior puts a proposal in the worker's box, and returns the log odds of the reverse one against it.
func (m *Latent) proposeInterior(w *state.Worker, t []float64) (logOdds float64) {
	b := &w.Box
	copy(b.T, t)
	for side, step := range b.Step {
		if step != 0 && !b.Touches(m.Obs, side) {
			b.T[side] = -w.Rand.Exp()
			logOdds += t[side] - b.T[side]
		}
	}
	return logOdds
}

// proposeAtBoundary does the same for one side that touches the boundary.
func proposeAtBoundary(w *state.Worker, t []float64, side int) (logOdds float64) {
	logOdds = boundaryStep * w.Rand.Normal()
	copy(w.Box.T, t)
	w.Box.T[side] *= special.Exp(logOdds)
	return logOdds
}

// logDensityOfPlace returns that of t in the worker's box, under a point's component.
func logDensityOfPlace(m *state.State, w *state.Worker, point int, t []float64) float64 {
	w.Spend(state.Variate, 1+len(t))
	logWeight := m.Place(&w.Box, t)
	return logWeight + w.LogDensityAt(m.Components[m.Labels[point]].Atom, w.Box.Features)
}

// normals holds each component's density under a Boxed kernel.
type normals struct {
	*state.State
	of []kernel.Normal
}

// newNormals returns nil for other kernels.
func newNormals(s *state.State) *normals {
	if s.Boxed() == nil {
		return nil
	}
	return &normals{State: s}
}

// open brings them up to date.
func (n *normals) open() {
	n.Spend(state.Atom, len(n.Components)/2)
	for k, c := range n.Components {
		if k == len(n.of) {
			n.of = append(n.of, kernel.Normal{})
		}
		n.Boxed().Open(&n.of[k], c.Atom)
	}
}
