//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
)

// rates holds effective draws per CPU second, one for each seed.
type rates []float64

func median(x []float64) float64 {
	sorted := slices.Sorted(slices.Values(x))
	return (sorted[(len(x)-1)/2] + sorted[len(x)/2]) / 2
}

func (r rates) String() string {
	return fmt.Sprintf("%.4g ESS/s (%.4g to %.4g)", median(r), slices.Min(r), slices.Max(r))
}

func (s *session) posteriorR() peer { return rPeer("R's posterior", s.rscript, "posterior", "ess.R") }

// ourRates returns the least ESS among the number of clusters and the density at any
// points, over the CPU time of the whole command: reading, warm-up and saving too.
func (s *session) ourRates(data, points string, draws int, flags ...string) rates {
	var r rates
	for seed := range s.seeds {
		u := s.fit(data, append(flags, "--no-summary", "--chains", "1", "--threads", "1", "--draws", fmt.Sprint(draws), "--seed", fmt.Sprint(seed+1))...)
		files := []any{s.write("draws.csv", string(s.stickbreak("export", s.lastFit(), "--format", "csv").out))}
		if points != "" {
			files = append(files, s.write("density.csv", string(s.stickbreak("density", s.lastFit(), "--at", points, "--draws").out)))
		}
		r = append(r, s.posteriorR().run(files...)[0].ESS/u.cpu)
	}
	return r
}

func printRatio(name string, ours rates, results []peerResult) {
	var theirs rates
	for _, result := range results {
		worst := result.RateK
		for _, rate := range result.RateF {
			worst = min(worst, rate)
		}
		theirs = append(theirs, worst)
	}
	fmt.Printf("%s: %v; ratio %.0f\n", name, theirs, median(ours)/median(theirs))
}

// angles races the samplers on the paper's Example 4.1, under its priors.
func (s *session) angles() {
	if !s.posteriorR().present() {
		return
	}
	const data, peerSeconds = "testdata/example41.csv", 30
	points := s.write("points.csv", "theta\n0.2\n0.7\n1.0\n1.3\n")
	ours := s.ourRates(data, points, 30_000, "--angles", "theta", "--unit", "rad", "--resolution", "0", "--prior", "paper")
	fmt.Printf("stickbreak: %v\n", ours)
	if p := rPeer("NIMBLE, CRP", s.nimble, "nimble", "pg_nimble.R"); p.present() {
		printRatio(p.name, ours, p.run(data, "crp", 1, peerSeconds, s.seeds))
	}
	if p := rPeer("JAGS, latent radii", s.rscript, "rjags", "pg_jags.R"); p.present() {
		var results []peerResult
		for seed := range s.seeds {
			results = append(results, p.run(data, "latent", seed+1, peerSeconds)...)
		}
		printRatio(p.name, ours, results)
	}
}

const gaussianColumns = "a,b,c,d"

var labelledGaussians = []string{"--values", gaussianColumns, "--labels", "label"}

// penguins writes the complete rows in the form that the peers read.
func (s *session) penguins() (string, bool) {
	path, ok := s.real("penguins.csv")
	if !ok {
		return "", false
	}
	text := gaussianColumns + ",label\n"
	for _, row := range readCSV(path)[1:] {
		if !slices.Contains(row[2:6], "NA") {
			text += strings.Join(row[2:6], ",") + "," + row[0] + "\n"
		}
	}
	return s.write("penguins.csv", text), true
}

// gaussians races the samplers on a Gaussian DP mixture with M = 1, and compares partitions.
func (s *session) gaussians() {
	if !s.posteriorR().present() {
		return
	}
	if data, ok := s.penguins(); ok {
		s.gaussianRace("penguins", data, 60_000, 20_000)
		whole, _ := s.real("penguins.csv")
		for _, prior := range []string{"default", "paper"} {
			fmt.Printf("penguins by island, %s prior: %v\n", prior, s.ourRates(whole, "", 60_000,
				"--values", "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g", "--group", "island", "--prior", prior))
		}
	}
	s.gaussianRace("10,000 rows", s.simulate(fiveGaussians, 10_000), 10_000, 2500)
}

func (s *session) gaussianRace(name, data string, draws, peerIterations int) {
	prior := s.write("prior.json", `{"from": "paper", "concentration": {"M": {"fixed": 1}}}`)
	ours := s.ourRates(data, "", draws, "--values", gaussianColumns, "--prior", prior)
	fmt.Printf("%s\nstickbreak: %v\n", name, ours)
	if p := rPeer("BNPmix, ICS", s.rscript, "BNPmix", "gauss_bnpmix.R"); p.present() {
		var results []peerResult
		for seed := range s.seeds {
			results = append(results, p.run(data, "ICS", seed+1, peerIterations)...)
		}
		printRatio(p.name, ours, results)
	}
	s.partitionRace(data, s.sklearn(), rPeer("mclust", s.rscript, "mclust", "gauss_mclust.R"))
}

func (s *session) sklearn() peer {
	return peer{"scikit-learn", s.python, "gauss_sklearn.py", []string{"-c", "import sklearn, pandas"}}
}

// partitionRace compares a default fit with point estimates, each at its defaults.
func (s *session) partitionRace(data string, peers ...peer) {
	fmt.Println("stickbreak at defaults:", s.timeFit(data, labelledGaussians...))
	for _, p := range peers {
		if p.present() {
			r := p.run(data)[0]
			fmt.Printf("%s: %.2f s of CPU, ARI %.3f\n", p.name, r.CPU, r.ARI)
		}
	}
}
