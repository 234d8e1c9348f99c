package posterior

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/cluster"
	"github.com/stickbreak/stickbreak/internal/vec"
)

const (
	// A component is major if it has majorShare of the rows, or is the heaviest of a cluster.
	majorShare = 0.01
	// A number of them is plausible if this share of the draws have no more.
	plausible = 0.15
	// The reference is the most typical of this many draws.
	referenceDraws = 10
	alignBudget    = 1e9
	// maxValues bounds the parameters of all the draws that are summarised.
	maxValues = 1 << 25
)

// A Component is one kernel of the mixture, summarised over the draws.
type Component struct {
	Cluster    int // of [Posterior.Clusters], from 1
	Parameters []Parameter
}

// A Parameter is the posterior of a [Value]. For the location on a circle, Lower exceeds Upper if the interval runs across the wrap.
type Parameter struct {
	Name string
	Estimate
}

// Components returns the major components, by falling weight.
//
// Components have no names that last from draw to draw, and their number varies. So this takes the draws that have few major
// ones, since more are mostly halves of the same. Those of each draw are paired with those of a typical draw, by the rows that they share.
func (p *Posterior) Components(level float64) ([]Component, error) {
	if err := checkLevel(level); err != nil {
		return nil, err
	}
	p = p.joint
	t, l := p.Clusters(), p.items()
	draws, count := t.typicalDraws()
	candidates, b := thin(slices.DeleteFunc(slices.Clone(draws), func(d majors) bool { return len(d.atoms) != count }), referenceDraws), p.newBlock(l.rows, 0, l.rows.n)
	prints := make([]vec.Matrix, len(candidates))
	for i, d := range candidates {
		prints[i] = l.footprints(b, d)
	}
	fits := make([]float64, len(candidates))
	for i, d := range candidates {
		for j := range candidates {
			_, overlap := pair(prints[i], prints[j], len(d.atoms), len(candidates[j].atoms))
			fits[i] += overlap / float64(len(d.atoms))
		}
	}
	best := slices.Index(fits, slices.Max(fits))
	reference := candidates[best]

	// values holds each parameter of each of the reference's components in each draw, or nil if it has no partner there.
	values := vec.NewTable[[]float64](len(reference.atoms), len(draws))
	p.eachDraw(l.rows, len(draws), func(b *block, s int) {
		partners, _ := pair(prints[best], l.footprints(b, draws[s]), len(reference.atoms), len(draws[s].atoms))
		for k, j := range partners {
			if j >= 0 {
				for _, v := range p.parameters(draws[s].mixture, draws[s].atoms[j]) {
					values[k][s] = append(values[k][s], v.Value)
				}
			}
		}
	})
	owners, components := t.match(b, reference.mixture, t.members(t.pointLabels())).clusters, make([]Component, len(reference.atoms))
	for k, atom := range reference.atoms {
		components[k].Cluster = int(owners[atom]) + 1
		seen := slices.DeleteFunc(values[k], func(v []float64) bool { return v == nil })
		x := make([]float64, len(seen))
		for i, own := range p.parameters(reference.mixture, atom) {
			for s, v := range seen {
				x[s] = v[i]
			}
			components[k].Parameters = append(components[k].Parameters, Parameter{own.Name, p.estimateNear(own, x, level)})
		}
	}
	slices.SortStableFunc(components, func(a, b Component) int { return cmp.Compare(b.Parameters[0].Mean, a.Parameters[0].Mean) })
	return components, nil
}

// estimateNear summarises the draws of a parameter. One that wraps is first unwrapped about a typical value.
func (p *Posterior) estimateNear(typical Value, draws []float64, level float64) Estimate {
	if typical.Name != location || p.period() == 0 {
		return estimate(draws, level)
	}
	return estimateRound(draws, typical.Value, p.period(), level)
}

// majors lists the major atoms of a draw.
type majors struct {
	*mixture
	atoms []int
}

