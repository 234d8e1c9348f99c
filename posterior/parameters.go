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
		natural.Mean = x
		for i, row := range natural.Cov {
			for j := range row {
				row[j] *= p.obs.Scale[i] * p.obs.Scale[j]
			}
		}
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

// coordinateNames returns the columns, or for angles the numbers of their direction's coordinates.
func (p *Posterior) coordinateNames() (names []string) {
	for c := range p.kernel.Dim() {
		if p.obs.Kind == space.Angles {
			names = append(names, strconv.Itoa(c+1))
		} else {
			names = append(names, p.obs.Columns[c])
		}
	}
	return names
}
