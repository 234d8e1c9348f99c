package stickbreak_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// A shape draws row i of a table, with its true class.
type shape func(i int, r *rand.Rand) ([]float64, int)

func lognormal(r *rand.Rand) float64 { return math.Exp(0.7 * r.NormFloat64()) }

func TestClustersAreWhatOneWouldCircle(t *testing.T) {
	for name, c := range map[string]struct {
		rows, clusters, peaks int
		index                 float64 // the least adjusted Rand index
		row                   shape
	}{
		"one skewed cloud": {600, 1, 1, 1, func(_ int, r *rand.Rand) ([]float64, int) { return []float64{lognormal(r), lognormal(r)}, 0 }},
		"one flat bar":     {400, 1, 1, 1, func(_ int, r *rand.Rand) ([]float64, int) { return []float64{r.Float64(), r.NormFloat64()}, 0 }},
		"two skewed clouds": {600, 2, 2, 0.95, func(i int, r *rand.Rand) ([]float64, int) {
			return []float64{lognormal(r) + float64(i%2*12), lognormal(r)}, i % 2
		}},
		"a ring round a core": {600, 2, 2, 0.95, func(i int, r *rand.Rand) ([]float64, int) {
			sin, cos := math.Sincos(2 * math.Pi * (float64(i) + r.Float64()) / 600)
			ring := min(i%4, 1)
			return []float64{float64(ring)*8*sin + 0.4*r.NormFloat64(), float64(ring)*8*cos + 0.4*r.NormFloat64()}, ring
		}},
		"two classes that cross, with no valley": {600, 2, 1, 0.55, func(i int, r *rand.Rand) ([]float64, int) {
			x := []float64{0.5 * r.NormFloat64(), 0.5 * r.NormFloat64()}
			x[i%2] *= 6
			return x, i % 2
		}},
		"a class with rows that are odd in one of ten columns": {200, 2, 2, 0.97, func(i int, r *rand.Rand) ([]float64, int) {
			x := make([]float64, 10)
			for c := range x {
				x[c] = r.NormFloat64() + float64(i%2*3)
			}
			if i < 12 && i%2 == 0 {
				x[0] -= 6
			}
			return x, i % 2
		}},
		"peaks on a background": {800, 4, 4, 0.9, func(i int, r *rand.Rand) ([]float64, int) {
			if i%3 == 0 {
				return []float64{2 + 3*r.NormFloat64(), 2 + 3*r.NormFloat64()}, -1
			}
			return []float64{float64(i%2*4) + 0.3*r.NormFloat64(), float64(i%4/2*4) + 0.3*r.NormFloat64()}, i % 4
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			columns, classes := drawnTable(c.rows, c.row)
			p := fitColumns(t, columns, stickbreak.Options{Kind: stickbreak.Values})
			clusters := p.Clusters()
			if index, _ := clusters.AdjustedRand(classes); len(clusters.Clusters) != c.clusters || clusters.Count.Mode() != c.clusters || index < c.index {
				t.Errorf("the adjusted Rand index is %.3f, with the count %.2f of the clusters %+v", index, clusters.Count, clusters.Clusters)
			}
			if peaks := p.Modes().Peaks; len(peaks) != c.peaks {
				t.Errorf("the modes are %+v, want %d", peaks, c.peaks)
			}
			wantAgreement(t, clusters)
		})
	}
}

// wantAgreement checks that the labels, the memberships and the weights of clusters tell one story.
func wantAgreement(t *testing.T, clusters *posterior.Partition) {
	t.Helper()
	shares := make([]float64, len(clusters.Clusters))
	for i, row := range clusters.Memberships() {
		sum := 0.0
		for k, p := range row {
			sum, shares[k] = sum+p, shares[k]+p/float64(len(clusters.Labels))
		}
		if best := slices.Max(row); math.Abs(sum-1) > 1e-9 || row[clusters.Labels[i]-1] != best || clusters.Probability[i] != best {
			t.Fatalf("row %d is in cluster %d with probability %v, and has the memberships %v", i, clusters.Labels[i], clusters.Probability[i], row)
		}
	}
	for k, c := range clusters.Clusters {
		if math.Abs(c.Share.Mean-shares[k]) > 0.02 {
			t.Errorf("cluster %d weighs %+v, but its rows' memberships come to %.3f", k+1, c.Share, shares[k])
		}
	}
}

func TestRipplesAreNotModes(t *testing.T) {
	for name, c := range map[string]struct {
		kind  stickbreak.Kind
		peaks int
		draw  func(*rand.Rand) float64
	}{
		"exponential":      {stickbreak.Values, 1, (*rand.Rand).ExpFloat64},
		"lognormal":        {stickbreak.Values, 1, lognormal},
		"uniform":          {stickbreak.Values, 0, (*rand.Rand).Float64},
		"uniform angles":   {stickbreak.Angles, 0, func(r *rand.Rand) float64 { return 90 * r.Float64() }},
		"uniform bearings": {stickbreak.Circular, 0, func(r *rand.Rand) float64 { return 360 * r.Float64() }},
		"exponential with a real second peak": {stickbreak.Values, 2, func(r *rand.Rand) float64 {
			if r.Float64() < 0.1 {
				return 4 + 0.3*r.NormFloat64()
			}
			return r.ExpFloat64()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			columns, _ := drawnTable(500, func(_ int, r *rand.Rand) ([]float64, int) { return []float64{c.draw(r)}, 0 })
			p := fitColumns(t, columns, stickbreak.Options{Kind: c.kind})
			if modes, clusters := p.Modes(), p.Clusters().Clusters; len(modes.Peaks) != c.peaks || modes.Count.Mode() != c.peaks || len(clusters) != max(c.peaks, 1) {
				t.Errorf("the modes are %+v and the clusters %+v, want %d", modes, clusters, c.peaks)
			}
		})
	}
}