// typicalDraws returns the draws with the fewest major components that are plausible, and if those draws are few, the nearest others.
// It returns that number too.
func (t *Partition) typicalDraws() (draws []majors, count int) {
	p := t.p
	draws = make([]majors, len(t.matches))
	for s, m := range t.matches {
		draws[s].mixture = m.mixture
		led := make([]bool, len(t.Clusters))
		for i, k := range m.byWeight() {
			owner, rows := m.clusters[k], float64(m.Sizes[k])
			leads := owner >= 0 && !led[owner] && !t.Clusters[owner].Transient
			if leads {
				led[owner] = true
			}
			if i == 0 || leads || rows >= majorShare*float64(p.total) && !cluster.Tiny(rows, float64(p.total)) {
				draws[s].atoms = append(draws[s].atoms, k)
			}
		}
	}
	counts := distributionOf(len(draws), func(s int) int { return len(draws[s].atoms) })
	fewest := min(max(counts.Quantile(plausible), t.Count.Mode()), counts.Quantile(1))
	gap := func(d majors) int { return max(len(d.atoms)-fewest, fewest-len(d.atoms)) }
	gaps := distributionOf(len(draws), func(s int) int { return gap(draws[s]) })
	widest := gaps.Quantile(min(float64(minDraws)/float64(len(draws)), 0.5))
	draws = slices.DeleteFunc(draws, func(d majors) bool { return gap(d) > widest })
	rows, each := float64(p.items().rows.n), float64(fewest*p.kernel.Params())
	draws = thin(draws, max(referenceDraws, int(min(alignBudget/(rows*float64(fewest*fewest)), maxValues/each))))
	return draws, len(slices.MinFunc(draws, func(a, b majors) int { return gap(a) - gap(b) }).atoms)
}

// byWeight returns the atoms by falling pooled weight.
func (m *mixture) byWeight() []int {
	order, weights := make([]int, m.k), m.weights(Pooled)
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order
}

// footprints returns a unit vector for each major atom, of the root of each cell's expected items in it. The
// product of two is then the Bhattacharyya overlap of their rows. The block holds the items' cells.
func (l *itemSample) footprints(b *block, d majors) vec.Matrix {
	b.chances(d.mixture)
	prints := vec.NewMatrix(b.n, len(d.atoms))
	for j, k := range d.atoms {
		mark := prints.Col(j)
		for i, chance := range b.terms.Col(k) {
			mark[i] = math.Sqrt(chance * float64(l.starts[i+1]-l.starts[i]))
		}
		vec.Scale(mark, 1/math.Sqrt(vec.Dot(mark, mark)+minWeight), mark)
	}
	return prints
}

// pair gives each of m footprints its partner among n others, or -1, the closest pairs first. It returns their total overlap.
func pair(ours, theirs vec.Matrix, m, n int) (partners []int, total float64) {
	overlaps := make([]float64, m*n)
	for k := range m {
		vec.Dots(overlaps[k*n:(k+1)*n], ours.Col(k), theirs)
	}
	partners = slices.Repeat([]int{-1}, m)
	for range min(m, n) {
		best := slices.Index(overlaps, slices.Max(overlaps))
		k, j := best/n, best%n
		partners[k], total = j, total+overlaps[best]
		vec.Fill(overlaps[k*n:(k+1)*n], -1)
		for other := range m {
			overlaps[other*n+j] = -1
		}
	}
	return partners, total
}

// pointLabels returns the cluster, from 0, of each point of the scatter.
func (t *Partition) pointLabels() (labels []int32) {
	c, l := t.p.cells(), t.p.items()
	for _, i := range t.p.scatter().cell {
		labels = append(labels, t.Labels[c.example[l.cells[i]]]-1)
	}
	return labels
}

// A DrawnComponent is one component of one draw.
type DrawnComponent struct {
	Cluster int // of [Posterior.Clusters], from 1, or 0 for none
	Values  []Value
}

// ComponentDraws calls yield with all the occupied components of each draw, by falling weight, until it fails.
// Chains and iterations count from 0.
func (p *Posterior) ComponentDraws(yield func(chain, iteration int, components []DrawnComponent) error) error {
	p = p.joint
	t, rows := p.Clusters(), p.items().rows
	b, members := p.newBlock(rows, 0, rows.n), t.members(t.pointLabels())
	for chain, draws := range p.chains {
		for s := range draws {
			m := p.prepare(chain*len(draws) + s)
			owners := t.match(b, &m, members).clusters
			var components []DrawnComponent
			for _, k := range m.byWeight() {
				components = append(components, DrawnComponent{int(owners[k]) + 1, p.parameters(&m, k)})
			}
			if err := yield(chain, s, components); err != nil {
				return err
			}
		}
	}
	return nil
}
