// Package model says what is fitted:
//
//	xᵢ ~ Σₖ wₖ f(· | θₖ),   θₖ ~ base measure,   w ~ mixing
//
// where f is the kernel, and an xᵢ that is rounded or has gaps is only known to lie in its interval
// or box. Any covariates are further coordinates of xᵢ.
// It knows nothing of how that is sampled.
package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// The choices of Spec.Sampler and Spec.Prior.
const (
	Default = "default"
	Paper   = "paper"
	File    = "file"
)

// A Spec says which model to fit, and how.
type Spec struct {
	Kernel string
	Mixing mixing.Kind
	// Sampler is Default or Paper.
	Sampler string
	// Prior is Default, Paper, or File, whose text is PriorJSON. PriorPath names that file
	// in messages, and is not saved.
	Prior     string
	PriorJSON []byte
	PriorPath string
	// ExpectComponents, if not 0, is the number of components that the prior should expect.
	ExpectComponents float64
	// Pooled holds the rows of each counted line as counts, without labels. It changes the draws
	// and the chains' states but not the posterior, so it is decided once, when a fit is made.
	Pooled bool
	// Intervals does the same for one rounded column of measurements. It is false in fits that an earlier release made.
	Intervals bool
}

// Resolved holds the numbers that a Spec came to stand for when its fit was made. With
// the observations, they define the model whatever the defaults have since become.
type Resolved struct {
	Base kernel.Base
	// Gamma and Alpha are the priors of the concentrations at the top level and within
	// groups. Each is zero where the mixing has none.
	Gamma, Alpha mixing.Concentration
	ProbeRule    ProbeRule
	// Probes is nil in an outline, whose Base is yet to be measured too.
	Probes []Probe
}

// A Model is a Spec applied to observations. Chains share it and never change it.
//
// On large data it takes seconds to build, so it begins as an outline, which is enough
// to describe and to save it. Only a built model can be sampled.
type Model struct {
	Obs      *space.Observations
	Spec     Spec
	Resolved Resolved
	Kernel   kernel.Kernel
	// Joint is nil unless there are covariates, and then holds the Kernel.
	Joint *kernel.Joint
	// Prior is a template. Clone it before use.
	Prior  kernel.Prior
	Mixing mixing.Prior
	// Sizes counts the rows of each group that has weights of its own, or of all together.
	Sizes []float64
	// Ways are the observations'.
	Ways []space.Way

	probeFeatures vec.Matrix
}

// New checks a spec against the observations and prepares them for sampling.
func New(obs *space.Observations, spec Spec) (*Model, error) {
	outline, err := Outline(obs, spec)
	if err != nil {
		return nil, err
	}
	return outline.Build(context.Background())
}

// Outline makes every check of New, and leaves the slow work to Build.
func Outline(obs *space.Observations, spec Spec) (*Model, error) {
	return defaults(float64(obs.JointDimension())).Outline(obs, spec)
}

// Outline is the function of that name, under these rules.
func (r Rules) Outline(obs *space.Observations, spec Spec) (*Model, error) {
	m, err := newModel(obs, spec)
	if err != nil {
		return nil, err
	}
	if err := m.resolve(r); err != nil {
		return nil, err
	}
	// One row is enough to check the base measure and to put it in words.
	firstRow, _ := Centres(context.Background(), obs, 1)
	firstRow.Counts[0] = 1 // even in a heap
	m.Prior, err = m.Resolved.Base.Measure(m.Kernel, firstRow).Prior(m.Kernel)
	return m, err
}

// Restore checks the parts of a saved model and returns it, built. It uses no default.
func Restore(obs *space.Observations, spec Spec, saved Resolved) (*Model, error) {
	m, err := newModel(obs, spec)
	if err != nil {
		return nil, err
	}
	m.Resolved = saved
	m.Mixing, _ = mixing.New(spec.Mixing, saved.Gamma, saved.Alpha)
	if err := m.checkResolved(); err != nil {
		return nil, err
	}
	if saved.Probes == nil {
		return m.Build(context.Background())
	}
	return m, m.finish()
}

