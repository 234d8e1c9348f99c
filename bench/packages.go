//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// packages measures what the installed Python and R packages add to a fit and its table of
// clusters. The runs are short, since the time added does not grow with theirs, and its noise does.
func (s *session) packages() {
	check(os.Setenv("STICKBREAK_BIN", s.path("stickbreak")))
	packages := []peer{
		{"Python", s.python, "overhead.py", []string{"-c", "from stickbreak import fit"}},
		rPeer("R", s.rscript, "stickbreak", "overhead.R"),
	}
	for _, c := range []struct{ name, data, columns, group, draws string }{
		{"penguins", filepath.Join("internal", "demo", "penguins.csv"), "bill_length_mm:body_mass_g", "island", "200"},
		{"a million rows", s.simulate(fiveGaussians, 1_000_000), "a:d", "", "2"},
	} {
		for _, p := range packages {
			if !p.present() {
				continue
			}
			var direct, added []float64
			for range s.seeds {
				fit := s.fit(c.data, "--values", c.columns, "--group", c.group, "--warmup", c.draws, "--draws", c.draws, "--no-summary")
				took := fit.wall + s.stickbreak("clusters", s.lastFit(), "-o", s.path("clusters.csv")).wall
				out := command(p.program, filepath.Join("bench", "packages", p.script), c.data, c.columns, c.group, c.draws).out
				direct, added = append(direct, took), append(added, must(strconv.ParseFloat(strings.TrimSpace(string(out)), 64))-took)
			}
			fmt.Printf("%s, %s: the command takes %.2f s, and the package adds %.2f s (%.2f to %.2f)\n",
				c.name, p.name, median(direct), median(added), slices.Min(added), slices.Max(added))
		}
	}
}
