package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

func mapRows(rows [][]float64, f func([]float64) []float64) [][]float64 {
	mapped := make([][]float64, len(rows))
	for i, x := range rows {
		mapped[i] = f(x)
	}
	return mapped
}

// wholeParts returns small whole numbers, among which many rows are proportional.
func wholeParts(d int) [][]float64 {
	r, rows := rng.New(16), make([][]float64, 300)
	for i := range rows {
		for c := range d {
			rows[i] = append(rows[i], float64(1+r.IntN(6+c)))
		}
	}
	return rows
}

func logProportions(parts []float64) []float64 {
	logs := make([]float64, len(parts))
	for c, x := range parts {
		logs[c] = math.Log(x)
	}
	total := special.LogSumExp(logs)
	for c := range logs {
		logs[c] -= total
	}
	return logs
}

// Both changes move the free coordinates with Jacobian 1, so densities must match.
func TestProjectedGammaDefaultIgnoresOrderAndScaleOfColumns(t *testing.T) {
	reorder := func(x []float64) []float64 { return append(slices.Clone(x[1:]), x[0]) }
	rescale := func(by float64) func([]float64) []float64 {
		return func(x []float64) []float64 { return append([]float64{by * x[0]}, x[1:]...) }
	}
	for _, d := range []int{2, 4} {
		for name, change := range map[string]struct{ parts, shapes, rates func([]float64) []float64 }{
			"reordered": {reorder, reorder, reorder},
			"rescaled":  {rescale(1000), rescale(1), rescale(0.001)},
		} {
			k, parts, r := projectedGamma{d}, wholeParts(d), rng.New(17)
			p := scaledBaseOf(priorFor(k, exactSample(mapRows(parts, logProportions))))
			q := scaledBaseOf(priorFor(k, exactSample(mapRows(mapRows(parts, change.parts), logProportions))))
			what := fmt.Sprintf("with %d %s columns, ", d, name)
			checkClose(t, what+"the floor's ratio", q.floor/p.floor, 1, 1e-9)
			for range 10 {
				a := drawAtom(k, p, r)
				b := natural(t, k, Natural{Alpha: change.shapes(k.run(a, pgShape)), Beta: change.rates(k.run(a, pgRate))})
				checkClose(t, what+"the log density", q.LogDensity(b), p.LogDensity(a), 1e-9)
			}
		}
	}
}

// Both changes map the log ratios, and so Ψ, with Jacobian 1.
func TestLogisticNormalDefaultIgnoresOrderAndScaleOfColumns(t *testing.T) {
	for _, d := range []int{2, 4} {
		k := newLogisticNormal(d)
		// densities are those of some rows, and of the hyperparameters once each log scale has moved.
		densities := func(parts [][]float64, moves []float64) (rows, hyper float64) {
			logs := mapRows(parts, logProportions)
			p, m := priorFor(k, exactSample(logs)).Clone(), MomentsFor(k)
			m.AddRows(encode(k, logs[:7]...))
			l := p.(interface{ learnerOf() *niwLearner }).learnerOf()
			s, _ := l.split(l.hyper)
			vec.Axpy(s, 0.3, moves)
			return p.(Conjugate).LogMarginal(m), l.logJoint(l.hyper)
		}
		parts := wholeParts(d)
		reordered := mapRows(parts, func(x []float64) []float64 { return append(slices.Clone(x[1:]), x[0]) })
		rescaled := mapRows(parts, func(x []float64) []float64 { return append([]float64{1000 * x[0]}, x[1:]...) })
		wantRows, wantHyper := densities(parts, parts[0])
		for name, changed := range map[string][2][][]float64{"reordered": {reordered, reordered}, "rescaled": {rescaled, parts}} {
			rows, hyper := densities(changed[0], changed[1][0])
			checkClose(t, fmt.Sprint(d, " parts ", name, ": the rows' log density"), rows, wantRows, 1e-8)
			checkClose(t, fmt.Sprint(d, " parts ", name, ": the hyperparameters' log density"), hyper, wantHyper, 1e-8)
		}
	}
}

func (p *niw) learnerOf() *niwLearner { return p.learner }

// Standardising takes care of the scale, so only the order is left to check.
func TestGaussianDefaultIgnoresOrderOfColumns(t *testing.T) {
	rows := wholeParts(3)
	reordered := mapRows(rows, func(x []float64) []float64 { return []float64{x[2], x[0], x[1]} })
	logMarginal := func(rows [][]float64) float64 {
		return priorFor(gaussian{d: 3}, exactSample(rows)).(Conjugate).LogMarginal(momentsOf(3, rows[:7]...))
	}
	checkClose(t, "log marginal", logMarginal(reordered), logMarginal(rows), 1e-12)
}

