package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// probes are the places where each draw records its density, so that convergence can
// be judged on quantities that ignore labels. They are rows of the data, evenly
// spread in rank; an HDP adds the middle row of a few groups, under that group's weights.
type probes struct {
	features     vec.Matrix
	logJacobians []float64
	groups       []int // -1 for all groups together
	names        []string
}

const (
	pooledProbes = 7
	groupProbes  = 4
	// probeCandidates is the most rows that are sorted to choose the probes.
	probeCandidates = 20_000
)

func newProbes(m *Model, sample kernel.Sample, logJacobians []float64) probes {
	p := probes{features: vec.NewMatrix(pooledProbes+groupProbes, m.Kernel.Features())}
	b := NewBox(m.Obs, m.Kernel.Features())
	add := func(i, group int) {
		name := "density at " + describeRow(m, &b, i)
		if group >= 0 {
			name += fmt.Sprintf(" in group %d", group+1)
		}
		if slices.Contains(p.names, name) {
			return
		}
		sample.Points.Row(b.X, i)
		m.Kernel.Encode(b.Features, b.X)
		p.features.SetRow(len(p.names), b.Features)
		p.logJacobians, p.groups, p.names = append(p.logJacobians, logJacobians[i]), append(p.groups, group), append(p.names, name)
	}
	rows := rankedRows(m, -1)
	for q := range pooledProbes {
		add(quantileRow(rows, sample.Counts, (float64(q)+0.5)/pooledProbes), -1)
	}
	if groups := len(m.Sizes); groups > 1 {
		bySize := make([]int, groups)
		for j := range bySize {
			bySize[j] = j
		}
		slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(m.Sizes[b], m.Sizes[a]) })
		for q := range groupProbes {
			j := bySize[q*groups/groupProbes]
			add(quantileRow(rankedRows(m, j), sample.Counts, 0.5), j)
		}
	}
	p.features = p.features.Slice(0, len(p.names))
	return p
}

// rankedRows returns observations of a group, or of all if it is -1, sorted by their first column.
func rankedRows(m *Model, group int) []int {
	var rows []int
	for i := range m.Obs.Len() {
		if group < 0 || m.GroupOf(i) == group {
			rows = append(rows, i)
		}
	}
	if n := len(rows); n > probeCandidates {
		for i := range probeCandidates {
			rows[i] = rows[i*n/probeCandidates]
		}
		rows = rows[:probeCandidates]
	}
	// The data say nothing of the density at any one point of a box on the boundary.
	b := NewBox(m.Obs, 0)
	if inside := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return b.Load(m.Obs, i) && b.OnBoundary(m.Obs) }); len(inside) > 0 {
		rows = inside
	}
	first := m.Obs.Values[0]
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(first[a], first[b]) })
	return rows
}

func quantileRow(rows []int, counts []float64, q float64) int {
	left := 0.0
	for _, i := range rows {
		left += q * counts[i]
	}
	for _, i := range rows {
		if left -= counts[i]; left < 0 {
			return i
		}
	}
	return rows[len(rows)-1]
}

func describeRow(m *Model, b *Box, i int) string {
	if len(b.Value) > 2 {
		return fmt.Sprintf("row %d", m.Obs.Row[i])
	}
	b.Load(m.Obs, i)
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.6g", b.Value), "[]"), " ", ", ")
}

// ProbeNames describes each entry of a draw's Probes.
func (m *Model) ProbeNames() []string { return m.probes.names }

// ProbeDensities returns the density at each probe of the components with these atoms and shares.
func (m *Model) ProbeDensities(atoms []kernel.Atom, shares []*mixing.Share) []float64 {
	p, rows := &m.probes, vec.Sum(m.Sizes)
	densities, logs := make([]float64, len(p.names)), make([]float64, len(p.names))
	for k, share := range shares {
		m.Kernel.LogDensity(logs, atoms[k], p.features, 0)
		pooled := vec.Dot(share.Local, m.Sizes) / rows
		for i, group := range p.groups {
			weight := pooled
			if group >= 0 {
				weight = share.Local[group]
			}
			densities[i] += weight * math.Exp(logs[i]+p.logJacobians[i])
		}
	}
	return densities
}
