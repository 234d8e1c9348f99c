package kernel

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/space"
)

func checkError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got error %v, want one with %q", input, err, want)
	}
}

func TestGeometryNamesTheKernelsThatSuit(t *testing.T) {
	for _, c := range []struct {
		name    string
		kind    space.Kind
		columns int
		want    space.Geometry
		fault   string
	}{
		{ProjectedGammaName, space.Angles, 3, space.Orthant, ""},
		{TruncatedVonMisesName, space.Angles, 1, space.Circle, ""},
		{ProjectedNormalName, space.Axial, 1, space.Circle, ""},
		{GaussianName, space.Values, 4, space.Euclidean, ""},
		{VonMisesName, space.Angles, 2, "", "use projected-gamma"},
		{TruncatedVonMisesName, space.Circular, 1, "", "use von-mises or projected-normal"},
		{VonMisesName, space.Circular, 2, "", "take one column"},
		{"normal", space.Values, 1, "", "choose from projected-gamma, logistic-normal, gaussian"},
	} {
		got, err := Geometry(c.name, c.kind, c.columns)
		if c.fault != "" {
			checkError(t, fmt.Sprint(c), err, c.fault)
		} else if got != c.want || err != nil {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}

func TestNewRefusesImpossibleDimensions(t *testing.T) {
	for name, dim := range map[string]int{ProjectedGammaName: 1, GaussianName: 0, VonMisesName: 2} {
		_, err := New(name, dim)
		checkError(t, name, err, "cannot have")
	}
}

func TestFromNaturalRefusesBadParameters(t *testing.T) {
	type list = []float64
	for _, c := range []struct {
		k    Kernel
		p    Natural
		want string
	}{
		{projectedGamma{2}, Natural{}, "one positive number"},
		{projectedGamma{2}, Natural{Alpha: list{1, 1}, Beta: list{1, math.NaN()}}, "one positive number"},
		{projectedGamma{2}, Natural{Alpha: list{1, 1e13}, Beta: list{1, 1}}, "too extreme"},
		{gaussian{d: 2}, Natural{Mean: list{0, 0}, Cov: [][]float64{{1, 1}, {1, 1}}}, "positive definite"},
		{gaussian{d: 1}, Natural{Mean: list{math.Inf(1)}, Cov: [][]float64{{1}}}, "too extreme"},
		{vonMises{}, Natural{Mu: list{0}, Kappa: -1}, "kappa between"},
		{vonMises{}, Natural{Mu: list{math.NaN()}, Kappa: 1}, "too extreme"},
		{projectedNormal{}, Natural{Mu: list{1, 1}, Lambda: 2}, "lambda is 1"},
		{truncatedProjectedNormal{}, Natural{Mu: list{1, 1}}, "lambda above 0"},
		{truncatedProjectedNormal{}, Natural{Mu: list{1e4, 1e4}, Lambda: 1e8}, "too extreme"},
	} {
		_, err := FromNatural(c.k, c.p)
		checkError(t, fmt.Sprint(c.p), err, c.want)
	}
}
