package posterior

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// maxSimulated bounds the numbers in one request, which is held in memory.
	maxSimulated = 200_000_000
	// simulateChunk is how many rows share a stream of random numbers.
	simulateChunk = 8192
	// simulateDraws is the most draws that a sample is taken from.
	simulateDraws = 8000
	// marginalSample is how many rows make the marginal densities.
	marginalSample = 100_000
	maxBins        = 10_000
)

// A Sample holds simulated rows.
type Sample struct {
	Values [][]float64 // [column][row], in input units, and then any covariates
	Group  []int32     // indices into Groups; nil without groups
	Label  []int32     // each row's component, from 1, if it was drawn from a known mixture
}

// Simulate draws n rows from the posterior predictive, with groups in the data's proportions.
// They have covariates too, unless the posterior came from [Posterior.Given].
func (p *Posterior) Simulate(n int, seed uint64) (Sample, error) {
	if p.at == nil {
		p = p.joint
	}
	if err := p.checkSimulated(1, n); err != nil {
		return Sample{}, err
	}
	return p.sample(p.mixtures(simulateDraws), n, p.groupsInProportion(n), seed, streamSimulate, 0), nil
}

// SimulateGroup draws n rows from one group's predictive, and returns them by [column][row].
func (p *Posterior) SimulateGroup(group, n int, seed uint64) ([][]float64, error) {
	if err := cmp.Or(p.checkGroups(group), p.checkSimulated(1, n)); err != nil {
		return nil, err
	}
	return p.sample(p.mixtures(simulateDraws), n, slices.Repeat([]int32{int32(group)}, n), seed, streamSimulate, 0).Values, nil
}

// Replicates draws data sets of n rows, each from one draw, for a predictive check.
func (p *Posterior) Replicates(sets, n int, seed uint64) ([]Sample, error) {
	if err := p.checkSimulated(sets, n); err != nil {
		return nil, err
	}
	samples, groups := make([]Sample, sets), p.groupsInProportion(n)
	for i := range samples {
		m := p.prepare(spaced(i, sets, p.draws()))
		samples[i] = p.sample([]mixture{m}, n, groups, seed, streamReplicates, uint64(i))
	}
	return samples, nil
}

func (p *Posterior) checkSimulated(sets, n int) error {
	if sets < 1 {
		return input.Errorf("the number of data sets to simulate is at least 1, but %d was given", sets)
	}
	if most := maxSimulated / len(p.obs.Columns) / sets; n < 1 || n > most {
		return input.Errorf("the number of rows to simulate lies from 1 to %d, but %d was given", most, n)
	}
	return nil
}

// groupsInProportion shares n rows among the groups, and is nil for an ungrouped fit.
func (p *Posterior) groupsInProportion(n int) []int32 {
	if p.obs.Group == nil {
		return nil
	}
	groups := make([]int32, n)
	for i, j := range systematic(p.groupSizes, n) {
		groups[i] = int32(j)
	}
	return groups
}

// systematic returns n indices in order, each about as often as its size deserves.
// When n is the sum of the sizes, it is exactly as often.
func systematic(sizes []int64, n int) []int {
	ends := slices.Clone(sizes)
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	picks := make([]int, n)
	for i := range picks {
		at := int64((float64(i) + 0.5) / float64(n) * float64(ends[len(ends)-1]))
		picks[i] = sort.Search(len(ends)-1, func(j int) bool { return ends[j] > at })
	}
	return picks
}

// sample draws each row from a random mixture, in its group, or pooled if groups is nil.
func (p *Posterior) sample(mixtures []mixture, n int, groups []int32, seed, stream, set uint64) Sample {
	s := Sample{Values: vec.NewTable[float64](len(p.obs.Columns)+len(p.obs.Covariates()), n), Group: groups}
	parallel.For(p.threads, (n+simulateChunk-1)/simulateChunk, func(chunk int) {
		sim := p.newSimulator(rng.New(seed, stream, set, uint64(chunk)))
		point := make([]float64, len(s.Values))
		for i := chunk * simulateChunk; i < min(n, (chunk+1)*simulateChunk); i++ {
			group := Pooled
			if groups != nil {
				group = int(groups[i])
			}
			sim.fromMixtures(point, mixtures, group)
			for c, x := range point {
				s.Values[c][i] = x
			}
		}
	})
	return s
}

// samplePoints draws n points from one group's predictive.
func (p *Posterior) samplePoints(mixtures []mixture, group, n int, r *rng.Rand) [][]float64 {
	sim, points := p.newSimulator(r), vec.NewTable[float64](n, len(p.obs.Columns))
	for _, point := range points {
		sim.fromMixtures(point, mixtures, group)
	}
	return points
}

// A simulator draws points in input units. It is not safe for concurrent use.
type simulator struct {
	*Posterior
	r     *rng.Rand
	prior kernel.Prior
	atom  kernel.Atom
	point []float64
}

func (p *Posterior) newSimulator(r *rng.Rand) *simulator {
	return &simulator{p, r, p.model.Prior.Clone(), make(kernel.Atom, p.kernel.Size()), make([]float64, p.kernel.Dim())}
}

func (s *simulator) fromMixtures(dst []float64, mixtures []mixture, group int) {
	m := &mixtures[s.r.IntN(len(mixtures))]
	if k := s.r.Categorical(m.weights(group)); k < m.k {
		s.fromAtom(dst, m.atom(k))
		return
	}
	s.prior.SetHyper(m.Hyper)
	s.prior.Draw(s.atom, s.r)
	s.fromAtom(dst, s.atom)
}

func (s *simulator) fromAtom(dst []float64, a kernel.Atom) {
	s.kernel.Draw(s.point, a, s.r)
	if s.obs.FromKernel(dst, s.point); s.obs.Given != nil {
		s.obs.Given.FromKernel(dst[len(s.obs.Columns):], s.point[s.obs.Dim():])
	}
}

// A Curve is a density of one column.
type Curve struct{ X, Density []float64 }

// Marginals returns each column's predictive density at the midpoints of n equal
// bins, estimated by simulation. Parts are proportions, and directions have length 1.
func (p *Posterior) Marginals(group, n int) ([]Curve, error) {
	if n < 1 || n > maxBins {
		return nil, input.Errorf("a marginal density has from 1 to %d bins, but %d was given", maxBins, n)
	}
	sample, err := p.SimulateGroup(group, marginalSample, fixedSeed)
	if err != nil {
		return nil, err
	}
	curves := make([]Curve, len(sample))
	parallel.For(p.threads, len(curves), func(c int) {
		x, across := sample[c], span{0, p.period()}
		if across.hi == 0 {
			across.lo, across.hi = interval(x, 0.998)
		}
		if lo, hi, strays := p.obs.Range(c); strays > 0 {
			across = span{lo, hi}
		}
		width := (across.hi - across.lo) / float64(n)
		curves[c] = Curve{X: across.midpoints(n), Density: make([]float64, n)}
		for _, v := range x {
			if bin := math.Floor((v - across.lo) / width); bin >= 0 && bin < float64(n) {
				curves[c].Density[int(bin)] += 1 / (width * marginalSample)
			}
		}
	})
	return curves, nil
}
