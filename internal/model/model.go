// Package model says what is fitted:
//
//	xᵢ ~ Σₖ wₖ f(· | θₖ),   θₖ ~ base measure,   w ~ mixing
//
// where f is the kernel, and a rounded xᵢ is only known to lie in its interval or box.
// It knows nothing of how that is sampled.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/space"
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
	// Prior is Default, Paper, or File, whose text is PriorJSON.
	Prior     string
	PriorJSON []byte
	// ExpectComponents, if positive, is the number of components that the prior should expect.
	ExpectComponents float64
	// Pooled holds every row in a cell that can be. It changes the draws and the chains'
	// states but not the posterior, so WorthPooling decides it once, when a fit is made.
	Pooled bool
}

// FromPaper reports whether the priors start from the papers' and not from the defaults.
func (s Spec) FromPaper() bool { return s.Prior != Default }

// A Model is a Spec applied to observations. Chains share it and never change it.
//
// On large data it takes seconds to build, so it begins as an outline, which is enough
// to describe and to save it. Only a built model can be sampled.
type Model struct {
	Obs    *space.Observations
	Spec   Spec
	Kernel kernel.Kernel
	// Prior is a template. Clone it before use.
	Prior  kernel.Prior
	Mixing mixing.Prior
	// Sizes counts the rows of each group that has weights of its own, or of all together.
	Sizes []float64

	// probes is zero in an outline.
	probes probes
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
	if err := spec.check(obs); err != nil {
		return nil, err
	}
	k, err := kernel.New(spec.Kernel, obs.Dim())
	if err != nil {
		return nil, err
	}
	m := &Model{Obs: obs, Spec: spec, Kernel: k}
	// One row is enough to check the priors and to put them in words.
	firstRow, _ := Centres(context.Background(), obs, 1)
	if err := m.setPriors(firstRow); err != nil {
		return nil, err
	}
	return m, m.countRows()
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
	if m.probes.names != nil {
		return m, nil
	}
	built := *m
	var err error
	if !halt.Catch(func() { err = built.build(ctx) }) {
		return nil, ctx.Err()
	}
	return &built, err
}

func (m *Model) build(ctx context.Context) error {
	sample, logJacobians := Centres(ctx, m.Obs, m.Obs.Len())
	if err := m.setPriors(sample); err != nil {
		return err
	}
	m.probes = newProbes(m, sample, logJacobians)
	return nil
}

func (s Spec) check(obs *space.Observations) error {
	geometry, err := kernel.Geometry(s.Kernel, obs.Kind, len(obs.Columns))
	switch {
	case err != nil:
		return err
	case geometry != obs.Geometry:
		return fmt.Errorf("the %s kernel needs %s coordinates, not %s", s.Kernel, geometry, obs.Geometry)
	case s.Mixing != mixing.Single && s.Mixing != mixing.DP && s.Mixing != mixing.HDP:
		return input.Errorf("there is no mixing %q: choose single, dp or hdp", s.Mixing)
	case s.Mixing == mixing.HDP && obs.Group == nil:
		return input.Errorf("hdp mixing needs groups: name their column with --group")
	case s.Sampler != Default && s.Sampler != Paper:
		return input.Errorf("there is no sampler %q: choose default or paper", s.Sampler)
	case s.Prior != Default && s.Prior != Paper && s.Prior != File:
		return input.Errorf("there is no prior %q: choose default, paper or a file", s.Prior)
	}
	return nil
}

// A priorFile replaces parts of the papers' priors.
type priorFile struct {
	Base          json.RawMessage
	Concentration map[string]json.RawMessage
}

func (m *Model) setPriors(sample kernel.Sample) error {
	if err := m.readPriors(sample); err != nil {
		return input.Errorf("prior file: %v", err)
	}
	return nil
}

func (m *Model) readPriors(sample kernel.Sample) error {
	unit := mixing.Concentration{Shape: 1, Rate: 1}
	gamma, alpha := unit, unit
	defer func() { m.Mixing, _ = mixing.New(m.Spec.Mixing, gamma, alpha) }()
	if m.Spec.Prior == Default {
		// Under a base measure that fits the data, spare clusters cost almost nothing,
		// so it is this prior that keeps them few.
		gamma = mixing.Concentration{Shape: 1, Rate: 4}
		m.Prior = kernel.DefaultPrior(m.Kernel, sample)
		return nil
	}
	if m.Spec.Mixing == mixing.DP && m.Spec.Kernel != kernel.GaussianName {
		gamma = mixing.Concentration{Shape: 2, Rate: 8}
	}
	var file priorFile
	if m.Spec.Prior == File {
		if err := kernel.DecodeStrict(append([]byte{}, m.Spec.PriorJSON...), &file); err != nil {
			return fmt.Errorf(`%w (it must be a JSON object with "base", "concentration" or both)`, err)
		}
	}
	names := map[mixing.Kind]map[string]*mixing.Concentration{
		mixing.DP:  {"M": &gamma},
		mixing.HDP: {"alpha": &alpha, "gamma": &gamma},
	}
	for name, text := range file.Concentration {
		target := names[m.Spec.Mixing][name]
		if target == nil {
			return fmt.Errorf(`%s mixing has no concentration %q: dp has "M", and hdp has "alpha" and "gamma"`, m.Spec.Mixing, name)
		}
		if err := readConcentration(target, text); err != nil {
			return fmt.Errorf("concentration %q: %w", name, err)
		}
	}
	var err error
	if m.Prior, err = kernel.PaperPrior(m.Kernel, file.Base, &m.Obs.Space, sample); err != nil {
		return fmt.Errorf("base: %w", err)
	}
	return nil
}

// MaxConcentration bounds a prior's mean, as each sweep draws about that many empty clusters.
const MaxConcentration = 1e4

func readConcentration(c *mixing.Concentration, text []byte) error {
	var given struct{ Fixed, Shape, Rate *float64 }
	if err := kernel.DecodeStrict(text, &given); err != nil {
		return err
	}
	valid := given.Fixed == nil
	if given.Shape != nil {
		c.Shape = *given.Shape
	}
	if given.Rate != nil {
		c.Rate = *given.Rate
	}
	if given.Fixed != nil {
		*c, valid = mixing.Concentration{Fixed: *given.Fixed}, given.Shape == nil && given.Rate == nil
	}
	if !valid || c.Fixed <= 0 && min(c.Shape, c.Rate) <= 0 || c.Mean() > MaxConcentration {
		return fmt.Errorf(`give either "fixed", or "shape" and "rate", above 0 and with a mean of at most %g`, MaxConcentration)
	}
	return nil
}

// Describe states the priors in words.
func (m *Model) Describe() string {
	text := fmt.Sprintf("In the base measure, %v.", m.Prior)
	for _, c := range m.Mixing.Parameters() {
		text += fmt.Sprintf(" The concentration %s is %v.", c.Name, c.Concentration)
	}
	return text
}
