package posterior_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/posterior"
)

var threeGroups = normals(0.1, []float64{-1, 0}, []float64{0, 1}, []float64{1, 0}).
	weighted([]float64{0.7, 0.3, 0}, []float64{0.5, 0.3, 0.2}, []float64{0.5, 0.25, 0.25})

func TestPartitionAndWeightsRecoverTheTruth(t *testing.T) {
	for _, rows := range []int{600, 9000} { // all the rows, and a sample of them
		p, obs := threeGroups.fit(rows)
		for _, loss := range []posterior.Loss{posterior.VI, posterior.Binder} {
			partition := must(p.Partition(loss))
			near(t, "the adjusted Rand index", must(partition.AdjustedRand(obs.Labels)), 1, 0)
			for i, label := range partition.Labels {
				if label != obs.Labels[i]+1 || partition.Probability[i] < 0.99 {
					t.Fatalf("row %d is in cluster %d with probability %v", i, label, partition.Probability[i])
				}
			}
			near(t, "a centre", partition.Clusters[1].Centre[1], 110, 0.3)
			near(t, "a spread", partition.Clusters[1].Spread[0], 1, 0.15)
			for j, group := range must(partition.Weights(0.95)) {
				sum := group.Other.Mean
				for k, w := range group.Clusters {
					near(t, "a weight", w.Mean, threeGroups.weights[j][k], 2*leftover)
					near(t, "a presence", w.Present, math.Ceil(threeGroups.weights[j][k]), 0)
					sum += w.Mean
				}
				near(t, "a group's total", sum, 1, 1e-12)
			}
		}
	}
}

func TestProbabilityIsTheResponsibility(t *testing.T) {
	for _, step := range []float64{0, 1} {
		p, obs := gammas(space.Angles, 1, []float64{30, 10}, []float64{10, 30}).rounded(step).fit(400)
		partition := must(p.Partition(posterior.Binder))
		for i, angle := range obs.Values[0] {
			// The two Beta prime densities differ only in the power of the tangent.
			low := 1 / (1 + math.Pow(math.Tan(angle*math.Pi/180), 20))
			if partition.Clusters[partition.Labels[i]-1].Centre[0] > 45 {
				low = 1 - low
			}
			near(t, "a row's probability", partition.Probability[i], low, 1e-9+step*0.005)
		}
	}
}

func TestSixtySmallClustersAreAllReal(t *testing.T) {
	var means [][]float64
	for k := range 60 {
		means = append(means, []float64{float64(k % 10), float64(k / 10)})
	}
	p, obs := normals(0.05, means...).fit(1200)
	partition := must(p.Partition(""))
	near(t, "the adjusted Rand index", must(partition.AdjustedRand(obs.Labels)), 1, 0)
	for k, c := range partition.Clusters {
		if c.Transient || k > 0 && c.Size > partition.Clusters[k-1].Size {
			t.Errorf("cluster %d is %+v", k+1, c)
		}
	}
	near(t, "the number of modes", float64(len(p.Modes().Peaks)), 60, 0)
}

func TestLoneRowHasItsClusterToItself(t *testing.T) {
	// The second atom equals the first, so only Sole can keep the other rows out of it.
	m := normals(1, []float64{0}, []float64{0})
	obs, d := m.rows(40)
	d.Sizes, d.Sole = []int64{39, 1}, []int32{-1, 7}
	partition := must(posteriorOf(obs, m.kernel, 2, 20, d).Partition(""))
	if len(partition.Clusters) != 2 || partition.Labels[7] != 2 || partition.Probability[7] != 1 {
		t.Fatalf("got %+v", partition)
	}
	if c := partition.Clusters[1]; c.Size != 1 || !c.Transient || !math.IsNaN(c.Spread[0]) {
		t.Errorf("the lone row's cluster is %+v", c)
	}
	co := partition.CoClustering(100)
	if co.Rows[39] != 7 || co.Probability[39][0] != 0 || co.Probability[1][0] != 1 {
		t.Errorf("co-clustering of rows %v is %v", co.Rows, co.Probability)
	}
}

func TestCentreAcrossTheWrap(t *testing.T) {
	p, _ := vonMises(space.Axial, 50, 0).fit(2000)
	c := must(p.Partition("")).Clusters[0]
	near(t, "the centre", math.Remainder(c.Centre[0], 180), 0, 0.3)
	near(t, "the spread", c.Spread[0], 90/math.Pi/math.Sqrt(50), 0.2)
}

