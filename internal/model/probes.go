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

// A Probe is a point at which each draw records its density. Unlike a component's
// parameters, that means the same in every draw, so convergence can be judged on it.
type Probe struct {
	Name string
	// Point is in the kernel's coordinates. LogJacobian turns a density there into the user's units.
	Point       []float64
	LogJacobian float64
	// Group says whose weights to use, or is allGroups.
	Group int
}

const allGroups = -1

// A ProbeRule says which rows become probes.
type ProbeRule struct {
	// Pooled rows are spread evenly in rank. Where groups differ, Groups of them add their middle row.
	Pooled, Groups int
	// Candidates is the most rows that are sorted to choose them.
	Candidates int
}

func (m *Model) chooseProbes(sample kernel.Sample, logJacobians []float64) []Probe {
	var probes []Probe
	b, rule := NewBox(m.Obs, 0), m.Resolved.ProbeRule
	add := func(i, group int) {
		p := Probe{"density at " + describeRow(m, &b, i), make([]float64, m.Kernel.Dim()), logJacobians[i], group}
		if group != allGroups {
			p.Name += groupSuffix(group)
		}
		if !slices.ContainsFunc(probes, func(q Probe) bool { return q.Name == p.Name }) {
			sample.Points.Row(p.Point, i)
			probes = append(probes, p)
		}
	}
	rows := rankedRows(m, allGroups)
	for q := range rule.Pooled {
		add(quantileRow(rows, sample.Counts, (float64(q)+0.5)/float64(rule.Pooled)), allGroups)
	}
	if groups := len(m.Sizes); groups > 1 {
		bySize := make([]int, groups)
		for j := range bySize {
			bySize[j] = j
		}
		slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(m.Sizes[b], m.Sizes[a]) })
		for q := range rule.Groups {
			j := bySize[q*groups/rule.Groups]
			add(quantileRow(rankedRows(m, j), sample.Counts, 0.5), j)
		}
	}
	return probes
}

func (m *Model) encodeProbes() {
	features := make([]float64, m.Kernel.Features())
	m.probeFeatures = vec.NewMatrix(len(m.Resolved.Probes), len(features))
	for i, p := range m.Resolved.Probes {
		m.Kernel.Encode(features, p.Point)
		m.probeFeatures.SetRow(i, features)
	}
}

// rankedRows returns observations of a group, or of allGroups, sorted by their first column.
func rankedRows(m *Model, group int) []int {
	var rows []int
	for i := range m.Obs.Len() {
		if group == allGroups || m.GroupOf(i) == group {
			rows = append(rows, i)
		}
	}
	if n, most := len(rows), m.Resolved.ProbeRule.Candidates; n > most {
		for i := range most {
			rows[i] = rows[i*n/most]
		}
		rows = rows[:most]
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
	if len(b.Value) > 2 || m.Joint != nil {
		return fmt.Sprintf("row %d", m.Obs.Row[i])
	}
	b.Load(m.Obs, i)
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.6g", b.Value), "[]"), " ", ", ")
}

// ProbeNames describes each entry of a draw's Probes.
func (m *Model) ProbeNames() []string {
	var names []string
	for _, p := range m.Resolved.Probes {
		names = append(names, p.Name)
	}
	return names
}

// groupSuffix ends the name of one group's probe. Fit files hold these names.
func groupSuffix(group int) string { return fmt.Sprintf(" in group %d", group+1) }

// GroupProbe reports whether name is that of one group's probe, and if so splits it into its place and the group.
func (m *Model) GroupProbe(name string) (place string, group int, ok bool) {
	for _, p := range m.Resolved.Probes {
		if p.Name == name && p.Group != allGroups {
			return strings.TrimSuffix(name, groupSuffix(p.Group)), p.Group, true
		}
	}
	return "", 0, false
}

// ProbeDensities returns the density at each probe of the components with these atoms and shares.
func (m *Model) ProbeDensities(atoms []kernel.Atom, shares []*mixing.Share) []float64 {
	probes, rows := m.Resolved.Probes, vec.Sum(m.Sizes)
	densities, logs := make([]float64, len(probes)), make([]float64, len(probes))
	for k, share := range shares {
		m.Kernel.LogDensity(logs, atoms[k], m.probeFeatures, 0)
		pooled := vec.Dot(share.Local, m.Sizes) / rows
		for i, p := range probes {
			weight := pooled
			if p.Group != allGroups {
				weight = share.Local[p.Group]
			}
			densities[i] += weight * math.Exp(logs[i]+p.LogJacobian)
		}
	}
	return densities
}
