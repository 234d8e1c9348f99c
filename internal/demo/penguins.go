// Package demo holds the bundled analyses: the Palmer penguins, and the simulated
// examples of the projected Gamma paper with the means to judge their fits.
package demo

import (
	_ "embed"

	"github.com/stickbreak/stickbreak"
)

// PenguinsCSV is penguins.csv of the R package palmerpenguins 0.1.1, unchanged.
//
//go:embed penguins.csv
var PenguinsCSV string

// PenguinsCredit says where PenguinsCSV comes from.
//
//go:embed penguins-credit.txt
var PenguinsCredit string

// PenguinOptions returns the analysis of the penguins: four measurements by island,
// at defaults. The species serve only to judge the clusters.
func PenguinOptions() stickbreak.Options {
	return stickbreak.Options{
		Kind:    stickbreak.Values,
		Columns: []string{"bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"},
		Group:   "island",
		Labels:  "species",
	}
}