// newModel returns a model that lacks its priors: its Mixing only tells of its structure.
func newModel(obs *space.Observations, spec Spec) (*Model, error) {
	geometry, err := kernel.Geometry(spec.Kernel, obs.Kind, len(obs.Columns))
	mix, known := mixing.New(spec.Mixing, mixing.Concentration{}, mixing.Concentration{})
	switch {
	case err != nil:
		return nil, err
	case geometry != obs.Geometry:
		return nil, fmt.Errorf("the %s kernel needs %s coordinates, not %s", spec.Kernel, geometry, obs.Geometry)
	case !known:
		return nil, input.Errorf("there is no mixing %q: choose single, dp or hdp", spec.Mixing)
	case mix.GroupsDiffer() && obs.Group == nil:
		return nil, input.Errorf("%s mixing needs groups: name their column with Options.Group", spec.Mixing)
	case spec.Sampler != Default && spec.Sampler != Paper:
		return nil, input.Errorf("there is no sampler %q: choose default or paper", spec.Sampler)
	case spec.Prior != Default && spec.Prior != Paper && spec.Prior != File:
		return nil, input.Errorf("there is no prior %q: choose default, paper or a file", spec.Prior)
	}
	m := &Model{Obs: obs, Spec: spec, Mixing: mix, Ways: obs.Ways()}
	if m.Kernel, err = kernel.New(spec.Kernel, obs.Dim()); err != nil {
		return nil, err
	}
	if obs.Given != nil {
		var joined bool
		if m.Joint, joined = kernel.Join(m.Kernel, len(obs.Covariates())); !joined {
			return nil, CheckCovariates(spec.Kernel, obs.Kind)
		}
		m.Kernel = m.Joint.Kernel
	}
	return m, cmp.Or(m.CheckMissing(obs), m.countRows())
}

// CheckCovariates returns an input error unless a kernel can take covariates.
func CheckCovariates(name string, kind space.Kind) error {
	switch {
	case name == kernel.GaussianName || name == kernel.LogisticNormalName:
		return nil
	case kind.Periodic():
		return input.Errorf("no kernel for %s takes Options.Given. If the angles keep well clear of one direction, measure them from that and fit them with "+
			`Options.Kind = Values, whose %s kernel does. Otherwise divide the covariate into classes, and name those with Options.Group`, kind.Setting(), kernel.GaussianName)
	}
	return input.Errorf("the %s kernel cannot take Options.Given: set Options.Kernel = %q", name, kernel.LogisticNormalName)
}

// CheckMissing refuses rows with a missing part or coordinate, unless the kernel can integrate over its endless side.
func (m *Model) CheckMissing(rows *space.Observations) error {
	c, i, found := rows.FirstMissing()
	if !found || !rows.Kind.ScaleFree() || m.Boxed() != nil {
		return nil
	}
	return input.Errorf("%s: row %d, column %q is missing, and the %s kernel cannot take such a row: fit with Options.Kernel = %q, or skip such rows with Format.CompleteRows",
		rows.Source, rows.Row[i], rows.Columns[c], m.Spec.Kernel, kernel.LogisticNormalName)
}

// Response returns the model of a built one's own columns, whatever their covariates. It can answer questions, but not be sampled.
func (m *Model) Response() *Model {
	alone, obs := *m, *m.Obs
	alone.Obs, alone.Kernel, alone.Joint, obs.Given = &obs, m.Joint.Response, nil, nil
	alone.Prior, _ = m.Joint.Priors(m.Prior)
	return &alone
}

// GroupOf returns the index in Sizes of observation i.
func (m *Model) GroupOf(i int) int {
	if len(m.Sizes) == 1 {
		return 0
	}
	return int(m.Obs.Group[i])
}

func (m *Model) countRows() error {
	m.Sizes = []float64{0}
	if m.Mixing.GroupsDiffer() {
		m.Sizes = make([]float64, len(m.Obs.Groups))
	}
	for i := range m.Obs.Len() {
		m.Sizes[m.GroupOf(i)] += float64(m.Obs.CountOf(i))
	}
	if j := slices.Index(m.Sizes, 0); j >= 0 {
		return input.Errorf("%s: group %q has no rows", m.Obs.Source, m.Obs.Groups[j])
	}
	return nil
}

// Build returns the model ready for sampling, and leaves m as it is. If ctx ends
// first, it returns that error.
func (m *Model) Build(ctx context.Context) (*Model, error) {
	if m.Resolved.Probes != nil {
		return m, nil
	}
	built := *m
	measure := func() {
		sample, logJacobians := Centres(ctx, m.Obs, m.Obs.Len())
		built.Resolved.Base = m.Resolved.Base.Measure(m.Kernel, sample)
		built.Resolved.Probes = m.chooseProbes(sample, logJacobians)
	}
	if !halt.Catch(measure) {
		return nil, ctx.Err()
	}
	return &built, built.finish()
}

// finish derives the rest of a model from its measured base and its probes.
func (m *Model) finish() (err error) {
	m.encodeProbes()
	m.Prior, err = m.Resolved.Base.Prior(m.Kernel)
	return err
}

// Describe states the priors in words.
func (m *Model) Describe() string {
	text := fmt.Sprintf("In the base measure, %v.", m.Prior)
	for _, c := range m.Mixing.Parameters() {
		text += fmt.Sprintf(" The concentration %s is %v.", c.Name, c.Concentration)
	}
	return text
}
