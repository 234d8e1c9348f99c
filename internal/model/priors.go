package model

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// MaxConcentration bounds a prior's mean, as each sweep draws about that many empty components.
const MaxConcentration = 1e4

// FromPaper reports whether the priors start from the papers' and not from the defaults.
func (s Spec) FromPaper() bool {
	// A fault in the file is reported when the model is made.
	file, _ := s.priorFile()
	return s.Prior == Paper || file.from == Paper
}

// AsksForGammas reports whether the priors or the sampler are those that the paper gives the projected Gamma.
func (s Spec) AsksForGammas() bool {
	file, _ := s.priorFile()
	return s.FromPaper() || file.base != nil || s.Sampler == Paper
}

// A priorFile says which priors to start from, and what to change in them.
type priorFile struct {
	from                string
	base, concentration []byte
}

func (s Spec) priorFile() (priorFile, error) {
	file := priorFile{from: Default}
	if s.Prior != File {
		return file, nil
	}
	err := readJSON(s.PriorJSON, keys{"from": &file.from, "base": &file.base, "concentration": &file.concentration})
	if err == nil && file.from != Default && file.from != Paper {
		err = fmt.Errorf(`"from" is %q: give "default" or "paper"`, file.from)
	}
	return file, err
}

// resolve finds the priors: those of the rules, then a file's changes, then ExpectComponents.
func (m *Model) resolve(r Rules) error {
	base, concentrations := r.priors(m.Spec.Kernel, m.Obs.JointDimension(), m.Spec.FromPaper())
	m.Resolved = Resolved{Base: base, ProbeRule: r.Probes}
	for _, p := range m.Mixing.Parameters() {
		m.setConcentration(p, concentrations[p.Name])
	}
	var named []string
	file, err := m.Spec.priorFile()
	if err == nil {
		named, err = m.readConcentrations(file.concentration)
	}
	if err == nil {
		err = m.readBase(file.base, r.PaperGammas)
	}
	if err != nil {
		return input.Errorf("%s: %v", cmp.Or(m.Spec.PriorPath, "the prior file"), err)
	}
	if m.Spec.ExpectComponents == 0 {
		return nil
	}
	solved, err := mixing.Expect(m.Mixing, m.Sizes, m.Spec.ExpectComponents, MaxConcentration, named)
	if err != nil {
		return input.Errorf("Options.ExpectComponents is %v, but %v", m.Spec.ExpectComponents, err)
	}
	for _, p := range solved {
		m.setConcentration(p, p.Concentration)
	}
	return nil
}

func (m *Model) setConcentration(p mixing.Parameter, c mixing.Concentration) {
	if p.Local {
		m.Resolved.Alpha = c
	} else {
		m.Resolved.Gamma = c
	}
	m.Mixing, _ = mixing.New(m.Spec.Mixing, m.Resolved.Gamma, m.Resolved.Alpha)
}

// readConcentrations changes the concentrations that text names, and returns their names.
func (m *Model) readConcentrations(text []byte) (named []string, err error) {
	parameters := m.Mixing.Parameters()
	given, known := make([]mixing.Concentration, len(parameters)), keys{}
	for i, p := range parameters {
		known[p.Name] = keys{"fixed": (*positive)(&given[i].Fixed), "shape": (*positive)(&given[i].Shape), "rate": (*positive)(&given[i].Rate)}
	}
	if err := readValue(text, "concentration", known); err != nil {
		return nil, err
	}
	for i, p := range parameters {
		c := given[i]
		if c == (mixing.Concentration{}) {
			continue
		}
		if c.Fixed == 0 {
			c.Shape, c.Rate = cmp.Or(c.Shape, p.Shape), cmp.Or(c.Rate, p.Rate)
		}
		if !validConcentration(c) {
			return nil, fmt.Errorf(`"concentration.%s" needs either "fixed", or "shape" and "rate", with a mean of at most %g`, p.Name, MaxConcentration)
		}
		m.setConcentration(p, c)
		named = append(named, p.Name)
	}
	return named, nil
}

func validConcentration(c mixing.Concentration) bool {
	fixed := c.Shape == 0 && c.Rate == 0 && c.Fixed >= kernel.MinSetting
	learned := c.Fixed == 0 && vec.Within([]float64{c.Shape, c.Rate}, kernel.MinSetting, kernel.MaxSetting)
	return (fixed || learned) && c.Mean() <= MaxConcentration
}

// readBase changes the settings of the base measure that text names.
func (m *Model) readBase(text []byte, paper kernel.Gammas) error {
	switch m.Spec.Kernel {
	case kernel.GaussianName:
		return m.readNIW(text)
	case kernel.ProjectedGammaName:
		// Only the paper's form of the base has shapes and rates, so naming one chooses that form.
		var given kernel.Gammas
		laws := func(g *kernel.Gammas) keys { return keys{"alpha": gammaKeys(&g.Shape), "beta": gammaKeys(&g.Rate)} }
		if err := readValue(text, "base", laws(&given)); err != nil || given == (kernel.Gammas{}) {
			return err
		}
		m.Resolved.Base = kernel.Base{Gammas: &paper}
		return readValue(text, "base", laws(&paper))
	}
	return readValue(text, "base", keys{})
}

func gammaKeys(g *kernel.GammaLaw) keys {
	return keys{"shape": (*positive)(&g.Shape), "rate": (*positive)(&g.Rate)}
}

// readNIW reads settings in the data's units, and standardises them.
func (m *Model) readNIW(text []byte) error {
	n, d := m.Resolved.Base.NIW, m.Kernel.Dim()
	var mean []float64
	var psi [][]float64
	if err := readValue(text, "base", keys{"m0": &mean, "kappa0": (*positive)(&n.Kappa), "nu0": (*positive)(&n.Nu), "psi0": &psi}); err != nil {
		return err
	}
	if n.Nu != 0 && n.Nu <= float64(d-1) {
		return fmt.Errorf(`"base.nu0" must be above %d, one less than the number of columns`, d-1)
	}
	if m.Joint != nil && (mean != nil || psi != nil) {
		return errors.New(`"base.m0" and "base.psi0" cannot go with Options.Given: leave them out`)
	}
	if mean != nil {
		if len(mean) != d {
			return fmt.Errorf(`"base.m0" must have one number for each column, %d in all`, d)
		}
		m.Obs.ToKernel(n.Mean, mean)
	}
	if psi != nil {
		var ok bool
		if n.Psi, _, ok = kernel.Flatten(psi, d); !ok {
			return fmt.Errorf(`"base.psi0" must be a symmetric positive definite matrix, %d by %[1]d`, d)
		}
		for i := range n.Psi {
			n.Psi[i] /= m.Obs.Scale[i/d] * m.Obs.Scale[i%d]
		}
	}
	if m.Resolved.Base.Check(m.Kernel) != nil {
		return errors.New(`"base.m0" or "base.psi0" is too extreme to compute with: give them in the data's units`)
	}
	return nil
}
