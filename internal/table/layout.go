package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The header is sought in the top of a file: this many rows, or fewer if they are long.
const (
	topRows  = 1000
	topBytes = 1 << 20
	// maxTrials bounds the rows that are tried as the header because they hold the names.
	maxTrials = 40
)

var errEmpty = errors.New("the file is empty; it needs a header of column names, and rows of data")

// readTop returns the first rows of a file.
func readTop[Row any](next func() (Row, error), sizeOf func(Row) int) ([]Row, error) {
	var rows []Row
	for size := 0; len(rows) < topRows && (size < topBytes || len(rows) < 4); {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		rows, size = append(rows, row), size+sizeOf(row)
	}
	return rows, nil
}

// replay yields the rows that readTop took, and then those of rest, which may be nil.
func replay[Row any](top []Row, rest func() (Row, error)) func() (Row, error) {
	return func() (row Row, err error) {
		switch {
		case len(top) > 0:
			row, top = top[0], top[1:]
			return row, nil
		case rest == nil:
			return row, io.EOF
		}
		return rest()
	}
}

// A view is one way to split the top of a file into cells.
type view struct {
	separator byte // 0 in a worksheet
	from      func(start int) records
}

// row returns the record that starts at index start.
func (v view) row(start int) (record, error) {
	rec, err := v.from(start)()
	return rec.clone(), err
}

// rows returns the records from index start that are not empty, up to the first fault.
func (v view) rows(start int) []record {
	var rows []record
	for next := v.from(start); ; {
		rec, err := next()
		if err != nil {
			return rows
		}
		if !rec.empty() {
			rows = append(rows, rec.clone())
		}
	}
}

// A layout says where a table lies in a file.
type layout struct {
	separator byte
	header    record
	start     int // the index of the line at which to start reading: the header, if there is one
	columns   selection
	titles    int      // rows above the header that are not empty
	rowNames  bool     // each row starts with a name that the header lacks
	sample    []record // the rows of data in the top of the file
	hashed    bool     // every row of the sample starts with #
	score     int      // how well the sample suits the header
}

// findLayout picks the header among the first n rows, and the separator. A title may
// hold a column's name too, so the header is the row with the requested names under
// which most rows fit and hold numbers.
func findLayout(views []view, n int, req Request, opt Options) (*layout, error) {
	if opt.NoHeader {
		return headless(views, req, opt)
	}
	var best, rejected *layout
	var bestView view
	for start, trials := 0, 0; start < n && trials < maxTrials; start++ {
		for _, v := range views {
			// Splitting at blanks also seems to work on padded CSV and on TSV, but loses empty
			// cells. So it is not tried on a row that a real separator has already split.
			if v.separator == blanks && best != nil && best.header.line == start+1 && len(best.header.cells) > 1 {
				continue
			}
			header, err := v.row(start)
			if err != nil || !holdsAll(header.cells, req) {
				continue
			}
			trials++
			switch l := newLayout(v, header, req, opt); {
			case l.headerIsData(v):
				rejected = cmp.Or(rejected, l)
			case l.beats(best):
				best, bestView = l, v
			}
		}
	}
	if best == nil {
		bestView = naturalView(views)
		// If the header is a single name, spaces are part of the cells, as in a date with its time.
		if first, err := bestView.row(0); err == nil && bestView.separator == blanks && len(first.cells) == 1 && holdsAll(first.cells, req) {
			bestView = views[0]
		}
		header, err := likelyHeader(bestView, req, rejected == nil)
		if err != nil {
			return nil, err
		}
		if best = newLayout(bestView, header, req, opt); best.columns.err == nil && best.headerIsData(bestView) {
			return nil, fmt.Errorf("line %d looks like a row of data, not a header; set Format.NoHeader = true, which names the columns 1, 2 and so on, "+
				"or if it is the header, put a letter in the columns' names", header.line)
		}
	}
	best.countTitles(bestView)
	return best, best.columns.err
}

func (l *layout) countTitles(v view) {
	for start := range l.start {
		if rec, err := v.row(start); err != nil || !rec.empty() {
			l.titles++
		}
	}
}

