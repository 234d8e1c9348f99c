package posterior

import (
	"math"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A Value is one parameter of one component in one draw, in the user's units.
type Value struct {
	Name  string // such as "weight", "mean[mass]" or "shape[sand]": see docs/commands.md
	Value float64
}

// location names the one parameter that wraps round, for circular and axial data.
const location = "location"

// parameters returns the pooled weight of an atom, and its kernel's parameters.
func (p *Posterior) parameters(m *mixture, k int) []Value {
	values := []Value{{"weight", m.weights(Pooled)[k]}}
	add := func(name string, value float64) { values = append(values, Value{name, value}) }
	each := func(name string, of []string, numbers []float64) {
		for c, x := range numbers {
			add(name+"["+of[c]+"]", x)
		}
	}
	natural, names := kernel.ToNatural(p.kernel, m.atom(k)), p.coordinateNames()
	u, x := make([]float64, p.kernel.Dim()), make([]float64, len(p.obs.Columns))
	p.kernel.Centre(u, m.atom(k))
	p.obs.FromKernel(x, u)
	switch p.obs.Geometry {
	case space.Euclidean:
		inUnits(natural, 0, &p.obs.Space)
	case space.Orthant:
		each("centre", p.obs.Columns, x)
		each("shape", names, natural.Alpha)
		each("rate", names, natural.Beta)
		for c := len(names) - 1; c > 0; c-- {
			names[c] = "log(" + names[c] + "/" + names[0] + ")"
		}
		names = names[1:]
	case space.Circle:
		if u[0] = natural.Mu[0]; len(natural.Mu) > 1 {
			u[0] = math.Atan2(natural.Mu[1], natural.Mu[0])
		}
		p.obs.FromKernel(x, u)
		if add(location, x[0]); len(natural.Mu) == 1 {
			add("kappa", natural.Kappa)
			break
		}
		if each("mu", []string{"1", "2"}, natural.Mu); p.kernel.Params() > len(natural.Mu) {
			add("lambda", natural.Lambda)
		}
	}
	if g := p.obs.Given; g != nil {
		inUnits(natural, len(names), &g.Space)
		names = append(names, g.Columns...)
	}
	each("mean", names, natural.Mean)
	for i, row := range natural.Cov {
		add("sd["+names[i]+"]", math.Sqrt(row[i]))
	}
	for i, row := range natural.Cov {
		for j := i; j < len(row); j++ {
			add("cov["+names[i]+","+names[j]+"]", row[j])
		}
	}
	return values
}

// inUnits undoes the standardising of a Gaussian's coordinates from the first on, which are the columns of s.
func inUnits(natural kernel.Natural, first int, s *space.Space) {
	for c, scale := range s.Scale {
		natural.Mean[first+c] = s.Centre[c] + scale*natural.Mean[first+c]
		for other, row := range natural.Cov {
			row[first+c] *= scale
			natural.Cov[first+c][other] *= scale
		}
	}
}

// coordinateNames returns the columns, or for angles the numbers of their direction's coordinates.
func (p *Posterior) coordinateNames() (names []string) {
	for c := range p.obs.Dim() {
		if p.obs.Kind == space.Angles {
			names = append(names, strconv.Itoa(c+1))
		} else {
			names = append(names, p.obs.Columns[c])
		}
	}
	return names
}
