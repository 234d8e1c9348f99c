package demo

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// This is the HDP document's simulation: three groups over three shared components, of
// which one group never uses the third.
func TestSharedComponentsAreRecovered(t *testing.T) {
	document, err := os.ReadFile(filepath.Join("testdata", "shared.json"))
	if err != nil {
		t.Fatal(err)
	}
	truth, err := stickbreak.ParseMixture(document)
	if err != nil {
		t.Fatal(err)
	}
	sample, texts := truth.Draw(truth.Rows, SampleSeed), map[string][]string{}
	drawn := map[[2]string]float64{}
	for i, g := range sample.Group {
		group, label := truth.Groups[g], strconv.Itoa(int(sample.Label[i]))
		texts["group"], texts["label"] = append(texts["group"], group), append(texts["label"], label)
		drawn[[2]string{group, label}]++
	}
	data := stickbreak.Columns(map[string][]float64{"x": sample.Values[0], "y": sample.Values[1]}, texts)
	fit, err := stickbreak.Fit(t.Context(), data, stickbreak.Options{Kind: stickbreak.Values, Columns: truth.Columns, Group: "group", Labels: "label"})
	if err != nil {
		t.Fatal(err)
	}
	r := recoverLabels(t, fit, posterior.VI)
	if t.Logf("ARI %.3f", r.ari); r.ari < 0.99 || len(r.weights) != 3 {
		t.Errorf("ARI %.3f in %d groups, want at least 0.99 in 3", r.ari, len(r.weights))
	}
	proportions := map[string][]float64{"a": {0.7, 0.3, 0}, "b": {0.2, 0.5, 0.3}, "c": {0.1, 0.2, 0.7}}
	for _, group := range r.weights {
		for k, want := range proportions[group.Group] {
			label, n := strconv.Itoa(k+1), float64(group.Size)
			name, got := "the weight of "+label+" in "+group.Group, group.Clusters[r.cluster[label]].Mean
			t.Logf("%s is %.3f, from %g", name, got, want)
			// A sample strays from its proportions, but the fit must not stray from the sample.
			near(t, name, got, want, 0.01+3*math.Sqrt(want*(1-want)/n))
			near(t, name, got, drawn[[2]string{group.Group, label}]/n, 0.01)
			r.checkPresence(t, group, label, want > 0)
		}
	}
}
