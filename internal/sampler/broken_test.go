package sampler

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A fault is a plausible mistake in one move, and the test that must notice it.
type fault struct{ name, file, right, wrong, test string }

const (
	joint   = "TestJointDistribution/^"
	exact   = "TestExactPosteriors/^"
	counted = "TestCountedRowsHaveTheExactPosterior/^"
)

var faults = []fault{
	{"light rows are relabelled", "allocate.go", "c.labels[i], a.live[i] = int32(c.heavy+k), 1", "a.live[i], _ = 1, k", joint + "allocation$"},
	{"heavy atoms are missed", "chain.go", "for left > c.threshold {", "for left > 4*c.threshold {", joint + "allocation$"},
	{"cells are seated with the wrong chance", "cells.go", "c.rand.Binomial(rows, 1-running[l]/running[l+1])", "c.rand.Binomial(rows, 1-running[l]/running[k])", joint + "allocation-cells$"},
	{"a split ignores the choice of anchors", "splitmerge.go", "(na+nb)*(na+nb-1)/(na*nb)", "(na+nb)/(na*nb)", joint + "splitmerge$"},
	{"a merge ignores the deal", "splitmerge.go", "margin += s.deal(", "margin += 0 * s.deal(", joint + "splitmerge-groups$"},
	{"an HDP's split ignores its weights", "../mixing/hdp.go", "odds + logBeta(ta, tb) -", "odds -", joint + "splitmerge-groups$"},
	{"an atom's proposal is taken as flat", "laplace.go", "logProposal := logStudent(f.distance(a, f.mode), p, f.freedom)", "logProposal := 0 * float64(p)", joint + "projected-gamma-single$"},
	{"a funnel's second stage is taken as flat", "fewrows.go", "logProposal += f.stage(", "f.stage(", joint + "splitmerge-funnel$"},
	{"a walk ignores the rows in cells", "laplace.go", "ratio += cl.pooled[i] * (", "ratio += 0 * (", joint + "walk-cells$"},
	{"a conjugate atom ignores the rows' scatter", "../kernel/niw.go", "drawWishartFactor(l, p.nu+n,", "drawWishartFactor(l, p.nu,", joint + "gaussian-single$"},
	{"a birth ignores its weight's proposal", "birth.go", "math.Log(child/c.threshold)/birthReach", "0", joint + "births$"},
	{"a birth ignores its guidance", "birth.go", "return special.LogAddExp(", "return 0 * special.LogAddExp(", joint + "births-guided$"},
	{"a guided birth ignores the locations' prior", "birth.go", "-s.guide.LogTilt(a)", "", joint + "births-shifted$"},
	{"minor atoms forget that few rows were chosen", "minor.go", "m.chain.plan.minorShare*m.scale,", "m.scale,", joint + "minor$"},
	{"a minor load costs nothing", "minor.go", "proposed - current - (m.loads[k] - old)", "proposed - current", joint + "minor-smooth$"},
	{"a pair has no Jacobian", "pair.go", "*jacobian/proposal", "*(jacobian/jacobian)/proposal", joint + "pairs$"},
	{"a shift is blind to the rows", "shift.go", "vec.DotLog(counts, trial) - vec.DotLog(counts, mix)", "0*vec.Sum(counts)", joint + "shifts$"},
	{"a trajectory forgets the marks", "hamiltonian.go", "- load + math.Log(markChance(load)) -", "- load -", joint + "trajectories$"},
	{"a trajectory is always accepted", "hamiltonian.go", "ratio = t.logDensity() - start", "ratio = 0 * start", joint + "trajectories-rough$"},
	{"an approximate view is believed", "marginal.go", "final.heavy - m.logLik - before", "0*before", joint + "cells-coarse$"},
	{"a latent value's walk has no Jacobian", "latent.go", "b.T[s] *= math.Exp(logRatio)", "b.T[s] *= math.Exp(logRatio)\nlogRatio = 0", joint + "boxes$"},
	{"a latent value's draw has no Jacobian", "latent.go", "logRatio += t[s] - b.T[s]", "logRatio += 0", joint + "boxes-gaussian$"},
	{"tables are not drawn", "../mixing/hdp.go", "s.picks += float64(r.Tables(n, p.Alpha*s.Weight))", "s.picks++", joint + "allocation-groups$"},
	// Counted rows.
	{"a conjugate atom ignores the counts", "conjugate.go", "f.moments.Add(x, count)", "f.moments.Add(x, 1)", counted + "plane$"},
	{"a smooth atom ignores the counts", "laplace.go", "vec.Dot(f.counts[lo:hi], f.logs[:hi-lo])", "vec.Sum(f.logs[:hi-lo])", counted + "angle-atoms$"},
	{"the moves without labels double the counts", "view.go", "append(v.counts, float64(d.cells[cell].count))", "append(v.counts, float64(2*d.cells[cell].count))", counted + "line$"},
	{"points are missing from among the spots", "marginal.go", "nodes[m.view.pointEntry[i]] = x", "_, _, _ = nodes, i, x", joint + "spots-and-boxes$"},
	{"a Gaussian interval has no lower end", "../kernel/gaussian.go", "return below + math.Log(-math.Expm1(min(special.LogNormalCDF(lo)-below, 0)))", "return below", joint + "intervals-gaussian$"},
	{"an anchor ignores the sizes of the lots", "lots.go", "c.rand.Float64()*float64(rows)", "c.rand.Float64()*float64(min(rows, int64(len(lots))))", counted + "plane-splits$"},
	{"a lot is dealt whole", "lots.go", "second = c.rand.Binomial(n, odds/(1+odds))", "second = n * c.rand.Binomial(1, odds/(1+odds))", counted + "plane-splits$"},
	{"a merge of lots ignores the deal", "lots.go", "margin += s.dealLots(", "margin += 0 * s.dealLots(", joint + "lots-groups$"},
	// The mistakes of the two papers.
	{
		"M is drawn given the slice bound", "paper_slice.go", "Sticks(last+1, s.logLeft[last], &c.rand)",
		"Sticks(needed+0*last, -c.rand.Exp()/(c.process.Current().Gamma+1)-math.Log(c.data.total)/2, &c.rand)", exact + "dp_pg_gamma$/paper",
	},
	{
		"the weights are drawn given the old gamma", "../mixing/values.go", "v.drawGamma(prior, len(shares), picks, r)", "defer v.drawGamma(prior, len(shares), picks, r)",
		exact + "hdp_niw_gamma$/paper",
	},
}

