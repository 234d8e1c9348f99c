package model

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/space"
)

const (
	gaussian = kernel.GaussianName
	gamma    = kernel.ProjectedGammaName
	vonMises = kernel.VonMisesName
)

// build returns a model of four rows in two groups, and of two columns if it is Gaussian.
// The prior is Default, Paper or the text of a file.
func build(kernelName string, mix mixing.Kind, prior string, expect float64) (*Model, error) {
	obs := &space.Observations{
		Space:  space.Space{Kind: space.Angles, Columns: []string{"x"}, Unit: space.Degrees},
		Values: [][]float64{{10, 20, 35, 70}}, Row: []int32{1, 2, 3, 4}, Group: []int32{0, 0, 1, 1}, Groups: []string{"a", "b"},
	}
	if kernelName == gaussian {
		obs.Space = space.Space{Kind: space.Values, Columns: []string{"x", "y"}, Centre: []float64{30, 2}, Scale: []float64{20, 2}}
		obs.Values = append(obs.Values, []float64{1, 4, 2, 3})
	}
	obs.Geometry, _ = kernel.Geometry(kernelName, obs.Kind, len(obs.Columns))
	spec := Spec{Kernel: kernelName, Mixing: mix, Sampler: Default, Prior: prior, ExpectComponents: expect}
	if prior != Default && prior != Paper {
		spec.Prior, spec.PriorJSON, spec.PriorPath = File, []byte(prior), "p.json"
	}
	return New(obs, spec)
}

