package posterior

import (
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
	k, size int // the number of atoms, and the length of each
	atoms   []float64
	// table has rows of k+1 weights, of which the last is the leftover. The rows are
	// those of NewGroup and then, for an HDP, of Pooled and of each group.
	table []float64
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

func (p *Posterior) prepare(d *draw.Draw) mixture {
	k, size, free := d.Components(), p.kernel.Size(), p.kernel.Params()
	store := make([]float64, k*size+p.weightRows()*(k+1))
	m := mixture{Draw: d, k: k, size: size, atoms: store[:k*size], table: store[k*size:]}
	for c := range k {
		copy(m.atom(c), d.Params[c*free:(c+1)*free])
		p.kernel.Prepare(m.atom(c))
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

// mixtures prepares n evenly spaced draws, or all if there are fewer.
func (p *Posterior) mixtures(n int) []mixture {
	const batch = 64
	numbers := (p.components + 1) * float64(p.kernel.Size()+p.weightRows())
	n = min(n, p.draws(), clamp(int(maxNumbers/numbers), minDraws, maxDraws))
	mixtures := make([]mixture, n)
	parallel.For(p.threads, (n+batch-1)/batch, func(b int) {
		for i := b * batch; i < min(n, (b+1)*batch); i++ {
			mixtures[i] = p.prepare(p.draw(spaced(i, n, p.draws())))
		}
	})
	return mixtures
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