// The peak on the right is too low for its own component to be any row's likeliest.
func TestEachPeakOnALineHasItsCluster(t *testing.T) {
	for _, kind := range []stickbreak.Kind{stickbreak.Values, stickbreak.Circular} {
		columns, _ := drawnTable(6000, func(i int, r *rand.Rand) ([]float64, int) {
			if i%20 == 0 {
				return []float64{math.Round(365 + 3*r.NormFloat64())}, 0
			}
			return []float64{math.Round(335 + 30*r.NormFloat64())}, 0
		})
		opt := stickbreak.Options{Kind: kind, Resolution: "1"}
		if kind == stickbreak.Circular {
			opt.Unit = "deg"
		}
		p := fitColumns(t, columns, opt)
		clusters, peaks := p.Clusters(), p.Modes().Peaks
		at := func(x float64) int32 { return clusters.Labels[slices.Index(columns[0], x)] }
		if len(peaks) != 2 || len(clusters.Clusters) != 2 || clusters.Count.Mode() != 2 || at(335) == at(365) {
			t.Errorf("%s: the modes are %+v and the clusters %+v", kind, peaks, clusters.Clusters)
		}
		wantAgreement(t, clusters)
	}
}

// Pooled, these groups make one smooth hill.
func TestGroupsAlongAContinuumDifferInTheirClusters(t *testing.T) {
	const groups = 12
	var names []string
	columns, _ := drawnTable(3600, func(i int, r *rand.Rand) ([]float64, int) {
		names = append(names, string(rune('a'+i%groups)))
		return []float64{math.Round(30 + 3*float64(i%groups) + 14*r.NormFloat64())}, 0
	})
	fit, err := stickbreak.Fit(t.Context(), stickbreak.Columns(map[string][]float64{"x": columns[0]}, map[string][]string{"g": names}),
		stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x"}, Group: "g", Resolution: "1", Draws: 300, Chains: 2})
	if err != nil {
		t.Fatal(err)
	}
	weights, _ := fit.Partition().Weights(posterior.DefaultLevel)
	variation := 0.0
	for k, w := range weights[0].Clusters {
		variation += math.Abs(w.Mean-weights[groups-1].Clusters[k].Mean) / 2
	}
	if variation < 0.5 {
		t.Errorf("the first and last groups have the weights %+v and %+v", weights[0], weights[groups-1])
	}
}

func TestCompositionsAreJudgedByTheirLogRatios(t *testing.T) {
	// The first part is so spread that density on the simplex is highest where it is nearly 0 or 1.
	draw := func(unit float64) [][]float64 {
		columns, _ := drawnTable(300, func(_ int, r *rand.Rand) ([]float64, int) {
			return []float64{math.Exp(2.5 * r.NormFloat64()), math.Exp(0.3 * r.NormFloat64()), unit * math.Exp(0.3*r.NormFloat64())}, 0
		})
		return columns
	}
	var tails [][]float64
	for _, unit := range []float64{1, 1000} {
		columns, names := draw(unit), []string{"a", "b", "c"}
		data := func(columns ...[]float64) stickbreak.Data {
			return stickbreak.Columns(map[string][]float64{"a": columns[0], "b": columns[1], "c": columns[2]}, nil)
		}
		fit, err := stickbreak.Fit(t.Context(), data(columns...), stickbreak.Options{Kind: stickbreak.Parts, Columns: names, Draws: 300, Chains: 2})
		if err != nil {
			t.Fatal(err)
		}
		for what, at := range map[string][]float64{"mode": fit.Posterior().Modes().Peaks[0].At, "centre": fit.Partition().Clusters[0].Centre} {
			if math.Abs(math.Log(at[0]/at[1])) > 0.5 || math.Abs(math.Log(at[2]/at[1]/unit)) > 0.1 {
				t.Errorf("the %s is %v, want the ratios 1 : 1 : %v", what, at, unit)
			}
		}
		rows, err := fit.ReadRows(data([]float64{1, math.Exp(2.5 * 2.45), math.Exp(-2.5 * 4)}, []float64{1, 1, 1}, []float64{unit, unit, unit}))
		if err != nil {
			t.Fatal(err)
		}
		predictions, _ := fit.Partition().Predict(rows)
		tails = append(tails, []float64{predictions[0].PTail, predictions[1].PTail, predictions[2].PTail})
	}
	// In two dimensions the mass beyond z deviations is exp(−z²/2).
	for i, want := range []float64{1, 0.05, 0} {
		if math.Abs(tails[0][i]-want) > 0.04 || math.Abs(tails[0][i]-tails[1][i]) > 0.01 {
			t.Errorf("the tail of row %d is %v, and %v in another unit; want %v", i, tails[0][i], tails[1][i], want)
		}
	}
}