func newLayout(v view, header record, req Request, opt Options) *layout {
	l := &layout{separator: v.separator, header: header, start: header.line - 1, columns: selectColumns(header.cells, req)}
	below := v.rows(l.start)
	l.setSample(below[min(1, len(below)):])
	l.rowNames = l.hasRowNames()
	// A comment is the header only if data follow at once: otherwise it is prose.
	if header.comment && (len(l.sample) == 0 || !l.sample[0].hasNumber()) {
		return l
	}
	missing := newMissingCodes(opt)
	for _, rec := range l.sample {
		rec, err := l.align(rec)
		if err != nil {
			continue
		}
		numbers, absent := l.columns.countNumbers(rec.cells, missing)
		if numbers+absent < len(l.columns.numbers) || (numbers == 0 && absent > 0 && l.score == 0) {
			continue
		}
		if l.score++; len(rec.cells) >= header.width() {
			l.score++
		}
	}
	return l
}

// setSample takes the rows below the header.
func (l *layout) setSample(below []record) {
	l.sample = slices.DeleteFunc(slices.Clone(below), func(r record) bool { return r.comment })
	if len(l.sample) == 0 && !l.header.comment {
		l.sample, l.hashed = below, true
	}
}

// beats reports whether l is a better reading than an earlier one. Between equals, the
// header is the row nearest to the data, though not a comment below a plain row.
func (l *layout) beats(earlier *layout) bool {
	switch {
	case earlier == nil:
		return l.score > 0
	case l.score != earlier.score:
		return l.score > earlier.score
	}
	return l.header.line > earlier.header.line && (!l.header.comment || earlier.header.comment)
}

// hasRowNames reports whether the table is as R writes it: every row is one cell
// longer than the header, and starts with a distinct name.
func (l *layout) hasRowNames() bool {
	width, filled := len(l.header.cells), false
	seen := map[string]bool{}
	for _, rec := range l.sample {
		name := trim(rec.cells[0])
		if l.separator == 0 || len(rec.cells) != width+1 || seen[name] || name == "" {
			return false
		}
		// Without quotes, the extra cell may as well come from a decimal comma, or be
		// a last column that has no name.
		if rec.kind(0) != quoted && (l.separator == ',' || looksNumeric(name) && !allDigits(name)) {
			return false
		}
		seen[name], filled = true, filled || rec.width() > width
	}
	return filled
}

// naturalView returns the view that splits most rows into the same number of cells,
// for when no row holds the requested names.
func naturalView(views []view) view {
	best, most := views[0], 0
	for _, v := range views {
		rows := v.rows(0)
		counts, agree := map[int]int{}, 0
		for _, rec := range rows {
			if n := len(rec.cells); n > 1 && !rec.comment {
				counts[n]++
				agree = max(agree, counts[n])
			}
		}
		if _, err := v.row(0); err != nil && !errors.Is(err, io.EOF) && most == 0 {
			best = v // likelyHeader will report why
		}
		if agree > most && (v.separator != blanks || agree > 2*most && 2*agree > len(rows)) {
			best, most = v, agree
		}
	}
	return best
}

// likelyHeader returns the row that holds most requested names, and between equals the one
// with most cells. A row that has numbers is considered only if withNumbers is set.
func likelyHeader(v view, req Request, withNumbers bool) (record, error) {
	if _, err := v.row(0); err != nil && !errors.Is(err, io.EOF) {
		return record{}, err
	}
	rows := v.rows(0)
	if len(rows) == 0 {
		return record{}, errEmpty
	}
	best, most := rows[0], 0
	for i, rec := range rows {
		if rec.comment && (i+1 == len(rows) || !rows[i+1].hasNumber() || rows[i+1].comment) {
			continue // a comment is the header only if data follow at once
		}
		filled := slices.DeleteFunc(slices.Clone(rec.cells), func(cell string) bool { return trim(cell) == "" })
		merit := countHeld(rec.cells, req)*maxColumns + len(filled)
		if merit > most && (!rec.hasNumber() || withNumbers && merit > maxColumns) {
			best, most = rec, merit
		}
	}
	return best, nil
}