func mustBuild(t *testing.T, kernelName string, mix mixing.Kind, prior string, expect float64) *Model {
	t.Helper()
	m, err := build(kernelName, mix, prior, expect)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAFileChangesOnlyWhatItNames(t *testing.T) {
	nothing := func(*Resolved) {}
	for _, c := range []struct {
		kernel     string
		mixing     mixing.Kind
		file, from string
		change     func(*Resolved)
	}{
		{gaussian, mixing.DP, `{"concentration": {"M": {"shape": 1, "rate": 4}}}`, Default, nothing},
		{gamma, mixing.DP, "\ufeff{}", Default, nothing},
		{gamma, mixing.DP, "\xff\xfe{\x00}\x00", Default, nothing},
		{gamma, mixing.DP, `{"from": "default", "base": {"alpha": {}}, "concentration": null}`, Default, nothing},
		{vonMises, mixing.Single, `{"base": {}, "concentration": {}}`, Default, nothing},
		{gaussian, mixing.HDP, `{"from": "paper"}`, Paper, nothing},
		{gamma, mixing.DP, `{"from": "paper", "concentration": {"M": {"rate": 3}}}`, Paper, func(r *Resolved) { r.Gamma.Rate = 3 }},
		{gamma, mixing.HDP, `{"concentration": {"gamma": {"shape": 2}}}`, Default, func(r *Resolved) { r.Gamma.Shape = 2 }},
		{vonMises, mixing.HDP, `{"concentration": {"alpha": {"fixed": 2}}}`, Default, func(r *Resolved) { r.Alpha = mixing.Concentration{Fixed: 2} }},
		{gaussian, mixing.DP, `{"base": {"kappa0": 0.3}}`, Default, func(r *Resolved) { r.Base.NIW.Kappa = 0.3 }},
		{gaussian, mixing.DP, `{"base": {"nu0": 1.5, "m0": [50, 1]}}`, Default, func(r *Resolved) { r.Base.NIW.Nu, r.Base.NIW.Mean = 1.5, []float64{1, -0.5} }},
		{gaussian, mixing.DP, `{"base": {"psi0": [[400, 20], [20, 8]]}}`, Default, func(r *Resolved) {
			r.Base.NIW.Psi, r.Base.Measured.Floor = []float64{1, 0.5, 0.5, 2}, []float64{0, 0}
		}},
		{gaussian, mixing.DP, `{"from": "paper", "base": {"nu0": 7}}`, Paper, func(r *Resolved) { r.Base.NIW.Nu = 7 }},
		{gamma, mixing.DP, `{"base": {"beta": {"rate": 3}}}`, Default, func(r *Resolved) {
			r.Base = kernel.Base{Gammas: &kernel.Gammas{Shape: kernel.GammaLaw{Shape: 1, Rate: 0.05}, Rate: kernel.GammaLaw{Shape: 1, Rate: 3}}}
		}},
	} {
		got, want := mustBuild(t, c.kernel, c.mixing, c.file, 0), mustBuild(t, c.kernel, c.mixing, c.from, 0).Resolved
		if c.change(&want); !reflect.DeepEqual(got.Resolved, want) {
			t.Errorf("%s gives %s", c.file, got.Describe())
		}
		if got.Spec.FromPaper() != (c.from == Paper) {
			t.Errorf("%s starts from the wrong priors", c.file)
		}
	}
}

func TestPriorsInWords(t *testing.T) {
	for _, c := range []struct {
		kernel      string
		mixing      mixing.Kind
		prior, want string
	}{
		{gamma, mixing.DP, Paper, "each shape is Gamma(1, 0.05), the first rate is 1 and each other rate is Gamma(1, 0.05). The concentration M is Gamma(2, 8)."},
		{gaussian, mixing.DP, Paper, "m0 = 0, kappa0 = 0.1, nu0 = 4 and Psi0 = [1 0 0 1] by rows. The concentration M is Gamma(1, 1)."},
		{vonMises, mixing.HDP, Paper, "Gamma(1.5, b) with b learned. The concentration alpha is Gamma(1, 1). The concentration gamma is Gamma(1, 1)."},
		{gaussian, mixing.Single, `{"base": {"m0": [50, 1], "nu0": 3}}`, "m0 = [1 -0.5], kappa0 learned, nu0 = 3 and Psi0 learned."},
	} {
		if got := mustBuild(t, c.kernel, c.mixing, c.prior, 0).Describe(); !strings.HasSuffix(got, c.want) {
			t.Errorf("got %q, want it to end %q", got, c.want)
		}
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	jargon := regexp.MustCompile(` json:|Go |struct|float64|model\.|unmarshal|interface`)
	for _, c := range []struct{ kernel, file, want string }{
		{gamma, " \n", "it is empty"},
		{gamma, "{\n\"base\": {},\n}", "not JSON (line 3"},
		{gamma, `{"base": [1, 2`, "not JSON"},
		{gamma, `{} {}`, "not JSON"},
		{gamma, `[]`, `it must be an object of keys in braces: choose from "base", "concentration" and "from"`},
		{gamma, `null`, "must be an object"},
		{gamma, `{"M": 1}`, `there is no key "M": choose from "base"`},
		{gamma, `{"from": "book"}`, `give "default" or "paper"`},
		{gamma, `{"from": true}`, `"from" must be text`},
		{gamma, `{"concentration": {"gamma": {}}}`, `no key "concentration.gamma": choose from "M"`},
		{gamma, `{"concentration": {"M": 1}}`, `"concentration.M" must be an object of keys in braces: choose from "fixed", "rate" and "shape"`},
		{gamma, `{"concentration": {"M": {"fixed": "1"}}}`, `"concentration.M.fixed" must be a number above 0`},
		{gamma, `{"concentration": {"M": {"fixed": 1, "rate": 2}}}`, `"concentration.M" needs either`},
		{gamma, `{"concentration": {"M": {"rate": 1e-9}}}`, "a mean of at most 10000"},
		{gamma, `{"base": {"alfa": {}}}`, `no key "base.alfa": choose from "alpha" and "beta"`},
		{gamma, `{"base": {"alpha": {"scale": 1}}}`, `no key "base.alpha.scale"`},
		{gamma, `{"base": {"alpha": {"shape": 0}}}`, `"base.alpha.shape" must be a number above 0`},
		{gamma, `{"base": {"beta": {"rate": 1e999}}}`, `"base.beta.rate" must be a number`},
		{gaussian, `{"base": {"m0": 3}}`, `"base.m0" must be a list of numbers`},
		{gaussian, `{"base": {"m0": [1, null]}}`, `"base.m0" must be a list of numbers`},
		{gaussian, `{"base": {"m0": [1]}}`, "one number for each column, 2 in all"},
		{gaussian, `{"base": {"m0": [1, 1e300]}}`, "too extreme"},
		{gaussian, `{"base": {"kappa0": 0}}`, `"base.kappa0" must be a number above 0`},
		{gaussian, `{"base": {"nu0": 1}}`, `"base.nu0" must be above 1`},
		{gaussian, `{"base": {"psi0": [1, 1]}}`, "list of rows"},
		{gaussian, `{"base": {"psi0": []}}`, "2 by 2"},
		{gaussian, `{"base": {"psi0": [[1, 0], [0]]}}`, "2 by 2"},
		{gaussian, `{"base": {"psi0": [[1, 0], [0, 1], [0, 0]]}}`, "2 by 2"},
		{gaussian, `{"base": {"psi0": [[1, 0.5], [0, 1]]}}`, "symmetric"},
		{gaussian, `{"base": {"psi0": [[1, 2], [2, 1]]}}`, "positive definite"},
		{vonMises, `{"base": {"kappa": 2}}`, `no key "base.kappa": remove it`},
	} {
		_, err := build(c.kernel, mixing.DP, c.file, 0)
		if _, ok := errors.AsType[*input.Error](err); !ok || !strings.HasPrefix(err.Error(), "p.json: ") ||
			!strings.Contains(err.Error(), c.want) || jargon.MatchString(err.Error()) {
			t.Errorf("%q: got %v, want a plain input error with %q", c.file, err, c.want)
		}
	}
}

func TestExpectComponentsJoinsAFile(t *testing.T) {
	m := mustBuild(t, gaussian, mixing.HDP, `{"base": {"kappa0": 1}, "concentration": {"alpha": {"fixed": 3}}}`, 2.5)
	if r := m.Resolved; r.Alpha.Fixed != 3 || r.Base.NIW.Kappa != 1 || r.Gamma.Mean() < 1 || m.Mixing.Parameters()[1].Concentration != r.Gamma {
		t.Error(m.Describe())
	}
	for expect, prior := range map[float64]string{2: `{"concentration": {"M": {"shape": 2}}}`, math.NaN(): Default, 5: Paper} {
		_, err := build(gamma, mixing.DP, prior, expect)
		if _, ok := errors.AsType[*input.Error](err); !ok || !strings.HasPrefix(err.Error(), "Options.ExpectComponents is ") {
			t.Errorf("%v with %s: got %v", expect, prior, err)
		}
	}
}

func TestAlikeOverlooksOnlyTheLastDigits(t *testing.T) {
	for want, changes := range map[bool][]func(*Resolved){
		true: {func(r *Resolved) { r.Probes[1].Point[0] *= 1 + 1e-13 }, func(r *Resolved) { r.Base.NIW.Mean[0] = 1e-16 }},
		false: {
			func(r *Resolved) { r.Base.NIW.NuSD *= 1 + 1e-6 }, func(r *Resolved) { r.Base.NIW = nil },
			func(r *Resolved) { r.Probes = r.Probes[:1] }, func(r *Resolved) { r.Probes[0].Name = "" },
		},
	} {
		for i, change := range changes {
			a, b := mustBuild(t, gaussian, mixing.DP, Default, 0).Resolved, mustBuild(t, gaussian, mixing.DP, Default, 0).Resolved
			if change(&b); Alike(a, b) != want || Alike(b, a) != want {
				t.Errorf("change %d: want %t", i, want)
			}
		}
	}
}
