package table

import (
	"fmt"
	"slices"
	"strings"
)

// isComment reports whether a line starts as a comment or a Markdown fence does. A
// spreadsheet's error value also starts with #, but is a cell.
func isComment(line string) bool {
	if line == "" || line[0] != '#' {
		return strings.HasPrefix(line, "```")
	}
	return !strings.HasPrefix(line, "#N/A") && !errorValue.MatchString(line)
}

// A hashRule tells a row whose first cell starts with #, as the sample #3 does, from a
// row that someone has commented out.
type hashRule struct {
	// always says that every such row is data, and never that none is.
	always, never bool
	// used says that the first column is read as text.
	used bool
	// shapes holds the ways in which the first cells of plain rows are written.
	shapes map[string]bool
}

func newHashRule(l *layout, missing missingCodes) hashRule {
	r := hashRule{
		always: l.hashed || missing.keeps("#"),
		never:  !l.rowNames && slices.Contains(l.columns.numbers, 0),
		used:   !l.rowNames && slices.Contains(l.columns.used(), 0),
		shapes: map[string]bool{},
	}
	for _, rec := range l.sample {
		r.shapes[shape(cellAt(rec.cells, 0))] = true
	}
	return r
}

// isData judges a line that starts with # and otherwise has the form of a row. It was
// commented out if, without the #, it starts as the other rows do.
func (r hashRule) isData(rec record, missing missingCodes) bool {
	first := cellAt(rec.cells, 0)
	switch {
	case r.never:
		return false
	case r.always || missing.keeps(rec.mark+first):
		return true
	}
	return !rec.spaced && !r.shapes[shape(first)] && (r.used || strings.ContainsAny(first, "0123456789"))
}

// check refuses a file in which so many rows seem to be commented out that # may as
// well be part of their names. A space after it would have removed the doubt.
func (r hashRule) check(unspaced tally, rows int) error {
	const few, oneIn = 2, 5
	if r.never || unspaced.rows <= few || oneIn*unspaced.rows < rows+unspaced.rows {
		return nil
	}
	return fmt.Errorf(`line %d: this is the first of %d rows that start with #, and could be comments or data; `+
		`to use them, %s, and to leave them out, delete them or put a space after each #`, unspaced.line, unspaced.rows, keepRemedy("#"))
}
