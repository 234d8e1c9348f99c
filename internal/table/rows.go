package table

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/stickbreak/stickbreak/internal/words"
)

// A rowFilter separates the data below a header from what people put around them.
type rowFilter struct {
	*layout
	out       *builder
	captions  []record
	hashes    hashRule
	summaries *summaries
	// Rows that were passed over or are irregular. commentedOut counts the comments that
	// have the form of data, and unspaced those of them with no space after the #.
	empties, comments, commentedOut, unspaced, short, hidden tally
	// afterGap says that the last row was empty.
	afterGap bool
}

// A tally counts rows, and remembers the first.
type tally struct{ rows, line int }

func (t *tally) add(line int) {
	if t.rows++; t.rows == 1 {
		t.line = line
	}
}

// readRows reads a table from next, which is at the layout's start.
func readRows(next records, l *layout, opt Options) (*Table, error) {
	out := newBuilder(l.columns, opt, l.dialect())
	f := rowFilter{layout: l, out: out, hashes: newHashRule(l, out.missing), summaries: newSummaries(l, out)}
	if !opt.NoHeader {
		if _, err := next(); err != nil {
			return nil, err
		}
		f.captions = l.captions(out.missing)
	}
	for {
		rec, err := next()
		if errors.Is(err, io.EOF) {
			return f.table()
		}
		if err == nil {
			err = f.take(rec)
		}
		if err != nil {
			return nil, err
		}
	}
}

// dialect gathers what the file as a whole shows about its numbers.
func (l *layout) dialect() dialect {
	d := dialect{semicolons: l.separator == ';'}
	for _, rec := range l.sample {
		for place, cell := range rec.cells {
			n, ok := parseCell(trim(cell))
			if ok && n.notation == decimal && n.mark != noMark && !n.ambiguous && rec.kind(place) != stored {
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
		f.afterGap = true
		return nil
	case rec.comment && !f.isRow(rec, f.out.missing):
		f.comments.add(rec.line)
		return nil
	case rec.comment && !f.hashes.isData(rec, f.out.missing):
		f.comments.add(rec.line)
		f.commentedOut.add(rec.line)
		if !rec.spaced {
			f.unspaced.add(rec.line)
		}
		return nil
	case len(f.captions) > 0 && rec.line <= f.captions[len(f.captions)-1].line && !rec.comment:
		return nil
	}
	return f.keep(rec)
}

func (f *rowFilter) keep(rec record) error {
	if err := f.checkQuotes(rec, f.out.missing); err != nil {
		return err
	}
	if rec.comment {
		rec.cells[0] = rec.mark + rec.cells[0]
	}
	// An empty row sets the next one apart, unless the whole file is double-spaced.
	apart := f.afterGap && 2*f.empties.rows < f.out.rows
	f.afterGap = false
	rec, err := f.align(rec)
	if err != nil {
		err = fmt.Errorf("%s: %w", position{f.out.rows + 1, rec.line}, err)
	}
	if label := f.summaries.labelOf(rec, apart); label != nil {
		return f.summaries.add(label, rec, apart, err)
	}
	if err != nil {
		return err
	}
	if f.separator != 0 && len(rec.cells) < f.header.width() {
		f.short.add(rec.line)
	}
	if rec.hidden {
		f.hidden.add(rec.line)
	}
	if err := f.out.add(rec); err != nil {
		return err
	}
	f.summaries.follow(rec)
	return nil
}

// align puts the cells of a row in the places of the header's names.
func (l *layout) align(rec record) (record, error) {
	if l.rowNames {
		rec.cells, rec.kinds = rec.cells[1:], rec.kinds[1:]
	}
	switch have, want := len(rec.cells), len(l.header.cells); {
	case have == want || l.separator == 0:
	case l.separator == blanks:
		return rec, fmt.Errorf("there are %d cells under %d column names; in a table separated by spaces, write NA for a missing value and put quotes around text that has spaces", have, want)
	case have > want && rec.width() > l.header.width():
		return rec, fmt.Errorf("there are %d cells under %d column names; name every column, and put quotes around any cell that holds %q", have, want, l.separator)
	}
	return rec, nil
}

// isRow reports whether a line has the form of a row of data: a cell for each name, and
// nothing but numbers and missing values in the numeric columns.
func (l *layout) isRow(rec record, missing missingCodes) bool {
	rec, err := l.align(rec)
	if err != nil || len(rec.cells) < l.header.width() {
		return false
	}
	numbers, absent := l.columns.countNumbers(rec.cells, missing)
	return numbers+absent == len(l.columns.numbers) && (numbers > 0 || len(rec.cells) > 1)
}

func (f *rowFilter) table() (*Table, error) {
	if err := f.hashes.check(f.unspaced, f.out.rows); err != nil {
		return nil, err
	}
	warnings, err := f.summaries.settle()
	if err != nil {
		return nil, err
	}
	for _, rec := range f.captions {
		for k, place := range f.columns.numbers {
			f.out.numbers[k].notation.Caption = strings.TrimSpace(f.out.numbers[k].notation.Caption + " " + cellAt(rec.cells, place))
		}
	}
	return f.out.table(append(warnings, f.warnings()...), f.notes())
}

// remarks collects the sentences that apply.
type remarks []string

func (r *remarks) add(applies bool, format string, args ...any) {
	if applies {
		*r = append(*r, fmt.Sprintf(format, args...))
	}
}

func (f *rowFilter) warnings() (r remarks) {
	remedy := `; if the # is part of a name, give --keep "#"`
	if f.hashes.never {
		remedy = ""
	}
	r.add(f.commentedOut.rows > 0, "skipped %s of data that # turns into a comment, first at line %d%s",
		words.Count(f.commentedOut.rows, "row"), f.commentedOut.line, remedy)
	r.add(f.hidden.rows > 0, "used %s that the sheet hides or filters out, first at line %d; to leave such rows out, copy the visible ones to a new sheet",
		words.Count(f.hidden.rows, "row"), f.hidden.line)
	return r
}

func (f *rowFilter) notes() (r remarks) {
	r.add(f.titles > 0, "skipped %s above the table", words.Count(f.titles, "title row"))
	if n := len(f.captions); n > 0 {
		r.add(true, "skipped %s of units or other details below the header (%s)",
			words.Count(n, "row"), quote(strings.Join(strings.Fields(strings.Join(f.captions[n-1].cells, " ")), " ")))
	}
	r.add(f.rowNames, "took the first cell of each row as its name, since the header is one cell short")
	r.add(f.comments.rows > f.commentedOut.rows, "skipped %s", words.Count(f.comments.rows-f.commentedOut.rows, "comment line"))
	r.add(f.empties.rows > 0, "skipped %s", words.Count(f.empties.rows, "empty row"))
	r.add(f.short.rows > 0, "found %s with fewer cells than the header, first at line %d, and took the last cells as missing",
		words.Count(f.short.rows, "row"), f.short.line)
	return r
}
