package posterior

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An atom is the parameters of one component. The leftover is the weight outside the
// occupied components, whose density is the prior predictive.

// Budgets count work, never time, so that answers are repeatable. A unit is
// roughly one nanosecond of one core.
const (
	// minDraws are used whatever they cost.
	minDraws = 100
	maxDraws = 100_000
	// maxNumbers bounds the storage of the prepared draws of one answer.
	maxNumbers = 4 << 20
	// minWeight stands for a weight that underflowed, so that no row is impossible.
	minWeight = 1e-200
)

// A mixture is a draw made ready to evaluate.
type mixture struct {
	*draw.Draw
	index   int // among the draws of all chains
	k, size int // the number of atoms, and the length of each
	atoms   []float64
	// table has rows of k+1 weights, of which the last is the leftover. The rows are
	// those of NewGroup and then, for an HDP, of Pooled and of each group.
	table []float64
	// A joint draw also has the regression of each atom, and its mixture of the covariates alone.
	regressions []kernel.Regression
	covariates  *mixture
}

func (m *mixture) atom(k int) kernel.Atom { return m.atoms[k*m.size : (k+1)*m.size] }

// weights returns the weight of each atom in a group, and then the leftover.
func (m *mixture) weights(group int) []float64 {
	if len(m.table) == m.k+1 {
		return m.table
	}
	return m.table[(group-NewGroup)*(m.k+1):][:m.k+1]
}

// weightRows returns the number of rows in a mixture's table.
func (p *Posterior) weightRows() int {
	if p.hierarchical() {
		return len(p.groupSizes) - NewGroup
	}
	return 1
}

// prepare makes draw s ready to evaluate.
func (p *Posterior) prepare(s int) mixture {
	if p.at == nil {
		return p.mixtureOf(p.draw(s), s)
	}
	if p.prepared[s].Load() == nil {
		p.prepared[s].Store(new(p.conditional(s)))
	}
	return *p.prepared[s].Load()
}

// hasLeftover reports whether prepared draws leave weight to components that they do not list.
func (p *Posterior) hasLeftover() bool { return p.model.Mixing.Mixes() && p.at == nil }

func (p *Posterior) mixtureOf(d *draw.Draw, index int) mixture {
	k, size, free := d.Components(), p.kernel.Size(), p.kernel.Params()
	store := make([]float64, k*size+p.weightRows()*(k+1))
	m := mixture{Draw: d, index: index, k: k, size: size, atoms: store[:k*size], table: store[k*size:]}
	for c := range k {
		copy(m.atom(c), d.Params[c*free:(c+1)*free])
		p.kernel.Prepare(m.atom(c))
	}
	if p.model.Joint != nil {
		m.regress(p.model.Joint)
	}
	copy(m.weights(NewGroup), d.Weights)
	if p.model.Mixing.Mixes() {
		complete(m.weights(NewGroup))
	}
	if !p.hierarchical() {
		return m
	}
	for j, rows := range p.groupSizes {
		w := m.weights(j)
		for c := range k {
			w[c] = float64(d.GroupWeights[j*k+c])
		}
		complete(w)
		vec.Axpy(m.weights(Pooled), float64(rows)/float64(p.total), w)
	}
	return m
}

// complete makes the last weight what the others leave, and undoes their rounding.
func complete(w []float64) {
	sum := vec.Sum(w[:len(w)-1])
	w[len(w)-1] = 1 - sum
	for c := range w {
		w[c] = max(w[c]/max(sum, 1), minWeight)
	}
}

// mixtures prepares n evenly spaced draws, or as many as there are or as memory allows.
func (p *Posterior) mixtures(n int) []mixture { return p.prepareAll(p.heldDraws(n)) }

// heldDraws lists the draws of mixtures.
func (p *Posterior) heldDraws(n int) []int {
	numbers := (p.components + 1) * float64(p.kernel.Size()+p.weightRows())
	return p.spacedDraws(min(n, clamp(int(maxNumbers/numbers), minDraws, p.mostDraws())))
}

// spacedDraws lists n evenly spaced draws, or all if there are fewer.
func (p *Posterior) spacedDraws(n int) []int {
	draws := make([]int, min(n, p.draws()))
	for i := range draws {
		draws[i] = spaced(i, len(draws), p.draws())
	}
	return draws
}

func (p *Posterior) prepareAll(draws []int) []mixture {
	const batch = 64
	mixtures := make([]mixture, len(draws))
	parallel.For(p.threads, (len(draws)+batch-1)/batch, func(b int) {
		for i := b * batch; i < min(len(draws), (b+1)*batch); i++ {
			mixtures[i] = p.prepare(draws[i])
		}
	})
	return mixtures
}

// stream yields n values for every draw, which evaluate writes for a batch of draws at a time.
func (p *Posterior) stream(n int, yield func(chain, iteration int, values []float64) error, evaluate func(values [][]float64, draws []int)) error {
	const mostValues, mostDraws = 1 << 21, 256
	values, each := vec.NewTable[float64](len(p.heldDraws(clamp(mostValues/max(n, 1), 1, mostDraws))), n), len(p.chains[0])
	for batch := range slices.Chunk(p.spacedDraws(p.draws()), len(values)) {
		evaluate(values, batch)
		for i, s := range batch {
			if err := yield(s/each, s%each, values[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// afford returns how many draws a budget buys, given the work for one atom.
func (p *Posterior) afford(budget, atomCost float64) int {
	return int(max(minDraws, min(budget/((p.components+1)*atomCost), maxDraws)))
}

// thin returns at most n evenly spaced entries.
func thin[T any](all []T, n int) []T {
	if len(all) <= n {
		return all
	}
	few := make([]T, n)
	for i := range few {
		few[i] = all[spaced(i, n, len(all))]
	}
	return few
}
