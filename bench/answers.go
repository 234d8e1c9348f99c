//go:build unix

package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// labelled compares the default clusters, the partition by component and mclust's clusters with known classes.
func (s *session) labelled() {
	folder, ok := s.real("labelled")
	if !ok {
		return
	}
	mclust := rPeer("mclust", s.rscript, "mclust", "gauss_mclust.R")
	haveMclust := mclust.present()
	var ours, single, theirs, ourTimes, theirTimes, theirFitTimes []float64
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.csv"))) {
		columns := slices.DeleteFunc(readCSV(path)[0], func(name string) bool { return name == "label" })
		took := s.fit(path, "--values", strings.Join(columns, ","), "--labels", "label")
		ourTimes = append(ourTimes, took.wall)
		fit := must(stickbreak.Open(s.lastFit()))
		index := func(r *stickbreak.Result) float64 { return must(r.Partition().AdjustedRand(fit.Data().Labels())) }
		ours, single = append(ours, index(fit)), append(single, index(must(fit.ByComponent(posterior.VI))))
		fmt.Printf("%s: %.3f with %d clusters in %.2f s, by component %.3f", filepath.Base(path), index(fit), len(fit.Partition().Clusters), took.wall, single[len(single)-1])
		if haveMclust {
			r := mclust.run(path)[0]
			theirs, theirTimes, theirFitTimes = append(theirs, r.ARI), append(theirTimes, r.Elapsed), append(theirFitTimes, r.CPU)
			fmt.Printf("; mclust %.3f in %.2f s", r.ARI, r.Elapsed)
		}
		fmt.Println()
	}
	fmt.Printf("mean: %.3f, by component %.3f; median time %.2f s\n", stat.Mean(ours, nil), stat.Mean(single, nil), median(ourTimes))
	if haveMclust {
		fmt.Printf("mclust: %.3f; median time %.2f s, or %.2f s without starting R\n", stat.Mean(theirs, nil), median(theirTimes), median(theirFitTimes))
	}
}

// modes counts false modes in samples that have at most one, and the true modes found in the paper's examples.
func (s *session) modes() {
	const samples, rows, sure = 50, 500, 0.8
	for _, law := range []struct {
		name  string
		kind  stickbreak.Kind
		modes int
		draw  func(*rand.Rand) float64
	}{
		{"exponential", stickbreak.Values, 1, (*rand.Rand).ExpFloat64},
		{"lognormal", stickbreak.Values, 1, func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) }},
		{"uniform", stickbreak.Values, 1, (*rand.Rand).Float64},
		{"Student's t with 3 degrees of freedom", stickbreak.Values, 1, func(r *rand.Rand) float64 { return distuv.StudentsT{Sigma: 1, Nu: 3, Src: r}.Rand() }},
		{"uniform circular", stickbreak.Circular, 0, func(r *rand.Rand) float64 { return 360 * r.Float64() }},
	} {
		var listed, firm, divided int
		for seed := range uint64(samples) {
			r, x := rand.New(rand.NewPCG(seed, 1)), make([]float64, rows)
			for i := range x {
				x[i] = law.draw(r)
			}
			p := posteriorOf(stickbreak.Options{Kind: law.kind, Columns: []string{"x"}}, x)
			peaks := p.Modes().Peaks
			listed += oneIf(len(peaks) > law.modes)
			firm += oneIf(len(slices.DeleteFunc(slices.Clone(peaks), func(m posterior.Mode) bool { return m.Support <= sure })) > law.modes)
			divided += oneIf(len(slices.DeleteFunc(slices.Clone(p.Clusters().Clusters), func(c posterior.Cluster) bool { return c.Transient })) > 1)
		}
		fmt.Printf("%s: of %d samples, %d list a false mode, %d with support above %v, and %d have several clusters\n", law.name, samples, listed, firm, sure, divided)
	}
	s.trueModes()
}

// trueModes counts the true modes of the paper's examples that have a reported one nearby.
func (s *session) trueModes() {
	const samples, near = 20, 0.15
	for _, example := range []struct {
		name  string
		rows  int
		modes [][]float64
	}{
		{"4.1", 500, [][]float64{{0.198}, {0.791}, {1.297}}},
		{"4.2", 500, [][]float64{{0.267}, {0.787}, {1.167}}},
		{"4.3", 500, [][]float64{{0.297}, {1.095}}},
		{"4.4", 1000, [][]float64{{0.363, 0.794}, {1.135, 0.408}, {1.155, 1.139}}},
	} {
		found := 0
		for seed := range uint64(samples) {
			values := must(stickbreak.PaperExample(example.name)).Draw(example.rows, seed+1).Values
			peaks := posteriorOf(stickbreak.Options{Kind: stickbreak.Angles, Columns: []string{"theta", "phi"}[:len(values)], Unit: "rad"}, values...).Modes().Peaks
			for _, at := range example.modes {
				found += oneIf(slices.ContainsFunc(peaks, func(m posterior.Mode) bool { return floats.Distance(m.At, at, 2) < near }))
			}
		}
		fmt.Printf("Example %s: %d of %d true modes found\n", example.name, found, samples*len(example.modes))
	}
}

func posteriorOf(opt stickbreak.Options, values ...[]float64) *posterior.Posterior {
	columns := map[string][]float64{}
	for c, name := range opt.Columns {
		columns[name] = values[c]
	}
	return must(stickbreak.Fit(context.Background(), stickbreak.Columns(columns, nil), opt)).Posterior()
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// tails measures how far from uniform p_tail is on held-out compositions.
func (s *session) tails() {
	for _, e := range splits {
		path, ok := s.real(e.file)
		if !ok || e.flag != "--parts" {
			continue
		}
		train, test := s.divide(path, strings.Split(e.columns, ","))
		s.fit(train, e.flag, e.columns, "--draws", "1000")
		tails := numbers(readCSV(s.write("scores.csv", string(s.stickbreak("predict", s.lastFit(), test).out))), "p_tail")
		slices.Sort(tails)
		n, gap := float64(len(tails)), 0.0
		for i, p := range tails {
			gap = max(gap, p-float64(i)/n, float64(i+1)/n-p)
		}
		fmt.Printf("%s: %.0f rows, mean %.3f, %.1f%% below 0.05, Kolmogorov distance %.3f (chance gives up to %.3f)\n",
			e.file, n, stat.Mean(tails, nil), 100*stat.CDF(0.05, stat.Empirical, tails, nil), gap, 1.36/math.Sqrt(n))
	}
}
