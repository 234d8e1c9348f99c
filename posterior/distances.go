package posterior

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/seriate"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
	"github.com/stickbreak/stickbreak/internal/words"
)

const (
	// MaxDistanceGroups is the most groups between which distances are found at once.
	MaxDistanceGroups = 500
	distanceBudget    = 1e9
	minDistanceDraws  = 200
	// overlapCost is the work of one cell's part in one distance.
	overlapCost = 0.3
)

// Distances holds the total variation between groups' distributions: half the integral of the gap between
// their densities. It is the share of one that would have to move to match the other, from 0 to 1.
type Distances struct {
	// Groups are in an order that puts like ones together.
	Groups []int
	// Between[i][j] is the distance from Groups[i] to Groups[j].
	Between [][]Estimate
}

// Distances returns those between every two of some groups, or of all if they are nil.
func (p *Posterior) Distances(groups []int, level float64) (*Distances, error) {
	if groups == nil {
		groups = p.differingGroups()
	}
	if err := cmp.Or(p.checkDiffering(groups...), checkLevel(level)); err != nil {
		return nil, err
	}
	n, pairs := len(groups), len(groups)*(len(groups)-1)/2
	if n < 2 || n > MaxDistanceGroups {
		return nil, input.Errorf("distances are found between 2 to %d groups at once, but there are %s, which make %s",
			MaxDistanceGroups, words.Int(n), words.Count(pairs, "pair"))
	}
	newCells, cells, cost := p.overlapCells()
	cost += cells * (overlapCost*float64(pairs) + float64(n)*p.atoms()/4)
	draws := p.spacedDraws(clamp(int(distanceBudget/cost), minDistanceDraws, maxQuantityDraws))
	values := vec.NewTable[float32](len(draws), pairs)
	parallel.For(p.threads, p.threads, func(worker int) {
		divide, masses := newCells(), vec.Matrix{}
		for s := worker; s < len(draws); s += p.threads {
			atoms, weights := divide(draws[s])
			masses = masses.Reshape(atoms.Rows, n+1)
			greater, next := masses.Col(n), values[s][:0]
			for i, group := range groups {
				vec.Affine(masses.Col(i), 0, weights(group), atoms)
				for j := range i {
					copy(greater, masses.Col(i))
					vec.Max(greater, masses.Col(j))
					next = append(next, float32(max(0, min(vec.Sum(greater)-1, 1))))
				}
			}
		}
	})
	between := vec.NewTable[Estimate](n, n)
	parallel.For(p.threads, n, func(i int) {
		pair := make([]float64, len(draws))
		for j := range i {
			for s := range draws {
				pair[s] = float64(values[s][i*(i-1)/2+j])
			}
			between[i][j] = estimate(pair, level)
			between[j][i] = between[i][j]
		}
	})
	d := new(Distances)
	order := seriate.Order(n, func(i, j int) float64 { return between[i][j].Mean })
	for _, i := range order {
		d.Groups, d.Between = append(d.Groups, groups[i]), append(d.Between, reorder(between[i], order))
	}
	return d, nil
}

// A division gives each atom's probabilities of some cells in draw s, and each group's weights of those atoms.
// It is not safe for concurrent use.
type division func(s int) (atoms vec.Matrix, weights func(group int) []float64)

// overlapCells returns a maker of divisions, with about their number of cells and their work.
func (p *Posterior) overlapCells() (newDivision func() division, cells, cost float64) {
	if len(p.obs.Columns) == 1 {
		t := p.newMargins(noMarks)
		return func() division {
			b := t.newBlend()
			return func(s int) (vec.Matrix, func(int) []float64) {
				b.load(s)
				return b.tables.Slice(t.starts[0], t.length), b.weights
			}
		}, float64(t.length), t.cost
	}
	const fewest, most, leastEach, columnCost = 128, 4096, 24, 25
	sampler := p.newEvenSampler(int(max(fewest, min(2*slices.Max(p.groupSizes), most))), leastEach)
	cells = float64(sampler.points) + leastEach*p.atoms()
	return func() division { return p.pointDivision(sampler) }, cells, cells * (columnCost*float64(p.kernel.Dim()) + p.atoms()*(nodeCost(p.kernel)+3))
}

// pointDivision takes points from all the atoms as its cells. A point's probability under an atom is in
// proportion to that atom's part in the density from which the points came.
func (p *Posterior) pointDivision(sampler *evenSampler) division {
	var points, top, total []float64
	var parts vec.Matrix
	return func(s int) (vec.Matrix, func(int) []float64) {
		m, r := p.whole(s), rng.New(fixedSeed, streamDistances, uint64(s))
		points = points[:0]
		for k := range m.k {
			sampler.each(&m, k, r, func(point []float64) {
				// On the orthant a point's length is arbitrary, and could overflow.
				shift := 0.0
				if p.obs.Geometry == space.Orthant {
					shift = slices.Max(point)
				}
				for _, u := range point {
					points = append(points, max(u-shift, farLog))
				}
			})
		}
		features := encode(p.kernel, points)
		parts, top, total = parts.Reshape(features.Rows, m.k), vec.Resize(top, features.Rows), vec.Resize(total, features.Rows)
		for k := range m.k {
			p.kernel.LogDensity(parts.Col(k), m.atom(k), features, math.Log(float64(sampler.size(&m, k))))
		}
		vec.Softmax(parts, m.k, top)
		vec.Affine(total, minWeight, slices.Repeat([]float64{1}, m.k), parts)
		for k := range m.k {
			part := parts.Col(k)
			vec.Div(part, part, total)
			vec.Scale(part, 1/(vec.Sum(part)+minWeight), part)
		}
		return parts, func(group int) []float64 { return m.weights(group)[:m.k] }
	}
}
