package kernel

import (
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/words"
)

// The names by which users choose a kernel.
const (
	ProjectedGammaName           = "projected-gamma"
	LogisticNormalName           = "logistic-normal"
	GaussianName                 = "gaussian"
	VonMisesName                 = "von-mises"
	ProjectedNormalName          = "projected-normal"
	TruncatedProjectedNormalName = "truncated-projected-normal"
	TruncatedVonMisesName        = "truncated-von-mises"
)

type entry struct {
	name     string
	geometry space.Geometry
	kinds    []space.Kind
	build    func(dim int) family
}

// A family is a kernel together with the ways to set it up.
type family interface {
	Kernel
	fromNatural(a Atom, p Natural) error
	natural(a Atom) Natural
	// measure returns what the base measure b takes from the data.
	measure(s Sample, b Base) Measures
}

var (
	orthantKinds = []space.Kind{space.Angles, space.Directions, space.Parts}
	circleKinds  = []space.Kind{space.Angles, space.Circular, space.Axial}
	arcKinds     = []space.Kind{space.Angles}
)

var registry = []entry{
	{ProjectedGammaName, space.Orthant, orthantKinds, func(d int) family { return projectedGamma{d} }},
	{LogisticNormalName, space.Orthant, orthantKinds, newLogisticNormal},
	{GaussianName, space.Euclidean, []space.Kind{space.Values}, newGaussian},
	{VonMisesName, space.Circle, circleKinds, func(int) family { return vonMises{} }},
	{ProjectedNormalName, space.Circle, circleKinds, func(int) family { return projectedNormal{} }},
	{TruncatedProjectedNormalName, space.Circle, arcKinds, func(int) family { return truncatedProjectedNormal{} }},
	{TruncatedVonMisesName, space.Circle, arcKinds, func(int) family { return truncatedVonMises{} }},
}

// Names lists the kernels.
func Names() []string {
	var names []string
	for _, e := range registry {
		names = append(names, e.name)
	}
	return names
}

func find(name string) (entry, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return entry{}, input.Errorf("there is no kernel %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return registry[i], nil
}

func (e entry) suits(kind space.Kind, columns int) bool {
	return slices.Contains(e.kinds, kind) && (e.geometry != space.Circle || columns == 1)
}

// Geometry returns the coordinates in which the named kernel sees such data.
func Geometry(name string, kind space.Kind, columns int) (space.Geometry, error) {
	e, err := find(name)
	if err != nil || e.suits(kind, columns) {
		return e.geometry, err
	}
	var others []string
	for _, other := range registry {
		if other.suits(kind, columns) {
			others = append(others, other.name)
		}
	}
	if others == nil {
		return "", input.Errorf("%s data take one column, not %d", kind, columns)
	}
	return "", input.Errorf("the %s kernel cannot fit %s with %s: use %s",
		name, kind.Setting(), words.Count(columns, "column"), strings.Join(others, " or "))
}

// New returns the named kernel for points with dim coordinates.
func New(name string, dim int) (Kernel, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	if dim < 1 || e.geometry == space.Orthant && dim < 2 || e.geometry == space.Circle && dim != 1 {
		return nil, input.Errorf("the %s kernel cannot have %d coordinate(s)", name, dim)
	}
	return e.build(dim), nil
}
