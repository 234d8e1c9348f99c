package stickbreak_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// These tests hold the default priors to what docs/models.md promises of them.

// drawnTable returns n rows from row, which also gives each row's true cluster.
func drawnTable(n int, row func(i int, r *rand.Rand) ([]float64, int)) (columns [][]float64, labels []int32) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		values, label := row(i, r)
		if columns == nil {
			columns = make([][]float64, len(values))
		}
		for c, v := range values {
			columns[c] = append(columns[c], v)
		}
		labels = append(labels, int32(label))
	}
	return columns, labels
}

func fitColumns(t *testing.T, columns [][]float64, opt stickbreak.Options) *posterior.Posterior {
	t.Helper()
	named := map[string][]float64{}
	for c, column := range columns {
		opt.Columns = append(opt.Columns, fmt.Sprint("x", c))
		named[opt.Columns[c]] = column
	}
	if opt.Draws == 0 {
		opt.Draws, opt.Chains = 300, 2 // one chain starts from one cluster, and one from many
	}
	fit, err := stickbreak.Fit(context.Background(), stickbreak.Columns(named, nil), opt)
	if err != nil {
		t.Fatal(err)
	}
	return fit.Posterior()
}

func densityOnGrid(t *testing.T, p *posterior.Posterior, n int) (x, mass []float64) {
	t.Helper()
	grid, err := p.Grid(n)
	if err != nil {
		t.Fatal(err)
	}
	bands, err := p.Density(grid.Points, posterior.Pooled, posterior.DefaultLevel)
	if err != nil {
		t.Fatal(err)
	}
	for i, band := range bands {
		x, mass = append(x, grid.Points[i][0]), append(mass, band.Mean*grid.Sizes[i])
	}
	return x, mass
}

func TestDefaultPriorLearnsATightCluster(t *testing.T) {
	t.Parallel()
	const sd = 0.002
	for _, broad := range []int{0, 300} { // rows in a wide cluster beside it
		columns, _ := drawnTable(200+broad, func(i int, r *rand.Rand) ([]float64, int) {
			if i < 200 {
				return []float64{0.3 + sd*r.NormFloat64()}, 0
			}
			return []float64{1 + 0.12*r.NormFloat64()}, 1
		})
		x, mass := densityOnGrid(t, fitColumns(t, columns, stickbreak.Options{Kind: stickbreak.Angles, Unit: "rad"}), 10_000)
		lo, _ := slices.BinarySearch(x, 0.3-10*sd)
		hi, _ := slices.BinarySearch(x, 0.3+10*sd)
		if _, got := stat.PopMeanStdDev(x[lo:hi], mass[lo:hi]); math.Abs(got/sd-1) > 0.15 {
			t.Errorf("with %d other rows the sd is %.5f, want %g", broad, got, sd)
		}
	}
}

func TestDefaultPriorFindsEveryCluster(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name           string
		kind           stickbreak.Kind
		rows, clusters int
		centre         func(k int) []float64
		sd             float64
	}{
		{"sixty values", stickbreak.Values, 1200, 60, func(k int) []float64 { return []float64{float64(k % 8), float64(k / 8)} }, 0.08},
		{"sixty angles", stickbreak.Angles, 1200, 60, func(k int) []float64 { return []float64{10 + 1.2*float64(k)} }, 0.08},
		{"sixty pairs of angles", stickbreak.Angles, 1200, 60, func(k int) []float64 { return []float64{20 + 7*float64(k%8), 20 + 7*float64(k/8)} }, 0.5},
		{"a dozen columns", stickbreak.Values, 200, 4, func(k int) []float64 {
			centre := make([]float64, 12)
			centre[k], centre[k+4] = 4, 4
			return centre
		}, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			columns, labels := drawnTable(c.rows, func(i int, r *rand.Rand) ([]float64, int) {
				row := c.centre(i % c.clusters)
				for j := range row {
					row[j] += c.sd * r.NormFloat64()
				}
				return row, i % c.clusters
			})
			p := fitColumns(t, columns, stickbreak.Options{Kind: c.kind, Draws: 100, Chains: 2})
			partition, err := p.Partition(posterior.VI)
			if err != nil {
				t.Fatal(err)
			}
			if ari, err := partition.AdjustedRand(labels); err != nil || ari < 0.98 || p.ComponentCount().Quantile(0.01) < c.clusters {
				t.Errorf("ARI %.3f (%v), and some draws have %d clusters of %d", ari, err, p.ComponentCount().Quantile(0.01), c.clusters)
			}
		})
	}
}

