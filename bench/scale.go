//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// million fits a million rows at ten seeds, beside scikit-learn, and then one chain on one thread and on two.
func (s *session) million() {
	const seeds = 10
	data := s.simulate(fiveGaussians, 1_000_000)
	var cpu []float64
	for seed := range seeds {
		t := s.timeFit(data, append(labelledGaussians, "--seed", fmt.Sprint(seed))...)
		fmt.Printf("seed %d: %v\n", seed, t)
		cpu = append(cpu, t.cpu)
	}
	if p := s.sklearn(); p.present() {
		r := p.run(data)[0]
		fmt.Printf("%s: %.1f s of CPU, ARI %.3f; our median is %.1f s, or %.2f of that\n", p.name, r.CPU, r.ARI, median(cpu), median(cpu)/r.CPU)
	}
	var wall []float64
	for _, threads := range []string{"1", "2"} {
		wall = append(wall, s.fit(data, "--values", gaussianColumns, "--chains", "1", "--draws", "1000", "--no-summary", "--threads", threads).wall)
	}
	fmt.Printf("one chain of 1,000 draws: %.1f s, and %.1f s on two threads; ratio %.2f\n", wall[0], wall[1], wall[0]/wall[1])
}

// wide fits three round clusters in many columns.
func (s *session) wide() {
	for _, columns := range []int{30, 60, 100, 200} {
		data := s.simulate(s.roundClusters(columns), 1000)
		fmt.Printf("%d columns: %v\n", columns, s.timeFit(data, "--values", fmt.Sprint("x1:x", columns), "--labels", "label"))
	}
}

// roundClusters writes a model file of three Gaussians with unit variances, and means that are standard normal.
func (s *session) roundClusters(columns int) string {
	type component struct {
		Weight float64     `json:"weight"`
		Mean   []float64   `json:"mean"`
		Cov    [][]float64 `json:"cov"`
	}
	var names []string
	r, components := rand.New(rand.NewPCG(1, 1)), []component{{Weight: 0.4}, {Weight: 0.3}, {Weight: 0.3}}
	for c := range columns {
		names = append(names, fmt.Sprint("x", c+1))
		unit := make([]float64, columns)
		unit[c] = 1
		for k := range components {
			components[k].Mean, components[k].Cov = append(components[k].Mean, r.NormFloat64()), append(components[k].Cov, unit)
		}
	}
	return s.write(fmt.Sprint("round", columns, ".json"), string(must(json.Marshal(map[string]any{"kind": "values", "columns": names, "components": components}))))
}

// portable compares whole fits on the two paths. Their draws differ, and so may where they would stop, so each makes the same number.
func (s *session) portable() {
	type fit struct {
		data  string
		flags []string
	}
	angles := strings.Fields("--angles theta --unit rad --draws")
	fits := []fit{
		{s.simulate(fourModes, 243_422), append(angles, "200")},
		{s.simulate(fiveGaussians, 10_000), append(labelledGaussians, "--draws", "1000")},
		{s.simulate(fiveGaussians, 1_000_000), append(labelledGaussians, "--draws", "170")},
	}
	for _, line := range portableFits {
		words := strings.Fields(line)
		if data, ok := s.real(words[0]); ok {
			fits = append(fits, fit{data, append(words[1:], "--draws", "1000")})
		}
	}
	for _, f := range fits {
		vector := s.fit(f.data, f.flags...).cpu
		check(os.Setenv("STICKBREAK_VECTOR", "off"))
		portable := s.fit(f.data, f.flags...).cpu
		check(os.Unsetenv("STICKBREAK_VECTOR"))
		fmt.Printf("%s %s: %.1f s of CPU, and %.1f s on the portable path; ratio %.2f\n", filepath.Base(f.data), f.flags, vector, portable, portable/vector)
	}
}

var portableFits = []string{
	"modis_backscatter.csv --angles phase_deg",
	"leaf_falster.csv --angles angle_deg --group species",
	"gemas_texture.csv --parts sand,silt,clay",
	"hydrochem.csv --parts H,Na,K,Mg,Ca,Sr,Ba,NH4,Cl,NO3,PO4,SO4,HCO3,TOC",
	"penguins.csv --values bill_length_mm:body_mass_g",
	"gvhd.csv --values CD4,CD8b,CD3,CD8",
}

// goBenchmarks prints the results of go test -bench with these arguments.
func goBenchmarks(args ...string) {
	out := command("go", append([]string{"test", "-p", "1", "-timeout", "0", "-run", "^$", "-bench"}, args...)...).out
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, "Benchmark") {
			fmt.Print(line)
		}
	}
}

func (*session) ablation() { goBenchmarks("Ablation", "-benchtime", "20s", "./internal/sampler") }

// sweeps runs the Go benchmarks of the inner loop and of scaling, and the inner loop in C.
func (s *session) sweeps() {
	goBenchmarks("Allocate|Sweep", "./internal/vec", "./internal/sampler")
	if exec.Command("gcc", "-O3", "-mavx2", "-mfma", "-o", s.path("allocate"), "bench/c/allocate.c", "-lmvec", "-lm").Run() != nil {
		fmt.Println("gcc with libmvec: absent")
		return
	}
	fmt.Printf("C: %s", command(s.path("allocate")).out)
}