// TestBrokenMovesAreCaught builds the package once with each fault, so it runs only on request.
func TestBrokenMovesAreCaught(t *testing.T) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			path, err := filepath.Abs(f.file)
			if err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(path)
			if err != nil || bytes.Count(source, []byte(f.right)) != 1 {
				t.Fatalf("%s must hold %q once (%v)", f.file, f.right, err)
			}
			if os.Getenv("STICKBREAK_BREAK_MOVES") == "" {
				t.Skip("set STICKBREAK_BREAK_MOVES=1 to run")
			}
			t.Parallel()
			dir := t.TempDir()
			broken, overlay := filepath.Join(dir, "broken.go"), filepath.Join(dir, "overlay.json")
			listing, err := json.Marshal(map[string]any{"Replace": map[string]string{path: broken}})
			if err != nil {
				t.Fatal(err)
			}
			for name, text := range map[string][]byte{broken: bytes.Replace(source, []byte(f.right), []byte(f.wrong), 1), overlay: listing} {
				if err := os.WriteFile(name, text, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			// A failure to build, or a crash, would prove nothing about the statistics.
			out, _ := exec.Command("go", "test", "-vet=off", "-overlay", overlay, "-run", f.test, ".").CombinedOutput()
			if !bytes.Contains(out, []byte("(z = ")) {
				t.Errorf("%s did not notice:\n%s", f.test, out)
			}
		})
	}
}
