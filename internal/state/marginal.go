package state

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Marginal is the posterior of the active components, with their rows' labels summed
// out. Given everything else, their total weight is fixed and their density is
//
//	Πₖ γ wₖ⁻¹ base(θₖ) 1[wₖ > threshold]  ×  Πᵢ Σₖ wₖ f(xᵢ | θₖ)
//
// Where groups differ, the first wₖ is the top-level weight and the second is that of
// row i's group, which is Dirichlet about it.
type Marginal struct {
	*Finite
	// Bins is nil unless the labels are summed out, and the fields below are then of no use.
	Bins  *Bins
	Nodes vec.Matrix
	// Counts holds each entry's rows, less those that are frozen.
	Counts []float64
	// Density has a column for each active component, and two spare for proposals. A bin's
	// row holds the sum over its nodes. Each row has its own scale, against underflow.
	Density vec.Matrix
	// Mix is the mixture's density at each entry, and Trial is the last that was tried.
	Mix, Trial []float64
	// BinnedLogLik is the log likelihood of Mix, up to a constant.
	BinnedLogLik float64
	// Scalings counts the changes of the rows' scales, and Mixings those of Mix. A move
	// that keeps values derived from them can so tell when they are stale.
	Scalings, Mixings int

	// Original holds copies of the components as they were when the labels were summed
	// out, unless the bins are exact. OriginalLogLik was then the BinnedLogLik.
	Original       []*Component
	OriginalLogLik float64

	neighbourhood  neighbourhood
	thinning       thinning
	shift, weights []float64
	all            []*Component
	// logLiks holds each part's share of BinnedLogLik, and trialLogLiks the same for Trial.
	logLiks, trialLogLiks []float64
	// mingled is the storage of nodes that are both points and cells' values.
	mingled []float64
	// emptied lists the entries whose rows are all frozen.
	emptied []int32
}

// SumOut evaluates the active components at the bins, unless those give them no likelihood.
// Where there are several Neighbourhoods, it does so in a new one, and first labels the rows of the last.
func (m *Marginal) SumOut() {
	if m.neighbourhood.open && m.Bins != nil {
		m.labelMembers()
	}
	if m.widen(); len(m.Active) == 0 {
		return
	}
	if cover := m.Neighbourhoods(m.Tuning.Components); cover == 1 {
		m.Bins = m.binsAt(m.Stop, m.Tuning.Level)
		m.setNodes()
		m.setCounts()
	} else if m.narrow(1 / cover); len(m.neighbourhood.rows) > 0 {
		m.gatherRows()
	} else {
		return
	}
	m.evaluateActive()
}

func (m *Marginal) evaluateActive() {
	b := m.Bins
	m.Mix, m.Trial, m.shift = vec.Resize(m.Mix, len(m.Counts)), vec.Resize(m.Trial, len(m.Counts)), vec.Resize(m.shift, m.Nodes.Rows)
	m.Density = vec.Matrix{Data: m.Density.Data, Rows: m.Nodes.Rows, Stride: vec.Stride(m.Nodes.Rows)}
	m.makeRoom()

	m.Scalings++
	vec.Fill(m.shift, -math.MaxFloat64)
	m.RunSmall((*logDensities)(m), len(m.Active), len(m.Active)*m.Nodes.Rows/2)
	for k := range m.Active {
		vec.Max(m.shift, m.Density.Col(k))
	}
	for e, bin := range b.ExtraNodes {
		m.shift[bin] = max(m.shift[bin], m.shift[b.Count+e])
	}
	for e, bin := range b.ExtraNodes {
		m.shift[b.Count+e] = m.shift[bin] + b.logWeights[bin] - b.logWeights[b.Count+e]
	}
	m.RunSmall((*exponentials)(m), len(m.Active), len(m.Active)*m.Nodes.Rows/len(m.Spread)/2)
	if m.thinning.open {
		m.anchor()
	}
	if m.Remix(); math.IsInf(m.BinnedLogLik, 0) || math.IsNaN(m.BinnedLogLik) {
		m.Bins = nil
	} else if !b.Exact {
		m.OriginalLogLik = m.BinnedLogLik
		for _, c := range m.Active {
			m.Original = append(m.Original, m.CopyComponent(c))
		}
	}
}

// These jobs fill the column of one active component in each task.
type (
	logDensities Marginal
	exponentials Marginal
)

func (job *logDensities) Do(w *Worker, k int) { (*Marginal)(job).logDensity(w, k, job.Active[k].Atom) }
func (job *exponentials) Do(_ *Worker, k int) { (*Marginal)(job).Exponentiate(job.Density.Col(k)) }

