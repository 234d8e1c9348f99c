package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxTotals is the most rows of totals that are recognised at the foot of a table.
const maxTotals = 5

// A rowFilter separates the data below a header from what people put around them.
type rowFilter struct {
	*layout
	out *builder
	// Rows that were passed over or are irregular.
	empties, comments, commentedData, short tally
	units                                   string
	// totals holds rows with a label such as "Total" until the end shows that they are
	// the foot. If data follow, such labels are data too.
	totals     []record
	totalsData bool
}

// A tally counts rows, and remembers the first.
type tally struct{ rows, line int }

func (t *tally) add(line int) {
	if t.rows++; t.rows == 1 {
		t.line = line
	}
}

// readRows reads a table from source, which starts at the header.
func readRows(source records, l *layout, opt Options) (*Table, error) {
	if _, err := source.next(); err != nil {
		return nil, err
	}
	f := rowFilter{layout: l, out: newBuilder(l.columns, opt, l.dialect())}
	for {
		rec, err := source.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = f.take(rec)
		}
		if err != nil {
			return nil, err
		}
	}
	return f.out.table(f.notes())
}

// dialect gathers what the file as a whole shows about its numbers.
func (l *layout) dialect() dialect {
	d := dialect{typed: l.separator == 0, semicolons: l.separator == ';'}
	for _, rec := range l.sample {
		for _, cell := range rec.cells {
			if n, ok := parseNumber(trim(cell)); ok && n.mark != noMark && !n.ambiguous {
				d.shows[n.mark] = true
			}
		}
	}
	return d
}

func (f *rowFilter) take(rec record) error {
	switch {
	case f.empties.rows+f.comments.rows > MaxRows:
		return errTooManyRows
	case rec.empty():
		f.empties.add(rec.line)
		return nil
	case rec.comment && !f.hashRows:
		f.comments.add(rec.line)
		if numbers, _ := f.columns.census(rec.cells, f.out.missing); len(rec.cells) == len(f.header.cells) && numbers > 0 {
			f.commentedData.add(rec.line)
		}
		return nil
	case f.out.rows == 0 && f.units == "" && f.isUnits(rec):
		f.units = quote(strings.Join(strings.Fields(strings.Join(rec.cells, " ")), " "))
		return nil
	case f.out.rows > 0 && !f.totalsData && len(f.totals) < maxTotals && isTotal(rec):
		rec.cells = slices.Clone(rec.cells)
		f.totals = append(f.totals, rec)
		return nil
	}
	for _, held := range f.totals {
		if err := f.keep(held); err != nil {
			return err
		}
	}
	f.totalsData = f.totalsData || len(f.totals) > 0 || f.out.rows == 0 && isTotal(rec)
	f.totals = nil
	return f.keep(rec)
}

func (f *rowFilter) keep(rec record) error {
	if rec.comment {
		rec.cells[0] = rec.mark + rec.cells[0]
	}
	cells, err := f.align(rec)
	if err != nil {
		return fmt.Errorf("%s: %w", position{f.out.rows + 1, rec.line}, err)
	}
	if f.separator != 0 && len(cells) < len(f.header.cells) && len(cells) < f.header.width() {
		f.short.add(rec.line)
	}
	return f.out.add(cells, rec.line)
}

// align returns the cells of a row in the places of the header's names.
func (l *layout) align(rec record) ([]string, error) {
	if l.rowNames {
		rec.cells = rec.cells[1:]
	}
	switch have, want := len(rec.cells), len(l.header.cells); {
	case have == want || l.separator == 0:
	case l.separator == blanks:
		return nil, fmt.Errorf("there are %d cells under %d column names; in a table separated by spaces, write NA for a missing value and put quotes around text that has spaces", have, want)
	case have > want && rec.width() > l.header.width():
		return nil, fmt.Errorf("there are %d cells under %d column names; name every column, and put quotes around any cell that holds %q", have, want, l.separator)
	}
	return rec.cells, nil
}

// unitPattern matches the usual ways to write a unit, in lower case.
var unitPattern = regexp.MustCompile(`^([-–—]+|[(\[].*[)\]]|\D*[°º%‰].*|[\pL\d ]*\pL[\d²³]?/\pL.*|(in )?(` +
	`deg\.?|degrees?|rad|radians?|grad|units?|counts?|n|percent|pct|pp[mbt]|[kcmnuµμ]?[mgsl][23²³]?|min|h|days?|years?|[km]?pa|k` +
	`))$`)

// isUnits reports whether the first row gives units. One odd word above numbers may be
// a mistake instead, so it must be a known unit, or be one of several such words.
func (f *rowFilter) isUnits(rec record) bool {
	if slices.ContainsFunc(rec.cells, looksNumeric) {
		return false
	}
	isUnit := func(cell string) bool {
		return !f.out.missing.isNumber(cell) && unitPattern.MatchString(strings.ToLower(cell))
	}
	isWord := func(cell string) bool {
		return !f.out.missing.isNumber(cell) && !strings.ContainsAny(cell, "0123456789#")
	}
	words := 0
	for place := range rec.cells {
		cell := cellAt(rec.cells, place)
		if slices.Contains(f.columns.numbers, place) && isUnit(cell) && (cell[0] < '0' || cell[0] > '9') {
			return true
		}
		if len(f.sample) > 1 && looksNumeric(cellAt(f.sample[1].cells, place)) && isWord(cell) {
			words++
		}
	}
	return words > 1
}

var totalWords = []string{"total", "totals", "grand total", "sum", "mean", "average"}

// isTotal reports whether the first cell of a row that is not blank names a summary.
func isTotal(rec record) bool {
	for _, cell := range rec.cells {
		if cell = trim(cell); cell == "" {
			continue
		}
		cell = strings.TrimSuffix(cell, ":")
		for _, word := range totalWords {
			if len(cell) == len(word) && strings.EqualFold(cell, word) {
				return true
			}
		}
		break
	}
	return false
}

func (f *rowFilter) notes() []string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(f.titles > 0, "skipped %s above the header", plural(f.titles, "title row"))
	note(f.units != "", "skipped a row of units (%s)", f.units)
	note(f.rowNames, "took the first cell of each row as its name, since the header is one cell short")
	note(f.comments.rows > 0, "skipped %s", plural(f.comments.rows, "comment line"))
	note(f.commentedData.rows > 0, "the comments include %s of data, first at line %d; to keep such a row, put quotes around its first cell",
		plural(f.commentedData.rows, "row"), f.commentedData.line)
	note(f.empties.rows > 0, "skipped %s", plural(f.empties.rows, "empty row"))
	note(f.short.rows > 0, "found %s with fewer cells than the header, first at line %d, and took the last cells as missing",
		plural(f.short.rows, "row"), f.short.line)
	if len(f.totals) > 0 {
		note(true, "skipped %s of totals at the foot, from line %d", plural(len(f.totals), "row"), f.totals[0].line)
	}
	return notes
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
