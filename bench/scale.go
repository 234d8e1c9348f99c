//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
)

// timeDefault reports the cost and verdicts of a whole fit command.
func (s *session) timeDefault(name, data string, flags ...string) {
	u := s.fit(data, flags...)
	// Opening the fit here would raise this process's peak memory, which its children inherit.
	var summary struct {
		Converged struct{ Density, Clusters bool }
		ARI       *float64 `json:"adjusted_rand"`
	}
	check(json.Unmarshal(s.stickbreak("summary", s.lastFit(), "--json").out, &summary))
	fmt.Printf("%s: %.1f s, %.1f s of CPU, %.0f MB; converged: density %t, clusters %t",
		name, u.wall, u.cpu, u.megabytes, summary.Converged.Density, summary.Converged.Clusters)
	if summary.ARI != nil {
		fmt.Printf("; ARI %.3f", *summary.ARI)
	}
	fmt.Println()
}

// realFits are the analyses of real data that defaults times.
var realFits = []string{
	"penguins.csv --values bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g --group island --labels species",
	"arctic_lake.csv --parts sand,silt,clay",
	"wind.csv --circular direction_rad --unit rad",
	"modis_backscatter.csv --angles phase_deg",
	"leaf_falster.csv --angles angle_deg",
	"leaf_falster.csv --angles angle_deg --group species",
	"leaf_chianucci.csv --angles angle_deg",
	"glacial_tills.csv --parts Red.Sandstone,Gray.Sandstone,Crystalline,Miscellaneous",
	"cpp.csv --values gest,dde,weight --group hosp",
}

// hardFits need many overlapping components, many groups, zeros or heaps.
var hardFits = []string{
	"leaf_chianucci.csv --angles angle_deg --group species",
	"gemas_texture.csv --parts sand,silt,clay --group COUNTRY",
	"hydrochem.csv --parts H,Na,K,Mg,Ca,Sr,Ba,NH4,Cl,NO3,PO4,SO4,HCO3,TOC --group River",
	"geonet_dips.csv --angles dip1,dip2",
	"modis_sun_view.csv --angles solar_zenith_deg,view_zenith_deg",
	"glass.csv --parts Na,Mg,Al,Si,K,Ca,Ba,Fe",
	"gvhd.csv --values CD4,CD8b,CD3,CD8 --group grp",
	"statcast_counts.csv --angles angle --count n",
}

func (s *session) defaults() {
	s.timeDefault("243,422 angles", s.simulate("four-modes.json", 243_422), "--angles", "theta", "--unit", "rad")
	s.timeReal(realFits)
}

func (s *session) hard() {
	for seed := range s.seeds {
		fmt.Println("seed", seed)
		s.timeReal(hardFits, "--seed", fmt.Sprint(seed), "--threads", "1")
	}
}

func (s *session) timeReal(lines []string, flags ...string) {
	for _, line := range lines {
		words := strings.Fields(line)
		if data, ok := s.real(words[0]); ok {
			s.timeDefault(line, data, append(words[1:], flags...)...)
		}
	}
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
