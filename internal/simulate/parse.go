package simulate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A description is the JSON form of a mixture, which docs/commands.md explains.
type description struct {
	Kind       space.Kind
	Columns    []string
	Unit       space.Unit
	Kernel     string
	Rows       int
	Components []component
	Groups     []group
}

type component struct {
	Weight          *float64
	Alpha, Beta     []float64
	Mean            []float64
	Cov             [][]float64
	Mu              []float64
	Lambda          *float64
	Location, Kappa *float64
}

type group struct {
	Name    string
	Share   *float64
	Weights []float64
}

// DefaultKernel returns the name of the kernel that suits a kind of data.
func DefaultKernel(kind space.Kind) string {
	switch kind {
	case space.Values:
		return kernel.GaussianName
	case space.Circular, space.Axial:
		return kernel.VonMisesName
	}
	return kernel.ProjectedGammaName
}

// Parse returns the mixture that a JSON document describes. Every error is a *input.Error.
func Parse(document []byte) (*Mixture, error) {
	var d description
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return nil, input.Errorf("the model is not valid JSON of a mixture: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, input.Errorf("the model is not valid JSON of a mixture: something follows it")
	}
	d.Kernel = cmp.Or(d.Kernel, DefaultKernel(d.Kind))
	m := &Mixture{Columns: d.Columns, Rows: d.Rows}
	for _, step := range []func(*Mixture) error{d.setSpace, d.setAtoms, d.setWeights} {
		if err := step(m); err != nil {
			return nil, input.Errorf("the model is not valid: %w", err)
		}
	}
	return m, nil
}

func (d *description) setSpace(m *Mixture) error {
	angular := slices.Contains([]space.Kind{space.Angles, space.Circular, space.Axial}, d.Kind)
	names := append([]string{"group", "label"}, d.Columns...)
	switch {
	case !angular && !slices.Contains([]space.Kind{space.Directions, space.Parts, space.Values}, d.Kind):
		return errors.New(`"kind" must be angles, directions, parts, circular, axial or values`)
	case angular && d.Unit != space.Degrees && d.Unit != space.Radians:
		return errors.New(`angles need a "unit", deg or rad`)
	case len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names):
		return errors.New(`"columns" must differ from each other, and from group and label`)
	case d.Rows < 0 || d.Rows > table.MaxRows:
		return fmt.Errorf(`"rows" must be from 1 to %d`, table.MaxRows)
	}
	if err := (space.Spec{Kind: d.Kind, Columns: d.Columns, Unit: d.Unit}).Check(); err != nil {
		return err
	}
	geometry, err := kernel.Geometry(d.Kernel, d.Kind, len(d.Columns))
	if err != nil {
		return err
	}
	m.space = space.Space{Kind: d.Kind, Columns: d.Columns, Unit: d.Unit, Geometry: geometry}
	if d.Kind == space.Values {
		m.space.Centre, m.space.Scale = make([]float64, len(d.Columns)), slices.Repeat([]float64{1}, len(d.Columns))
	}
	m.kernel, err = kernel.New(d.Kernel, m.space.Dim())
	return err
}

func (d *description) setAtoms(m *Mixture) error {
	if len(d.Components) == 0 {
		return errors.New(`it needs at least one entry in "components"`)
	}
	for k, c := range d.Components {
		natural, err := c.natural(d.Kernel, &m.space)
		var atom kernel.Atom
		if err == nil {
			atom, err = kernel.FromNatural(m.kernel, natural)
		}
		if err != nil {
			return fmt.Errorf("component %d: %w", k+1, err)
		}
		m.atoms = append(m.atoms, atom)
	}
	return nil
}

// natural checks that a component gives its kernel's parameters and no others.
func (c *component) natural(name string, s *space.Space) (kernel.Natural, error) {
	var given []string
	for key, present := range map[string]bool{
		"alpha": c.Alpha != nil, "beta": c.Beta != nil, "mean": c.Mean != nil, "cov": c.Cov != nil,
		"mu": c.Mu != nil, "lambda": c.Lambda != nil, "location": c.Location != nil, "kappa": c.Kappa != nil,
	} {
		if present {
			given = append(given, key)
		}
	}
	slices.Sort(given)
	needed := map[string][]string{
		kernel.ProjectedGammaName:           {"alpha", "beta"},
		kernel.LogisticNormalName:           {"cov", "mean"},
		kernel.GaussianName:                 {"cov", "mean"},
		kernel.VonMisesName:                 {"kappa", "location"},
		kernel.TruncatedVonMisesName:        {"kappa", "location"},
		kernel.ProjectedNormalName:          {"mu"},
		kernel.TruncatedProjectedNormalName: {"lambda", "mu"},
	}[name]
	if !slices.Equal(given, needed) {
		return kernel.Natural{}, fmt.Errorf("the %s kernel takes %q, not %q", name, needed, given)
	}
	natural := kernel.Natural{Alpha: c.Alpha, Beta: c.Beta, Mean: c.Mean, Cov: c.Cov, Mu: c.Mu, Lambda: orOne(c.Lambda)}
	if c.Location != nil {
		natural.Mu, natural.Kappa = make([]float64, 1), *c.Kappa
		s.ToKernel(natural.Mu, []float64{*c.Location})
	}
	return natural, nil
}

func (d *description) setWeights(m *Mixture) error {
	var common []float64
	for _, c := range d.Components {
		common = append(common, orOne(c.Weight))
	}
	if !normalise(common) {
		return errors.New(`a component's "weight" cannot be negative, and one must be positive`)
	}
	if len(d.Groups) == 0 {
		m.shares, m.weights = []float64{1}, [][]float64{common}
		return nil
	}
	for j, g := range d.Groups {
		switch {
		case g.Name == "" || slices.Contains(m.Groups, g.Name):
			return fmt.Errorf(`group %d needs a "name" of its own`, j+1)
		case g.Weights == nil:
			g.Weights = common
		case len(g.Weights) != len(common) || !normalise(g.Weights):
			return fmt.Errorf(`group %q needs %d "weights", none negative and one positive`, g.Name, len(common))
		}
		m.Groups, m.shares, m.weights = append(m.Groups, g.Name), append(m.shares, orOne(g.Share)), append(m.weights, g.Weights)
	}
	if !normalise(m.shares) {
		return errors.New(`a group's "share" cannot be negative, and one must be positive`)
	}
	return nil
}

func orOne(x *float64) float64 {
	if x == nil {
		return 1
	}
	return *x
}

// normalise scales weights to sum to 1, and reports whether that is possible.
func normalise(weights []float64) bool {
	total := vec.Sum(weights)
	if slices.Min(weights) < 0 || total == 0 || math.IsInf(total, 1) {
		return false
	}
	for i := range weights {
		weights[i] /= total
	}
	return true
}
