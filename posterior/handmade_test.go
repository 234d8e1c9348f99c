package posterior_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

// A truth is a known mixture. Its fit has rows drawn from it, and draws that all
// equal it, so every answer can be worked out without a sampler.
type truth struct {
	space  space.Space
	kernel string
	atoms  []kernel.Natural
	// weights has a row for each group, or one row for ungrouped data.
	weights [][]float64
	step    float64
}

const leftover = 1e-3

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %.2g", what, got, want, tolerance)
	}
}

func spaceOf(kind space.Kind, columns int) space.Space {
	s := space.Space{Kind: kind, Geometry: space.Orthant}
	for c := range columns {
		s.Columns = append(s.Columns, fmt.Sprint("x", c))
	}
	switch kind {
	case space.Values:
		s.Geometry = space.Euclidean
		for range columns {
			s.Centre, s.Scale = append(s.Centre, 100), append(s.Scale, 10)
		}
	case space.Circular, space.Axial:
		s.Geometry, s.Unit = space.Circle, space.Degrees
	case space.Angles:
		s.Unit = space.Degrees
	}
	return s
}

func gammas(kind space.Kind, columns int, shapes ...[]float64) truth {
	m := truth{space: spaceOf(kind, columns), kernel: kernel.ProjectedGammaName}
	for _, alpha := range shapes {
		beta := make([]float64, len(alpha))
		for c := range beta {
			beta[c] = 1
		}
		m.atoms = append(m.atoms, kernel.Natural{Alpha: alpha, Beta: beta})
	}
	return m
}

func normals(sd float64, means ...[]float64) truth {
	m := truth{space: spaceOf(space.Values, len(means[0])), kernel: kernel.GaussianName}
	for _, mean := range means {
		cov := make([][]float64, len(mean))
		for c := range cov {
			cov[c] = make([]float64, len(mean))
			cov[c][c] = sd * sd
		}
		m.atoms = append(m.atoms, kernel.Natural{Mean: mean, Cov: cov})
	}
	return m
}

func vonMises(kind space.Kind, kappa float64, means ...float64) truth {
	m := truth{space: spaceOf(kind, 1), kernel: kernel.VonMisesName}
	for _, mu := range means {
		m.atoms = append(m.atoms, kernel.Natural{Mu: []float64{mu}, Kappa: kappa})
	}
	return m
}

func (m truth) weighted(weights ...[]float64) truth { m.weights = weights; return m }
func (m truth) rounded(step float64) truth          { m.step = step; return m }

// rows draws n rows, with their clusters as Labels, and returns the draw that made them.
func (m truth) rows(n int) (*space.Observations, draw.Draw) {
	k, r := must(kernel.New(m.kernel, m.space.Dim())), rng.New(1)
	clusters := len(m.atoms)
	if m.weights == nil {
		m.weights = [][]float64{make([]float64, clusters)}
		for c := range clusters {
			m.weights[0][c] = 1 / float64(clusters)
		}
	}
	d := draw.Draw{Gamma: 1, Sizes: make([]int64, clusters), Weights: make([]float64, clusters)}
	obs := &space.Observations{Space: m.space, Values: make([][]float64, len(m.space.Columns))}
	var atoms []kernel.Atom
	for _, natural := range m.atoms {
		atoms = append(atoms, must(kernel.FromNatural(k, natural)))
		d.Params, d.Sole = append(d.Params, atoms[len(atoms)-1][:k.Params()]...), append(d.Sole, -1)
	}
	for j, weights := range m.weights {
		for c, w := range weights {
			d.Weights[c] += w * (1 - leftover) / float64(len(m.weights))
			if len(m.weights) > 1 {
				d.GroupWeights, d.Present = append(d.GroupWeights, float32(w*(1-leftover))), append(d.Present, w > 0)
			}
		}
		if len(m.weights) > 1 {
			obs.Groups, obs.GroupColumn, d.Alpha = append(obs.Groups, fmt.Sprint("group", j)), "group", 1
		}
	}
	u, x := make([]float64, k.Dim()), make([]float64, len(obs.Values))
	if m.step > 0 {
		obs.Steps = make([][]float64, len(x))
	}
	for i := range n {
		group := i % len(m.weights)
		cluster := r.Categorical(m.weights[group])
		k.Draw(u, atoms[cluster], r)
		obs.FromKernel(x, u)
		for c := range x {
			if m.step > 0 {
				x[c], obs.Steps[c] = m.step*math.Round(x[c]/m.step), append(obs.Steps[c], m.step)
			}
			obs.Values[c] = append(obs.Values[c], x[c])
		}
		obs.Row, obs.Labels = append(obs.Row, int32(i+1)), append(obs.Labels, int32(cluster))
		if obs.Groups != nil {
			obs.Group = append(obs.Group, int32(group))
		}
		d.Sizes[cluster]++
	}
	return obs, d
}

// posteriorOf returns the posterior whose one chain runs through the draws so many times.
func posteriorOf(obs *space.Observations, name string, threads, times int, draws ...draw.Draw) *posterior.Posterior {
	spec := model.Spec{Kernel: name, Mixing: mixing.DP, Sampler: "default", Prior: "default"}
	if obs.Group != nil {
		spec.Mixing = mixing.HDP
	}
	m := must(model.New(obs, spec))
	var chain []draw.Draw
	for range times {
		for _, d := range draws {
			d.Hyper = m.Prior.Hyper()
			chain = append(chain, d)
		}
	}
	return opaque.NewPosterior(m, [][]draw.Draw{chain}, threads).(*posterior.Posterior)
}

func (m truth) fit(rows int) (*posterior.Posterior, *space.Observations) {
	obs, d := m.rows(rows)
	return posteriorOf(obs, m.kernel, 2, 30, d), obs
}