func TestCircleDefaultsTurnWithTheData(t *testing.T) {
	eachKernel(t, func(t *testing.T, s subject) {
		if _, ok := s.k.(Periodic); !ok {
			return
		}
		tied := slices.Repeat([][]float64{{0.1}, {0.3}, {0.5}}, 8)
		for _, data := range [][][]float64{s.data(), tied} {
			p, r := priorFor(s.k, exactSample(data)).(SmoothPrior), rng.New(18)
			for _, turn := range []float64{1, math.Pi - 0.3, 2*math.Pi - 0.2} {
				turned := mapRows(data, func(x []float64) []float64 { return []float64{math.Mod(x[0]+turn, 2*math.Pi)} })
				a := drawAtom(s.k, p, r)
				want := p.LogDensity(a)
				a[0] += turn
				s.k.Prepare(a)
				got := priorFor(s.k, exactSample(turned)).(SmoothPrior).LogDensity(a)
				checkClose(t, fmt.Sprint("log density after a turn of ", turn), got, want, 1e-9)
			}
		}
	})
}

func TestDefaultsTreatCountsAsRepeatedRows(t *testing.T) {
	eachKernel(t, func(t *testing.T, s subject) {
		data := s.data()
		counted := exactSample(data)
		counted.Counts[0] = 10
		repeated := exactSample(append(data, slices.Repeat(data[:1], 9)...))
		want := drawAtom(s.k, priorFor(s.k, repeated), rng.New(19))
		for i, got := range drawAtom(s.k, priorFor(s.k, counted), rng.New(19)) {
			checkClose(t, fmt.Sprint("atom entry ", i), got, want[i], 1e-9)
		}
	})
}

func TestDefaultsSurviveOneDistinctRow(t *testing.T) {
	eachKernel(t, func(t *testing.T, s subject) {
		for _, n := range []int{1, 20} {
			p, r := priorFor(s.k, exactSample(slices.Repeat(s.data()[:1], n))), rng.New(20)
			if free := learn(s.k, p, r)[:s.k.Params()]; !vec.Finite(slices.Max(free)) || !vec.Finite(slices.Min(free)) {
				t.Errorf("with %d rows the prior draws %v", n, free)
			}
		}
	})
}

// Format-1 fits find their floors with this code when they are opened, so its answers must not change.
func TestTieScatter(t *testing.T) {
	type list = []float64
	coarse := append(slices.Repeat(list{10, 12, 14}, 5), 0, 0.1, 0.2, 0.3, 0.4, 0.5)
	heaped := list{0, -1000, 1000}
	for i := 1.0; i <= 20; i++ {
		heaped = append(heaped, -i, i)
	}
	for _, c := range []struct {
		name    string
		x       list
		counts  list // of the first values
		rounded int  // how many of the first values
		want    float64
	}{
		{name: "no ties", x: list{3, 1, 2}},
		{name: "no gap", x: list{1, 1, 1}},
		{name: "ties times the squared half gap", x: list{4, 0, 2, 2, 2, 6}, want: 3},
		{name: "the usual gap is the median", x: list{0, 0, 2, 4, 100}, want: 2},
		{name: "counts are ties", x: list{2, 2, 0, 4}, counts: list{3, 4}, want: 7},
		{name: "rounding error parts no ties", x: list{2, 2 + 1e-15, 0, 4}, counts: list{3, 4}, want: 7},
		{name: "rounded values are not tied", x: list{2, 2, 0, 4}, counts: list{3, 4}, rounded: 2},
		{name: "nothing is exact", x: list{2, 2}, rounded: 2},
		{name: "a locally coarse lattice", x: coarse, want: 5},
		{name: "a heap spreads over as many rows on each side", x: heaped, counts: list{8}, want: 8 * (0.8 * 16) * (0.8 * 16)},
	} {
		s := Sample{Counts: slices.Repeat(list{1}, len(c.x)), Exact: slices.Repeat([]bool{true}, len(c.x))}
		copy(s.Counts, c.counts)
		clear(s.Exact[:c.rounded])
		checkClose(t, c.name, s.tieScatter(c.x, testTies), c.want, 1e-12)
	}
}
