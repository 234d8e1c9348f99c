package demo

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/partition"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/posterior"
)

func fitPenguins(t *testing.T, opt stickbreak.Options) *stickbreak.Result {
	t.Helper()
	fit, err := stickbreak.Fit(t.Context(), stickbreak.Reader(strings.NewReader(PenguinsCSV), "penguins.csv"), opt)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// A recovery is a fit's partition, judged by the known labels.
type recovery struct {
	*posterior.Partition
	ari     float64
	weights []posterior.GroupWeights
	// cluster holds the index of the cluster with most rows of each label.
	cluster map[string]int
}

func recoverLabels(t *testing.T, fit *stickbreak.Result, loss posterior.Loss) recovery {
	t.Helper()
	data, r := opaque.Get(fit.Data()), recovery{cluster: map[string]int{}}
	var err error
	if r.Partition, err = fit.Posterior().Partition(loss); err != nil {
		t.Fatal(err)
	}
	if r.ari, err = r.AdjustedRand(data.Labels); err != nil {
		t.Fatal(err)
	}
	if r.weights, err = r.Weights(posterior.DefaultLevel); err != nil {
		t.Fatal(err)
	}
	for label, name := range data.LabelNames {
		counts := make([]int, len(r.Clusters))
		for i, known := range data.Labels {
			if int(known) == label {
				counts[r.Labels[i]-1]++
			}
		}
		r.cluster[name] = slices.Index(counts, slices.Max(counts))
	}
	return r
}

// checkPresence requires a firm and right answer to whether a label's cluster is in a group.
func (r recovery) checkPresence(t *testing.T, group posterior.GroupWeights, label string, want bool) {
	t.Helper()
	if p := group.Clusters[r.cluster[label]].Present; want && !(p > 0.9) || !want && !(p < 0.1) {
		t.Errorf("%s is present in %s with probability %.3f, but the truth is %v", label, group.Group, p, want)
	}
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.3f, want %.3f within %g", name, got, want, tolerance)
	}
}

func TestPenguinsAtDefaults(t *testing.T) {
	fit := fitPenguins(t, PenguinOptions())
	r := recoverLabels(t, fit, posterior.VI)
	if rows, converged := fit.Data().Len(), fit.Diagnostics().Density; rows != 342 || len(r.weights) != 3 || r.ari < 0.95 || !converged {
		t.Errorf("%d rows on %d islands, ARI %.3f, converged %v", rows, len(r.weights), r.ari, converged)
	}
	for _, island := range r.weights {
		r.checkPresence(t, island, "Adelie", true)
		r.checkPresence(t, island, "Gentoo", island.Group == "Biscoe")
		r.checkPresence(t, island, "Chinstrap", island.Group == "Dream")
	}
}

// The reference is five chains of 60,000 sweeps of a separate, corrected implementation
// of the HDP document's sampler. Tolerances are about four Monte Carlo errors.
func TestPenguinsUnderPaperPrior(t *testing.T) {
	opt := PenguinOptions()
	opt.Prior, opt.Draws = "paper", 2000
	fit := fitPenguins(t, opt)
	counts := fit.Posterior().ComponentCount()
	near(t, "P(3 clusters)", counts[3], 0.197, 0.06)
	near(t, "P(4 clusters)", counts[4], 0.749, 0.06)
	near(t, "P(5 clusters)", counts[5], 0.052, 0.025)
	concentrations := fit.Posterior().Concentrations()
	near(t, "alpha", concentrations[0].Mean, 0.67, 0.04)
	near(t, "gamma", concentrations[1].Mean, 1.47, 0.08)

	r := recoverLabels(t, fit, posterior.Binder)
	var sizes []int64
	for _, c := range r.Clusters {
		sizes = append(sizes, c.Size)
	}
	if want := []int64{153, 123, 65, 1}; !slices.Equal(sizes, want) {
		t.Errorf("the Binder partition has sizes %v, want %v", sizes, want)
	}
	near(t, "its ARI", r.ari, 0.981, 0.001)

	ari := drawAgreements(t, opaque.Get(fit.Data()), 4000)
	mean, lower, upper := stat.Mean(ari, nil), stat.Quantile(0.025, stat.Empirical, ari, nil), stat.Quantile(0.975, stat.Empirical, ari, nil)
	t.Logf("the ARI of a draw is %.3f (%.3f to %.3f)", mean, lower, upper)
	near(t, "the mean ARI of a draw", mean, 0.969, 0.003)
	near(t, "its lower limit", lower, 0.939, 0.01)
	near(t, "its upper limit", upper, 0.992, 0.01)
}

// drawAgreements returns the sorted ARI of n sweeps under the paper's prior. It runs a
// chain itself, because a fit keeps no labels.
func drawAgreements(t *testing.T, data *space.Observations, n int) []float64 {
	t.Helper()
	m, err := model.New(data, model.Spec{Kernel: "gaussian", Mixing: "hdp", Sampler: model.Default, Prior: model.Paper})
	if err != nil {
		t.Fatal(err)
	}
	var known []int32 // in the chain's order: by group, then by row
	for group := range data.Groups {
		for i, g := range data.Group {
			if int(g) == group {
				known = append(known, data.Labels[i])
			}
		}
	}
	chain := sampler.NewChain(state.NewData(context.Background(), m), 0, 0, sampler.Warmup(m))
	for range sampler.Warmup(m) {
		chain.Sweep()
	}
	ari := make([]float64, n)
	for s := range ari {
		chain.Sweep()
		counts := map[[2]int32]int64{}
		for i, label := range chain.Snapshot().Labels {
			counts[[2]int32{label, known[i]}]++
		}
		ari[s] = partition.AdjustedRand(counts)
	}
	slices.Sort(ari)
	return ari
}
