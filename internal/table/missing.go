package table

import (
	"fmt"
	"slices"
	"strings"
)

// alsoAName is a code for a missing value, but also stands for Namibia and North America.
// As in R, it is a name when it is in quotes.
const alsoAName = "NA"

// usualCodes stand for a missing value in any column. In labels case matters: Na and Nan are names.
var usualCodes = []string{alsoAName, "NaN", "nan", "n/a", "N/A", "#N/A"}

// missingCodes recognises the cells that stand for no value.
type missingCodes struct {
	texts  []string  // of Options.NA
	values []float64 // so that -999 also matches -999.0
	kept   map[string]bool
}

func newMissingCodes(opt Options, known ...string) missingCodes {
	m := missingCodes{values: numbersIn(opt.NA), kept: map[string]bool{}}
	for _, code := range opt.NA {
		m.texts = append(m.texts, trim(code))
	}
	for _, label := range slices.Concat(opt.Keep, known) {
		m.kept[groupLabel(label)] = true
	}
	return m
}

// numbersIn returns the values of those codes that are numbers.
func numbersIn(codes []string) []float64 {
	var values []float64
	for _, code := range codes {
		if n, ok := parseNumber(trim(code)); ok && n.notation == decimal && (!n.ambiguous || n.mark == point) {
			values = append(values, n.value)
		}
	}
	return values
}

// keeps reports whether the user has said that a label is real.
func (m missingCodes) keeps(label string) bool { return m.kept[groupLabel(label)] }

// keepRemedy tells the user how to say that a label is real.
func keepRemedy(label string) string { return fmt.Sprintf("set Format.Keep = %#v", []string{label}) }

// inText reports whether a cell of a text column is a missing value.
func (m missingCodes) inText(cell string, kind cellKind) bool {
	if cell == "" || slices.Contains(m.texts, cell) {
		return true
	}
	return kind != verbatim && slices.Contains(usualCodes, cell) && (cell != alsoAName || kind != quoted) && !m.keeps(cell)
}

// inNumbers reports whether a cell of a numeric column is a missing value.
func (m missingCodes) inNumbers(cell string) bool {
	if cell == "" || slices.Contains(m.texts, cell) {
		return true
	}
	return (cell[0] == '#' || cell[0] > '9') && slices.ContainsFunc(usualCodes, func(code string) bool { return strings.EqualFold(cell, code) })
}
