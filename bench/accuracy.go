//go:build unix

package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// coverage measures how often the default 95% band holds the true density of Example 4.1.
func (s *session) coverage() {
	const samples = 100
	truth := must(stickbreak.PaperExample("4.1"))
	var covered, errors []float64
	for seed := range uint64(samples) {
		p := posteriorOf(stickbreak.Options{Kind: stickbreak.Angles, Columns: []string{"theta"}, Unit: "rad"}, truth.Draw(500, seed+1).Values...)
		grid := must(p.Grid(200))
		bands := must(p.Density(grid.Points, posterior.Pooled, posterior.DefaultLevel))
		inside, l1 := 0.0, 0.0
		for i, density := range truth.Density(grid.Points) {
			if l1 += grid.Sizes[i] * math.Abs(bands[i].Mean-density); bands[i].Lower <= density && density <= bands[i].Upper {
				inside++
			}
		}
		covered, errors = append(covered, inside/float64(len(bands))), append(errors, l1)
	}
	fmt.Printf("%d samples: coverage %s, L1 error %s\n", samples, meanAndError(covered), meanAndError(errors))
}

func meanAndError(x []float64) string {
	mean, sd := stat.MeanStdDev(x, nil)
	return fmt.Sprintf("%.4f ± %.4f", mean, stat.StdErr(sd, float64(len(x))))
}

func readCSV(path string) [][]string {
	return must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(path))))).ReadAll())
}

func numbers(rows [][]string, name string) []float64 {
	var x []float64
	for _, row := range rows[1:] {
		x = append(x, must(strconv.ParseFloat(row[slices.Index(rows[0], name)], 64)))
	}
	return x
}

// A split is a real data set to divide at random into rows to fit and rows to score.
type split struct {
	file, flag, columns string
	// step is the rounding of one angle, for which there are other estimates to beat.
	step float64
}

var splits = []split{
	{"modis_backscatter.csv", "--angles", "phase_deg", 1e-4},
	{"leaf_falster.csv", "--angles", "angle_deg", 1},
	{"geonet_dips.csv", "--angles", "dip1", 1},
	{"foliation_quetico.csv", "--angles", "dip", 1},
	{"gemas_texture.csv", "--parts", "sand,silt,clay", 0},
	{"arctic_lake.csv", "--parts", "sand,silt,clay", 0},
	{"hydrochem.csv", "--parts", "H,Na,K,Mg,Ca,Sr,Ba,NH4,Cl,NO3,PO4,SO4,HCO3,TOC", 0},
	{"penguins.csv", "--values", "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g", 0},
	{"faithful.csv", "--values", "eruptions,waiting", 0},
	{"galaxies.csv", "--values", "velocity_kms", 0},
}

// divide writes a random two thirds of the complete rows, and the rest.
func (s *session) divide(path string, columns []string) (train, test string) {
	rows := readCSV(path)
	var lines []string
	for _, row := range rows[1:] {
		var used []string
		for _, name := range columns {
			used = append(used, row[slices.Index(rows[0], name)])
		}
		if !slices.Contains(used, "NA") {
			lines = append(lines, strings.Join(used, ",")+"\n")
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	header, cut := strings.Join(columns, ",")+"\n", 2*len(lines)/3
	return s.write("train.csv", header+strings.Join(lines[:cut], "")), s.write("test.csv", header+strings.Join(lines[cut:], ""))
}

// heldOut compares log scores a row on real data: the default less each alternative.
func (s *session) heldOut() {
	others := rPeer("mclust", s.rscript, "mclust", "heldout.R")
	haveOthers := others.present()
	for _, e := range splits {
		path, ok := s.real(e.file)
		if !ok {
			continue
		}
		train, test := s.divide(path, strings.Split(e.columns, ","))
		score := func(flag, value string) []float64 {
			s.fit(train, e.flag, e.columns, flag, value, "--draws", "1000")
			return numbers(readCSV(s.write("scores.csv", string(s.stickbreak("predict", s.lastFit(), test).out))), "log_density")
		}
		ours := score("--prior", "default")
		lead := func(name string, theirs []float64) {
			for i := range theirs {
				theirs[i] = ours[i] - theirs[i]
			}
			fmt.Printf("; over %s %s", name, meanAndError(theirs))
		}
		fmt.Printf("%s: %.4f", e.file, stat.Mean(ours, nil))
		lead("the paper's prior", score("--prior", "paper"))
		if e.flag == "--parts" {
			lead("the projected Gamma", score("--kernel", "projected-gamma"))
		}
		if e.step > 0 && haveOthers {
			others.run(train, test, e.step, s.path("others.csv"))
			lead("a reflected KDE", numbers(readCSV(s.path("others.csv")), "kde"))
			lead("a logit mixture", numbers(readCSV(s.path("others.csv")), "gmm"))
		}
		fmt.Println()
	}
}
