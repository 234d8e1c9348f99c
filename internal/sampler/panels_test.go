package sampler

import (
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// openLine returns a chain on many points of one column, with every component active. With a spike, the last is far narrower than a panel.
func openLine(t *testing.T, name string, groups int, spike bool) *Chain {
	c := sweep(NewChain(scene{kernel: name, rows: 60_000, columns: 1, groups: groups}.model(t), 1, 2, 3), 3)
	if s := c.state; spike {
		narrow := s.CopyComponent(s.Components[0])
		narrow.Atom[1] -= 13
		s.Kernel.Prepare(narrow.Atom)
		s.Components = append(s.Components, narrow)
	}
	c.marginal.Open(0)
	return c
}

// rowByRow returns the log likelihood of the active components, and the mean and variance of the sum of the places of each one's rows.
func rowByRow(m *state.Marginal) (logLik float64, means, variances []float64) {
	k := len(m.Active)
	means, variances, chances := make([]float64, k), make([]float64, k), make([]float64, k)
	features := make([]float64, m.Kernel.Features())
	for i := range m.Points() {
		m.Features.Row(features, i)
		for l, c := range m.Active {
			chances[l] = c.Local[m.GroupOfPoint(i)] * math.Exp(m.Lead().LogDensityAt(c.Atom, features))
		}
		total := vec.Sum(chances)
		logLik += math.Log(total)
		for l, chance := range chances {
			x, p := features[0], chance/total
			means[l], variances[l] = means[l]+x*p, variances[l]+x*x*p*(1-p)
		}
	}
	return logLik, means, variances
}

func TestPanelsGiveTheLikelihoodAndLabelsOfEveryRow(t *testing.T) {
	const fewRows = 5 // for a component whose rows are too few to be normal
	for i, name := range kernel.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var work []float64
			groups := 2 * (i % 2)
			for i, spike := range []bool{false, true} {
				tolerance := []float64{1e-8, 1e-5}[i] // a spike's own density loses digits
				m := openLine(t, name, groups, spike).marginal
				want, means, variances := rowByRow(m)
				before := m.Work()
				got := m.ActiveLogLik(m.Active)
				work = append(work, m.Work()-before)
				if labelling := m.Label(); !(math.Abs(got-want) < tolerance && math.Abs(labelling-want) < tolerance) {
					t.Errorf("the log likelihood is %.12g, or %.12g with labels, want %.12g", got, labelling, want)
				}
				for point, label := range m.Labels {
					means[label] -= m.Features.Col(0)[point]
				}
				for l, gap := range means {
					if math.Abs(gap) > 4.5*math.Sqrt(variances[l])+fewRows {
						t.Errorf("the rows of component %d are off by %g, with a variance of %g", l, gap, variances[l])
					}
				}
			}
			if work[0] > 0.75*work[1] {
				t.Errorf("panels took work %g, and %g where they could not be used", work[0], work[1])
			}
		})
	}
}