func TestCountsEqualRepeatedRows(t *testing.T) {
	m := everySpace["one angle"].rounded(5)
	full, d := m.rows(300)
	counted := &space.Observations{Space: full.Space, Values: [][]float64{nil}, Steps: [][]float64{nil}}
	index := map[float64]int{}
	for _, x := range full.Values[0] {
		if _, seen := index[x]; !seen {
			index[x] = counted.Len()
			counted.Values[0], counted.Steps[0] = append(counted.Values[0], x), append(counted.Steps[0], 5)
			counted.Row, counted.Count = append(counted.Row, int32(len(index))), append(counted.Count, 0)
		}
		counted.Count[index[x]]++
	}
	a, b := posteriorOf(full, m.kernel, 2, 30, d), posteriorOf(counted, m.kernel, 2, 30, d)
	near(t, "the LPML", b.LPML(), a.LPML(), 0.01)
	near(t, "its standard error", b.Scores().LPML.SE, a.Scores().LPML.SE, 0.01)
	for k, want := range must(a.Partition("")).Clusters {
		got := must(b.Partition("")).Clusters[k]
		near(t, "a size", float64(got.Size), float64(want.Size), 0)
		near(t, "a spread", got.Spread[0], want.Spread[0], 1e-9)
	}
}

func TestPredict(t *testing.T) {
	p, obs := normals(0.2, []float64{-1}, []float64{1}).weighted([]float64{1, 0}, []float64{0.5, 0.5}).fit(200)
	rows := &space.Observations{
		Space: obs.Space, Values: [][]float64{{90, 90 + 2*1.96, 110, 110, 110, 500}}, Row: make([]int32, 6),
		Groups: []string{"group1", "group0"}, Group: []int32{1, 1, 1, 0, -1, 0}, Unseen: map[int]string{4: "elsewhere"},
	}
	got := must(must(p.Partition("")).Predict(posterior.View(rows)))
	again, memberships, err := must(p.Partition("")).PredictAll(posterior.View(rows))
	if err != nil || !slices.Equal(again, got) {
		t.Fatalf("PredictAll gives %+v, %v; Predict %+v", again, err, got)
	}
	for i, row := range memberships {
		near(t, "the chance of some cluster or none", row[0]+row[1]+got[i].PNew, 1, 1e-9)
		near(t, "the chance of the likeliest", row[got[i].Cluster-1], got[i].Probability, 0)
	}
	for i, e := range must(p.DensityAt(posterior.Points(posterior.View(rows)), p.GroupsOf(posterior.View(rows)), 0.9)) {
		near(t, "the log density", got[i].LogDensity, math.Log(e.Mean), 1e-9)
	}
	near(t, "the tail at the peak", got[0].PTail, 1, 0.01)
	near(t, "the tail at 1.96 deviations", got[1].PTail, 0.05, 0.006)
	near(t, "the chance of a new cluster where the group has none", got[2].PNew, 1, 1e-6)
	near(t, "the probability of the second cluster", got[3].Probability*float64(got[3].Cluster), 2, 0.01)
	near(t, "an unseen group's density", math.Exp(got[4].LogDensity), 0.25*normalDensity(0, 0), 1e-3)
	near(t, "the tail far away", got[5].PTail, 0, 1e-3)
}

func TestAnswersDoNotDependOnThreads(t *testing.T) {
	for _, m := range []truth{threeGroups, gammas(space.Angles, 1, []float64{9, 4}, []float64{4, 9}).rounded(1)} {
		obs, d := m.rows(700)
		answers := func(threads int) string {
			p := posteriorOf(obs, m.kernel, threads, 25, d)
			partition := must(p.Partition(""))
			return fmt.Sprint(must(p.Density(must(p.Grid(20)).Points, 0, 0.9)), p.Modes(), p.Scores(), partition.Labels,
				partition.Probability, partition.Clusters, must(partition.Predict(posterior.View(obs))), must(p.Simulate(9000, 3)))
		}
		if answers(1) != answers(8) {
			t.Errorf("the answers for %s differ between 1 and 8 threads", m.kernel)
		}
	}
}

// The rare cluster has a few rows in the sample from which clusters are found, but is no stray.
func TestRareClusterAmongManyRows(t *testing.T) {
	p, obs := normals(0.2, []float64{0, 0, 0, 0}, []float64{0, 0, 0, 1.1}).weighted([]float64{0.9985, 0.0015}).fit(100_000)
	clusters := p.Clusters()
	near(t, "the adjusted Rand index", must(clusters.AdjustedRand(obs.Labels)), 1, 0.1)
	near(t, "the number of clusters", float64(clusters.Count.Mode()), 2, 0)
}

func TestAdjustedRandTakesAnyCodesForLabels(t *testing.T) {
	p, obs := threeGroups.fit(90)
	for i := range obs.Labels {
		obs.Labels[i] = math.MaxInt32 - obs.Labels[i]
	}
	near(t, "the adjusted Rand index", must(p.Clusters().AdjustedRand(obs.Labels)), 1, 0)
}