func TestAFarRowHidesNoCluster(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind           stickbreak.Kind
		rows, clusters int
		row            func(i int, r *rand.Rand) []float64
	}{
		"two mistyped values": {stickbreak.Values, 90, 3, func(i int, r *rand.Rand) []float64 {
			row := []float64{8*float64(i%3) + r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
			if i < 2 {
				row[2*i] = -9731
			}
			return row
		}},
		"two distant pairs": {stickbreak.Values, 400, 4, func(i int, r *rand.Rand) []float64 {
			return []float64{8*float64(i%2) + 5000*float64(i%4/2) + r.NormFloat64(), r.NormFloat64()}
		}},
		"a mistyped part": {stickbreak.Parts, 400, 2, func(i int, r *rand.Rand) []float64 {
			row := []float64{50 + 8*float64(i%2) + r.NormFloat64(), 50 + r.NormFloat64(), 50 + r.NormFloat64()}
			if i == 0 {
				row[0] *= 1e6
			}
			return row
		}},
	} {
		columns, labels := drawnTable(c.rows, func(i int, r *rand.Rand) ([]float64, int) { return c.row(i, r), i % c.clusters })
		// A far row sometimes shares a broad component with a few others, which takes long runs to average.
		p := fitColumns(t, columns, stickbreak.Options{Kind: c.kind, Draws: 1000, Thin: 4})
		partition, err := p.Partition(posterior.VI)
		if err != nil {
			t.Fatal(err)
		}
		if ari, err := partition.AdjustedRand(labels); err != nil || ari < 0.85 {
			t.Errorf("%s: ARI %.3f (%v)", name, ari, err)
		}
		peaks := slices.DeleteFunc(slices.Clone(p.Modes().Peaks), func(m posterior.Mode) bool { return m.Mass < 0.05 })
		if len(peaks) != c.clusters || slices.ContainsFunc(peaks, func(m posterior.Mode) bool { return math.Abs(m.Mass-1/float64(c.clusters)) > 0.05 }) {
			t.Errorf("%s: the large modes are %+v, want %d of equal mass", name, peaks, c.clusters)
		}
	}
}

func TestOneTrueClusterGivesOneModeDespiteTies(t *testing.T) {
	t.Parallel()
	for name, opt := range map[string]stickbreak.Options{
		"values":             {Kind: stickbreak.Values},
		"rounded angles":     {Kind: stickbreak.Angles},
		"angles taken exact": {Kind: stickbreak.Angles, Resolution: "0"},
		"bearings":           {Kind: stickbreak.Circular, Unit: "deg"},
	} {
		columns, _ := drawnTable(500, func(_ int, r *rand.Rand) ([]float64, int) {
			return []float64{5 * math.Round(8+1.3*r.NormFloat64())}, 0
		})
		peaks := fitColumns(t, columns, opt).Modes().Peaks
		if top := 1 / (6.5 * math.Sqrt(2*math.Pi)); len(peaks) != 1 || peaks[0].Density > 1.2*top {
			t.Errorf("%s: modes %+v, want one of density %.3f", name, peaks, top)
		}
	}
}

func TestAHeapAmongFineValuesGivesNoSpike(t *testing.T) {
	t.Parallel()
	columns, _ := drawnTable(1000, func(i int, r *rand.Rand) ([]float64, int) {
		if i < 40 {
			return []float64{33.69}, 0
		}
		return []float64{40 + 8*r.NormFloat64()}, 0
	})
	for _, kind := range []stickbreak.Kind{stickbreak.Values, stickbreak.Angles} {
		for _, peak := range fitColumns(t, columns, stickbreak.Options{Kind: kind}).Modes().Peaks {
			if top := 1 / (8 * math.Sqrt(2*math.Pi)); peak.Density > 1.3*top {
				t.Errorf("%s: a density of %.3f at %v, where the rest peak at %.3f", kind, peak.Density, peak.At, top)
			}
		}
	}
}

func TestWholeDegreesOnTheBoundaryAreRecovered(t *testing.T) {
	t.Parallel()
	// Half is uniform, so that both 0 and 90 occur.
	hump := distuv.Beta{Alpha: 3, Beta: 6}
	columns, _ := drawnTable(8000, func(i int, r *rand.Rand) ([]float64, int) {
		x := r.Float64()
		if i%2 == 0 {
			x = hump.Quantile(x)
		}
		return []float64{math.Round(90 * x)}, 0
	})
	if slices.Min(columns[0]) != 0 || slices.Max(columns[0]) != 90 {
		t.Fatal("the sample misses a boundary")
	}
	x, mass := densityOnGrid(t, fitColumns(t, columns, stickbreak.Options{Kind: stickbreak.Angles}), 360)
	l1, worst := 0.0, 0.0
	for i := range x {
		truth := (1 + hump.Prob(x[i]/90)) / 2 / 360
		l1, worst = l1+math.Abs(mass[i]-truth), max(worst, mass[i]/truth)
	}
	t.Logf("L1 error %.3f; at most %.2f times the true density", l1, worst)
	if l1 > 0.05 || worst > 1.5 {
		t.Error("want an error below 0.05, and no spike")
	}
}

func TestUnitsOfAColumnChangeNothingElse(t *testing.T) {
	t.Parallel()
	columns, _ := drawnTable(90, func(i int, r *rand.Rand) ([]float64, int) {
		return []float64{math.Exp(float64(i%2) + 0.2*r.NormFloat64()), math.Exp(0.2 * r.NormFloat64()), 1 + r.Float64()}, 0
	})
	scaled := [][]float64{columns[0], nil, columns[2]}
	for _, v := range columns[1] {
		scaled[1] = append(scaled[1], 1000*v)
	}
	for _, kind := range []stickbreak.Kind{stickbreak.Values, stickbreak.Parts} {
		var labels [2][]int32
		var clusters [2][]float64
		for i, data := range [][][]float64{columns, scaled} {
			p := fitColumns(t, data, stickbreak.Options{Kind: kind, Draws: 50, Chains: 2, Warmup: new(20)})
			partition, err := p.Partition(posterior.VI)
			if err != nil {
				t.Fatal(err)
			}
			labels[i], clusters[i] = partition.Labels, p.ComponentCount()
		}
		if !slices.Equal(labels[0], labels[1]) || !slices.Equal(clusters[0], clusters[1]) {
			t.Errorf("%s: the clusters changed: %v and %v", kind, clusters[0], clusters[1])
		}
	}
}
