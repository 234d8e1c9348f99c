//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A timedFit is the cost and verdicts of a whole fit command.
type timedFit struct {
	usage
	Converged struct{ Density, Clusters bool }
	ARI       *float64 `json:"adjusted_rand"`
}

func (s *session) timeFit(data string, flags ...string) timedFit {
	t := timedFit{usage: s.fit(data, flags...)}
	// Opening the fit here would raise this process's peak memory, which its children inherit.
	check(json.Unmarshal(s.stickbreak("summary", s.lastFit(), "--json").out, &t))
	return t
}

func (t timedFit) String() string {
	text := fmt.Sprintf("%.1f s, %.1f s of CPU, %.0f MB; converged: density %t, clusters %t", t.wall, t.cpu, t.megabytes, t.Converged.Density, t.Converged.Clusters)
	if t.ARI != nil {
		text += fmt.Sprintf("; ARI %.3f", *t.ARI)
	}
	return text
}

// ordinaryFits and hardFits are an analysis of each real data set.
var ordinaryFits = []string{
	"skye_afm.csv --parts A,F,M",
	"arctic_lake.csv --parts sand,silt,clay",
	"galaxies.csv --values velocity_kms",
	"glacial_tills.csv --parts Red.Sandstone,Gray.Sandstone,Crystalline,Miscellaneous",
	"pigeons.csv --circular bearing --group treatment",
	"foliation_quetico.csv --angles dip",
	"faithful.csv --values eruptions,waiting",
	"wind.csv --circular direction_rad --unit rad",
	"penguins.csv --values bill_length_mm:body_mass_g --group island --labels species",
	"stress_axial.csv --axial azi",
	"modis_backscatter.csv --angles phase_deg",
	"leaf_chianucci.csv --angles angle_deg",
	"leaf_falster.csv --angles angle_deg",
	"leaf_falster.csv --angles angle_deg --group species",
	"statcast_counts.csv --angles angle --count n",
}

// These need many overlapping components, many groups or zeros.
var hardFits = []string{
	"hydrochem.csv --parts H,Na,K,Mg,Ca,Sr,Ba,NH4,Cl,NO3,PO4,SO4,HCO3,TOC --group River",
	"cpp.csv --values gest,dde,weight --group hosp",
	"gemas_texture.csv --parts sand,silt,clay --group COUNTRY",
	"gvhd.csv --values CD4,CD8b,CD3,CD8 --group grp",
	"leaf_chianucci.csv --angles angle_deg --group species",
	"geonet_dips.csv --angles dip1,dip2",
	"modis_sun_view.csv --angles solar_zenith_deg,view_zenith_deg",
	"glass.csv --parts Na,Mg,Al,Si,K,Ca,Ba,Fe",
}

func (s *session) convergence() {
	s.timeReal(ordinaryFits)
	s.timeSeeds("243,422 angles", s.simulate(fourModes, 243_422), "--angles", "theta", "--unit", "rad")
}

func (s *session) hard() { s.timeReal(hardFits) }

func (s *session) timeReal(lines []string) {
	for _, line := range lines {
		words := strings.Fields(line)
		if data, ok := s.real(words[0]); ok {
			s.timeSeeds(line, data, words[1:]...)
		}
	}
}

// timeSeeds reports the elapsed time of a fit at defaults, over the seeds.
func (s *session) timeSeeds(name, data string, flags ...string) {
	var wall []float64
	var megabytes float64
	var densities, clusters int
	for seed := range s.seeds {
		t := s.timeFit(data, append(flags, "--seed", fmt.Sprint(seed))...)
		wall, megabytes = append(wall, t.wall), max(megabytes, t.megabytes)
		densities, clusters = densities+oneIf(t.Converged.Density), clusters+oneIf(t.Converged.Clusters)
	}
	fmt.Printf("%s: %.1f s (%.1f to %.1f), %.0f MB; of %d seeds, the density converged at %d and the clusters at %d\n",
		name, median(wall), slices.Min(wall), slices.Max(wall), megabytes, s.seeds, densities, clusters)
}
