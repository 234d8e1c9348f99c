package sampler

import (
	"fmt"
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/space"
)

// These are joint-distribution tests (Geweke 2004). A state and data drawn from the
// prior are a draw from that data's posterior, so right moves leave the distribution
// of any function of both unchanged. Replicates are independent, so the standard
// error of the mean change is exact, however slowly a chain would mix.

type jointCase struct {
	name    string
	kernel  string
	kind    space.Kind
	columns int
	mixing  mixing.Kind
	rows    int
	// step rounds the data. With mixed, every other row stays exact.
	step  float64
	mixed bool
	// coarse, if set, is a step that some rows prefer. With heap, some are also written as that step.
	coarse float64
	heap   bool
	// missing and limited are the chances that a cell is blank, and that it is held against a limit. given counts covariates.
	missing, limited float64
	given            int
	// local makes the moves without labels work in neighbourhoods.
	local bool
	// prior is a prior file, or empty for the default prior.
	prior string
	paper bool
	// pooled holds every row in a cell that can be, as for counted data.
	pooled bool
	// rates, if set, picks the moves under test.
	rates      rates
	replicates int
	// hyperSteps, if set, part the replicates' hyperparameters, for a prior under which they move slowly.
	hyperSteps int
	// pathStep, if set, is a step size large enough that trajectories need their correction.
	pathStep float64
}

const (
	pg     = kernel.ProjectedGammaName
	ln     = kernel.LogisticNormalName
	sixth  = math.Pi / 12 // of the quadrant
	gammas = `{"from": "paper", "base": {"alpha": {"shape": 3, "rate": 0.7}, "beta": {"shape": 3, "rate": 2}}, "concentration": {"M": {"shape": 2, "rate": 2}}}`
	// overlapping gives Gaussians of three dimensions about the same mean.
	overlapping = `{"base": {"kappa0": 3, "nu0": 4.5}, "concentration": {"gamma": {"fixed": 3}, "alpha": {"fixed": 3}}}`
	crowded     = `{"base": {"kappa0": 3, "nu0": 4.5}, "concentration": {"M": {"fixed": 2}}}`
	heavier     = `{"from": "paper", "base": {"alpha": {"shape": 3, "rate": 2}, "beta": {"shape": 3, "rate": 2}}}`
)

