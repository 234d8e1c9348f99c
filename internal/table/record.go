package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A cellKind is what a format says about a cell, beyond its text.
type cellKind uint8

const (
	typed      cellKind = iota // text as a person typed it, which may be a number or a code
	quoted                     // text that is marked as such, by quotes or by its column's type
	verbatim                   // text of a data frame, which no typing or export has changed
	stored                     // a number that is stored as one, and arrives with a decimal point
	merged                     // the lower part of a merged cell, with the text of its top
	uncomputed                 // a formula whose value was never stored
)

// A record is one row of a table, in any format. Its slices are valid until the next is read.
type record struct {
	cells []string
	kinds []cellKind // may be shorter than cells, for those that are typed
	line  int        // counted from 1, or 0 in a format that has no lines

	// In a text file: the lines that it spans, and whether it starts as a comment does.
	lines   []string
	comment bool
	mark    string // the # signs that open a comment, and are left out of its cells
	spaced  bool   // a space follows them

	// In a worksheet: whether the row is hidden, and whether a formula in it sums up its own column.
	hidden, aggregate bool
}

// records yields rows, and then io.EOF.
type records func() (record, error)

func (r record) clone() record {
	r.cells, r.kinds, r.lines = slices.Clone(r.cells), slices.Clone(r.kinds), slices.Clone(r.lines)
	return r
}

func (r record) kind(place int) cellKind {
	if place < 0 || place >= len(r.kinds) {
		return typed
	}
	return r.kinds[place]
}

// cellAt returns a trimmed cell, or "" if the row has none there.
func cellAt(cells []string, place int) string {
	if place < 0 || place >= len(cells) {
		return ""
	}
	return trim(cells[place])
}

// text returns a cell of a column of labels, which is trimmed unless it is verbatim.
func (r record) text(place int) string {
	if r.kind(place) == verbatim {
		return r.cells[place]
	}
	return cellAt(r.cells, place)
}

// hasNumber reports whether some cell is a number in digits.
func (r record) hasNumber() bool { return slices.ContainsFunc(r.cells, looksNumeric) }

// width returns the number of cells up to the last that is not blank.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1]) == "" {
		n--
	}
	return n
}

// empty reports whether the row holds nothing of its own. A lone "" is a missing value.
func (r record) empty() bool {
	for place, cell := range r.cells {
		if kind := r.kind(place); kind == uncomputed || kind != merged && trim(cell) != "" {
			return false
		}
	}
	return len(r.cells) != 1 || r.kind(0) != quoted
}

// shape reduces a cell to the way it is written, so that L7 and K12 are alike, and so
// are any two numbers.
func shape(cell string) string {
	if looksNumeric(cell) {
		return numberShape
	}
	classes := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsMark(r):
			return 'a'
		case unicode.IsDigit(r):
			return '9'
		}
		return r
	}, cell))
	return string(slices.Compact(classes))
}

const numberShape, wordShape = "0", "a"

// errorValue matches a spreadsheet's error values in any language, such as #REF!,
// #DIV/0!, #NAME? and #WERT!.
var errorValue = regexp.MustCompile(`^(#[¡¿]?\p{Lu}[\p{Lu}/0_]+[!?]|Err:\d{3})`)

func isErrorValue(cell string) bool {
	return cell != "" && (cell[0] == '#' || cell[0] == 'E') && errorValue.FindString(cell) == cell
}

func isDitto(cell string) bool {
	return slices.Contains([]string{`"`, `''`, "〃", "”", "“", "″", "„", `-"-`, "ditto", "Ditto"}, cell)
}

// What is wrong with a cell that can be neither a number nor a label.
const (
	errorValueProblem = "is a spreadsheet's error value; mend the formula that gave it"
	dittoProblem      = "is a ditto mark; write out the value that it stands for"
)

func errUncomputed(at position, column string) error {
	return cellError(at, column, "the cell holds a formula whose value was never stored; open the workbook in a spreadsheet program, let it calculate, and save it")
}