// setNodes takes the bins' nodes, and adds the points' features if the bins are exact.
func (m *Marginal) setNodes() {
	switch m.Nodes = m.Bins.nodes; {
	case !m.Bins.Exact || m.Points() == 0:
	case len(m.Cells) == 0:
		m.Nodes = m.Features
	default:
		m.mingled = append(m.mingled[:0], m.Nodes.Data...)
		m.Nodes.Data = m.mingled
		for k := range m.Kernel.Features() {
			m.Spend(Row, m.Points())
			for i, x := range m.Features.Col(k) {
				m.Nodes.Col(k)[m.Bins.points[i].at] = x
			}
		}
	}
}

func (m *Marginal) setCounts() {
	m.Counts, m.emptied = append(m.Counts[:0], m.Bins.counts...), m.emptied[:0]
	for _, t := range m.Tangles {
		for _, cell := range t.Cells {
			if cell >= 0 {
				m.Bins.cells[cell].add(m.Counts, float64(m.Rows[cell]-m.Cells[cell].Count))
			}
		}
	}
	remove := func(s seat, rows float64) {
		const roundingError = 1e-9
		s.add(m.Counts, -rows)
		for _, entry := range [...]int32{s.at, s.next} {
			if m.Counts[entry] < roundingError {
				m.Counts[entry], m.emptied = 0, append(m.emptied, entry)
			}
		}
	}
	for _, c := range m.frozen {
		for _, i := range c.Points {
			remove(m.Bins.points[i], 1)
		}
	}
	for _, n := range m.frozenCounts {
		remove(m.Bins.cells[n.Cell], float64(n.Count))
	}
}

// Label gives each row of an active component the label k with probability ∝ wₖ f(x | θₖ),
// among the active ones. It sets LogLik, and returns ActiveLogLik. It works whether or not
// the labels were summed out, and afterwards they are not.
func (m *Marginal) Label() float64 {
	m.widen()
	m.all = append(append(m.all[:0], m.Active...), m.frozen...)
	q := m.query(m.all, len(m.Active))
	if q.label = true; m.Bins != nil && m.Bins.Exact && len(m.Cells) == 0 { // the bins are the points
		q.known = m
	}
	sum := m.evaluate(q)
	m.LogLik, m.Labelled, m.Bins = sum.all, true, nil
	return sum.active
}

// makeRoom keeps two spare columns.
func (m *Marginal) makeRoom() {
	if need := (len(m.Active) + 2) * m.Density.Stride; need > len(m.Density.Data) {
		m.Density.Data = slices.Grow(m.Density.Data, need-len(m.Density.Data))[:need]
	}
}

func (m *Marginal) logDensity(w *Worker, column int, a kernel.Atom) {
	w.Spend(Density, m.Nodes.Rows+callRows)
	m.Kernel.LogDensity(m.Density.Col(column), a, m.Nodes, 0)
}

// Evaluate writes an atom's density to a column of Density.
func (m *Marginal) Evaluate(w *Worker, column int, a kernel.Atom) {
	m.logDensity(w, column, a)
	m.Exponentiate(m.Density.Col(column))
}

// Exponentiate turns logs at the nodes into a column such as those of Density.
func (m *Marginal) Exponentiate(column []float64) {
	vec.ExpDiff(column, column, m.shift)
	for e, bin := range m.Bins.ExtraNodes {
		column[bin] += column[m.Bins.Count+e]
	}
}

// Remix recomputes Mix, which sheds the rounding error of updating it.
func (m *Marginal) Remix() {
	m.weights, m.BinnedLogLik = vec.Resize(m.weights, len(m.Active)), 0
	m.logLiks, m.trialLogLiks = vec.Resize(m.logLiks, len(m.Bins.Parts)), vec.Resize(m.trialLogLiks, len(m.Bins.Parts))
	for i, p := range m.Bins.Parts {
		for k, c := range m.Active {
			m.weights[k] = c.Local[p.Group]
		}
		mix := m.Mix[p.Entry:][:p.N]
		vec.Affine(mix, 0, m.weights, m.Density.Slice(p.Bin, p.Bin+p.N))
		m.logLiks[i] = vec.DotLog(m.Counts[p.Entry:][:p.N], mix)
		m.BinnedLogLik += m.logLiks[i]
	}
	m.SpendOnEntries(len(m.Active)/2 + logPasses)
	m.Mixings++
}

// logPasses is how many passes of arithmetic cost as much as one that takes logs.
const logPasses = 5

// SpendOnEntries counts so many passes of arithmetic over the entries.
func (m *Marginal) SpendOnEntries(passes int) {
	m.Spend(Entry, passes*(len(m.Mix)+4*callRows*len(m.Bins.Parts)))
}

// Invert writes Counts / mix, which is 0 for an entry whose rows are all frozen.
func (m *Marginal) Invert(dst, mix []float64) {
	vec.Div(dst, m.Counts, mix)
	for _, entry := range m.emptied {
		dst[entry] = 0
	}
}