func jointCases() []jointCase {
	splits := rates{"split and merge": 4}
	births := rates{"birth and death": 20}
	pairs := rates{"matched pairs": 40}
	paths := rates{"trajectories": 2}
	thinBirths := rates{thinMove: 1, "births among few rows": 20}
	thinPaths := rates{thinMove: 1, "trajectories among few rows": 4}
	cases := []jointCase{
		{name: "allocation", columns: 1, rows: 6, rates: rates{}, replicates: 6000},
		{name: "allocation-groups", columns: 1, rows: 12, mixing: mixing.HDP, rates: rates{}, replicates: 6000},
		{name: "allocation-cells", columns: 1, rows: 100, step: 2 * sixth, prior: gammas, rates: rates{}},
		{name: "atoms", columns: 1, rows: 12, mixing: mixing.Single, rates: rates{}},
		{name: "atoms-cells", columns: 1, rows: 30, step: sixth, mixing: mixing.Single, rates: rates{}},
		{name: "splitmerge", columns: 1, rows: 20, rates: splits},
		{name: "splitmerge-funnel", columns: 3, rows: 10, rates: splits},
		{name: "splitmerge-doubted", kernel: kernel.GaussianName, columns: 2, rows: 50, rates: splits},
		{name: "splitmerge-patience", kernel: kernel.GaussianName, columns: 2, rows: 80, rates: splits, replicates: 600},
		{name: "splitmerge-groups", kernel: kernel.GaussianName, columns: 2, rows: 20, mixing: mixing.HDP, rates: splits},
		{name: "splitmerge-intervals", columns: 1, rows: 20, step: sixth, prior: gammas, rates: splits},
		{name: "splitmerge-intervals-and-points", columns: 1, rows: 20, step: sixth, mixed: true, mixing: mixing.HDP, rates: splits},
		{name: "births", columns: 1, rows: 8, rates: births},
		{name: "births-guided", kernel: kernel.GaussianName, columns: 2, rows: 8, rates: births},
		{name: "births-shifted", columns: 2, rows: 8, rates: births},
		{name: "births-groups", kernel: kernel.GaussianName, columns: 2, rows: 18, mixing: mixing.HDP, rates: births},
		{name: "thin-births", kernel: kernel.GaussianName, columns: 2, rows: 20, prior: crowded, rates: thinBirths},
		{name: "thin-births-groups", columns: 2, rows: 24, mixing: mixing.HDP, rates: thinBirths, replicates: 600},
		{name: "thin-trajectories", kernel: kernel.GaussianName, columns: 2, rows: 30, prior: crowded, rates: thinPaths, replicates: 800},
		{name: "thin-trajectories-groups", kernel: kernel.GaussianName, columns: 3, rows: 30, mixing: mixing.HDP, prior: overlapping, rates: thinPaths, replicates: 600},
		{name: "pairs", columns: 1, rows: 15, rates: pairs},
		{name: "pairs-groups", kernel: kernel.VonMisesName, kind: space.Circular, columns: 1, rows: 15, mixing: mixing.HDP, rates: pairs},
		{name: "shifts", columns: 1, rows: 18, mixing: mixing.HDP, rates: rates{"group shifts": 10}},
		{name: "reweighing", columns: 1, rows: 30, mixing: mixing.HDP, rates: rates{"top-level weights": 40}},
		{name: "reseating", kernel: kernel.GaussianName, columns: 3, rows: 12, mixing: mixing.HDP, prior: overlapping, rates: rates{"reseating": 2}},
		{name: "likeness", kernel: kernel.GaussianName, columns: 3, rows: 15, rates: rates{"likeness of components": 4}, replicates: 800},
		{name: "likeness-alike", kernel: kernel.GaussianName, columns: 4, rows: 8, prior: `{"base": {"nu0": 40}, "concentration": {"M": {"fixed": 3}}}`, rates: rates{"likeness of components": 3}, hyperSteps: 200, replicates: 600},
		{name: "likeness-ratios", kernel: ln, kind: space.Parts, columns: 3, rows: 12, mixing: mixing.HDP, rates: rates{"likeness of components": 4}, replicates: 600},
		{name: "trajectories-gaussian", kernel: kernel.GaussianName, columns: 2, rows: 12, rates: rates{"trajectories": 6}, pathStep: 0.6},
		{name: "trajectories-ratios-groups", kernel: ln, columns: 3, rows: 24, mixing: mixing.HDP, rates: paths, replicates: 600},
		{name: "local-births", kernel: kernel.GaussianName, columns: 2, rows: 8, local: true, rates: births},
		{name: "local-trajectories", kernel: kernel.GaussianName, columns: 2, rows: 6, local: true, pathStep: 0.8, rates: rates{"trajectories": 6}, replicates: 2000},
		{name: "local-groups", kernel: kernel.GaussianName, columns: 2, rows: 18, mixing: mixing.HDP, step: 1.5, local: true, replicates: 400},
		{name: "zeros", kernel: ln, kind: space.Parts, columns: 3, rows: 8, step: 2, rates: rates{}},
		{name: "leaps", kernel: ln, kind: space.Parts, columns: 4, rows: 12, mixing: mixing.HDP, step: 2, rates: rates{"leaps": 2}},
		{name: "slides", kernel: ln, kind: space.Parts, columns: 3, rows: 4, step: 3, rates: rates{"slides": 2}},
		{name: "splitmerge-zeros", kernel: ln, kind: space.Parts, columns: 3, rows: 6, step: 3, rates: splits},
		{name: "boxes-ratios", kernel: ln, columns: 2, rows: 8, step: 2 * sixth, replicates: 600},
		{name: "missing", kernel: kernel.GaussianName, columns: 3, rows: 6, missing: 0.5, rates: rates{}},
		{name: "missing-leaps-groups", kernel: kernel.GaussianName, columns: 2, rows: 12, mixing: mixing.HDP, missing: 0.4, limited: 0.4, rates: rates{"leaps": 2}, replicates: 800},
		{name: "missing-parts", kernel: ln, kind: space.Parts, columns: 4, rows: 6, missing: 0.3, limited: 0.4, replicates: 600},
		{name: "missing-angles", columns: 2, rows: 8, prior: heavier, missing: 0.3, limited: 0.4, rates: rates{}},
		{name: "censored", kernel: kernel.GaussianName, columns: 2, rows: 6, limited: 1, rates: rates{}},
		{name: "censored-intervals", kernel: kernel.GaussianName, columns: 1, rows: 12, limited: 1, pooled: true, rates: rates{}},
		{name: "censored-angle", columns: 1, rows: 12, mixing: mixing.HDP, limited: 0.8, replicates: 300},
		{name: "censored-gamma-parts", kind: space.Parts, columns: 3, rows: 6, prior: heavier, limited: 1, rates: rates{}, replicates: 800},
		{name: "given-parts", kernel: ln, kind: space.Parts, columns: 3, given: 2, rows: 6, step: 2, missing: 0.2, replicates: 800},
		{name: "given-angle-groups", kernel: ln, columns: 1, given: 1, rows: 12, mixing: mixing.HDP, step: 2 * sixth, limited: 0.3, replicates: 400},
		{name: "steps-cells", columns: 1, rows: 30, mixing: mixing.HDP, step: sixth, coarse: 3 * sixth, rates: rates{}},
		{name: "heaps", kernel: kernel.GaussianName, columns: 1, rows: 30, step: 0.5, coarse: 1, heap: true, pooled: true, replicates: 600},
		{name: "heaps-groups", columns: 1, rows: 18, mixing: mixing.HDP, step: sixth, coarse: 2 * sixth, heap: true, rates: rates{}},
		{name: "steps-points", columns: 2, rows: 12, prior: heavier, step: sixth, coarse: 3 * sixth, rates: rates{}},
		{name: "steps-points-gaussian", kernel: kernel.GaussianName, columns: 2, rows: 12, mixing: mixing.HDP, step: 0.5, coarse: 2, replicates: 500},
		{name: "bins-groups", columns: 1, rows: 150, mixing: mixing.HDP, step: sixth / 8, mixed: true, replicates: 200},
		{name: "trajectories", columns: 1, rows: 12, prior: gammas, rates: rates{"trajectories": 6}, replicates: 3000},
		{name: "trajectories-groups", columns: 1, rows: 30, mixing: mixing.HDP, rates: paths},
		{name: "trajectories-rough", columns: 1, rows: 20, prior: gammas, rates: paths, pathStep: 1},
		{name: "cells-coarse", kernel: kernel.VonMisesName, kind: space.Circular, columns: 1, rows: 40, step: math.Pi / 2, replicates: 500},
		{name: "two-angles", columns: 2, rows: 12, prior: gammas},
		{name: "three-angles", columns: 3, rows: 12},
		{name: "two-angles-paper", columns: 2, rows: 8, prior: gammas, paper: true},
		{name: "three-angles-paper", columns: 3, rows: 8, paper: true},
		{name: "bins", columns: 1, rows: 120, replicates: 500},
		{name: "cells", columns: 1, rows: 40, step: 2 * sixth, prior: gammas},
		{name: "cells-and-points-groups", columns: 1, rows: 30, step: sixth, mixed: true, mixing: mixing.HDP},
		{name: "cells-paper", columns: 1, rows: 8, step: 2 * sixth, paper: true},
		{name: "boxes", columns: 2, rows: 8, step: 2 * sixth, prior: heavier},
		{name: "boxes-gaussian", kernel: kernel.GaussianName, columns: 2, rows: 8, step: 1.5},
		{name: "gaussian-line", kernel: kernel.GaussianName, columns: 1, rows: 15},
		{name: "gaussian-paper", kernel: kernel.GaussianName, columns: 3, rows: 9, mixing: mixing.HDP, paper: true},
		{name: "values", kernel: kernel.GaussianName, columns: 2, rows: 10, pooled: true, replicates: 600},
		{name: "values-smooth", columns: 1, rows: 12, mixing: mixing.HDP, pooled: true, replicates: 500},
		{name: "values-and-boxes", kernel: kernel.GaussianName, columns: 2, rows: 18, mixing: mixing.HDP, step: 1.5, mixed: true, pooled: true, rates: births},
		{name: "values-and-intervals", kernel: kernel.GaussianName, columns: 1, rows: 20, step: 1, mixed: true, pooled: true, replicates: 600},
		{name: "intervals-gaussian", kernel: kernel.GaussianName, columns: 1, rows: 40, step: 1.5, pooled: true, rates: rates{}},
		{name: "splitmerge-counts", columns: 2, rows: 12, prior: heavier, step: sixth, mixed: true, pooled: true, rates: splits, replicates: 600},
		{name: "splitmerge-counts-groups", kernel: kernel.GaussianName, columns: 2, rows: 20, mixing: mixing.HDP, pooled: true, rates: splits},
	}
	// Every kernel under every mixing, with one of the three rounded.
	for i, name := range kernel.Names() {
		for j, kind := range []mixing.Kind{mixing.Single, mixing.DP, mixing.HDP} {
			c := jointCase{name: name + "-" + string(kind), kernel: name, columns: 1, rows: 12, mixing: kind, replicates: 400}
			if name == kernel.VonMisesName || name == kernel.ProjectedNormalName {
				c.kind = space.Circular
			}
			if (i+j)%3 == 1 {
				c.step = sixth
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestJointDistribution(t *testing.T) {
	for _, c := range jointCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			newForward(t, c).check()
		})
	}
}

// statistics are bounded or light-tailed functions of a state and its data, blind to labels.
func statistics(c *Chain) map[string]float64 {
	s := map[string]float64{"components": float64(len(c.state.Components)), "gamma": c.state.Process.Current().Gamma, "alpha": c.state.Process.Current().Alpha}
	if hyper := c.state.Base.Hyper(); len(hyper) > 0 {
		for name, i := range map[string]int{"first": 0, "second": min(1, len(hyper)-1), "last": len(hyper) - 1} {
			s[name+" hyperparameter"] = math.Asinh(hyper[i])
		}
	}
	w, fit := c.state.Lead(), func(logDensity float64) float64 { return math.Asinh(logDensity) / c.state.Total }
	for _, component := range c.state.Components {
		share := float64(component.Size) / c.state.Total
		s["singletons"] += indicator(component.Size == 1)
		s["sum of squared shares"] += share * share
		s["groups per component"] += float64(len(component.Counts)-countZeros(component.Counts)) / float64(len(c.state.Components))
		if c.state.Mixing.GroupsDiffer() {
			s["top-level weight"] += share * component.Weight
		}
		for name, i := range map[string]int{"first": 0, "middle": c.state.Kernel.Params() / 2, "last": c.state.Kernel.Params() - 1} {
			v := math.Asinh(component.Atom[i])
			if _, periodic := c.state.Kernel.(kernel.Periodic); periodic && i == 0 {
				v = math.Sin(component.Atom[i])
			}
			s[name+" coordinate"] += share * v
			s[name+" coordinate squared"] += share * v * v
			s[name+" coordinate, unweighted"] += v / float64(len(c.state.Components))
		}
		for _, i := range component.Points {
			c.state.Features.Row(w.Box.Features, int(i))
			s["fit"] += fit(w.LogDensityAt(component.Atom, w.Box.Features))
		}
	}
	for _, n := range c.state.CellCounts {
		s["fit"] += float64(n.Count) * fit(w.LogMass(c.state.Components[n.Component])[c.state.Cells[n.Cell].Value])
	}
	for i := range c.state.Tangles {
		t := &c.state.Tangles[i]
		for k, way := range t.Ways {
			s[fmt.Sprint("rows of way ", way)] += float64(c.state.Taken(t, k))
		}
	}
	for _, doubt := range c.state.Doubts {
		s["steps"] += *c.state.StepOf(doubt)
	}
	for _, t := range c.state.Latent {
		s["latent place"] += math.Exp(t)
		s["latent depth"] += math.Asinh(t)
	}
	return s
}

func countZeros(counts []int64) (zeros int) {
	for _, n := range counts {
		zeros += int(indicator(n == 0))
	}
	return zeros
}

func (f *forward) check() {
	const sweeps = 6
	changes := tallies{1, map[string]*tally{}}
	for range effort(f.replicates) {
		c := f.chain()
		before := statistics(c)
		for range sweeps {
			c.Sweep()
		}
		for name, after := range statistics(c) {
			changes.of(name).add(after - before[name])
		}
	}
	if _, se := changes.of("fit").estimate(); !(se > 0) {
		f.t.Fatal("the chains did not move")
	}
	for name, change := range changes.byName {
		change.expect(f.t, "the mean change in "+name, 0, 1e-12)
	}
}
