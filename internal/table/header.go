package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// numberedColumns returns the header of a table that has none.
func numberedColumns(width int) []string {
	names := make([]string, width)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

// headless returns the layout of a table without a header. It starts at the first row
// that is neither a title nor a comment.
func headless(views []view, req Request, opt Options) (*layout, error) {
	views = slices.DeleteFunc(slices.Clone(views), func(v view) bool { return v.separator == ',' && opt.Decimal == "," })
	v := naturalView(views)
	if spaced := views[len(views)-1]; v.separator == ',' && allNumbers(spaced.rows(0)) {
		v = spaced // and the commas are decimal marks
	}
	rows := v.rows(0)
	if len(rows) == 0 {
		if _, err := likelyHeader(v, req, true); err != nil {
			return nil, err
		}
	}
	widths, width := map[int]int{}, 0
	for _, rec := range rows {
		if widths[rec.width()]++; widths[rec.width()] > widths[width] {
			width = rec.width()
		}
	}
	// Most rows may lack their last cells, so a greater width that recurs wins. A table
	// separated by spaces has every cell in every row.
	for _, rec := range rows {
		if v.separator != blanks && !rec.comment && rec.hasNumber() && widths[rec.width()] > 1 {
			width = max(width, rec.width())
		}
	}
	l := &layout{separator: v.separator, header: record{cells: numberedColumns(width)}}
	l.columns = selectColumns(l.header.cells, req)
	isTitle := func(rec record) bool {
		return rec.mark == "" && rec.width() != width && !rec.hasNumber()
	}
	for len(rows) > 1 && isTitle(rows[0]) {
		rows = rows[1:]
	}
	l.start = rows[0].line - 1
	l.setSample(rows)
	l.countTitles(v)
	return l, l.columns.err
}

// allNumbers reports whether the rows have several cells each, all of them numbers.
func allNumbers(rows []record) bool {
	isOther := func(cell string) bool { return !looksNumeric(cell) || strings.HasSuffix(cell, ",") }
	return !slices.ContainsFunc(rows, func(r record) bool {
		return !r.comment && (len(r.cells) < 2 || slices.ContainsFunc(r.cells, isOther))
	})
}

// headerIsData reports whether the row that holds the requested names is a row of data.
// That can happen when columns are named by numbers, as a logger's channels are.
func (l *layout) headerIsData(v view) bool {
	if !slices.ContainsFunc(l.columns.spelt(l.columns.numbers), looksNumeric) {
		return false
	}
	alike := func(a, b string) bool { return looksNumeric(a) == looksNumeric(b) }
	for above := l.start - 1; above >= 0; above-- {
		if rec, err := v.row(above); err == nil && !rec.empty() {
			if !rec.comment && slices.EqualFunc(rec.cells, l.header.cells, alike) {
				return true
			}
			break
		}
	}
	for place := range l.header.cells {
		if !l.couldHold(place, cellAt(l.header.cells, place)) {
			return false
		}
	}
	return !isSequence(l.header.cells)
}

// couldHold reports whether a cell would pass unnoticed among those of a column.
func (l *layout) couldHold(place int, cell string) bool {
	n, _ := parseNumber(cell)
	form, seen := shape(cell), false
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, rec := range l.sample {
		other := cellAt(rec.cells, place)
		if shape(other) != form {
			continue
		}
		m, _ := parseNumber(other)
		seen = seen || m.unit == n.unit && (m.mark == noMark) == (n.mark == noMark)
		lo, hi = min(lo, m.value), max(hi, m.value)
	}
	return seen && n.value >= lo-(hi-lo) && n.value <= hi+(hi-lo)
}

// isSequence reports whether the numbers among some cells rise evenly, as those of
// channels, years and wavelengths do.
func isSequence(cells []string) bool {
	var values []float64
	for _, cell := range cells {
		if n, ok := parseNumber(trim(cell)); ok && n.notation == decimal {
			values = append(values, n.value)
		}
	}
	if len(values) < 2 {
		return false
	}
	step := values[1] - values[0]
	for i, x := range values[1:] {
		if math.Abs(x-values[i]-step) > 1e-9*step {
			return false
		}
	}
	return step == 1 || step > 0 && len(values) > 2
}

// maxCaptions is the most rows between the header and the data.
const maxCaptions = 10

// captionPattern matches the usual ways to write a unit, in lower case.
var captionPattern = regexp.MustCompile(`^([-–—]+|[(\[].*[)\]]|\D*[°º%‰].*|\pL[\pL\d ]*[\d²³]?/\pL.*|(in )?(` +
	`deg\.?|degrees?|rad|radians?|grad|gon|units?|counts?|n|percent|pct|pp[mbt]|[kcmnuµμ]?[mgsl][23²³]?|min|h|hours?|hh:mm(:ss)?|days?|years?|[km]?pa|k` +
	`))$`)

// captions returns the rows below the header that describe the columns: a row of units,
// and any rows such as an instrument's serial number above it.
func (l *layout) captions(missing missingCodes) []record {
	var rows []record
	for _, rec := range l.sample {
		rec, _ = l.align(rec) // a row of units need not have every cell
		rows = append(rows, rec)
	}
	numeric := numericPlaces(rows)
	count := 0
	for i, rec := range rows[:min(len(rows), maxCaptions)] {
		words, unit, numbers := 0, false, false
		for place := range rec.cells {
			cell := cellAt(rec.cells, place)
			used := slices.Contains(l.columns.numbers, place)
			switch n, ok := parseCell(cell); {
			case missing.inNumbers(cell):
			case ok && (n.notation != compassPoint || !numeric[place]):
				numbers = true
			case used && captionPattern.MatchString(strings.ToLower(cell)):
				unit = true
			case numeric[place] && (i > 0 || !strings.ContainsAny(cell, "0123456789#")):
				words++
			}
		}
		// One odd word above numbers may be a mistake instead, so it must be a known unit,
		// or one of several such words.
		if !numbers && (unit || words > 1) {
			count = i + 1
		} else if words == 0 {
			break
		}
	}
	return rows[:count]
}

// numericPlaces returns the columns in which most of the later rows hold numbers.
func numericPlaces(rows []record) map[int]bool {
	const enough = 20
	rows = rows[min(len(rows)/2, maxCaptions):]
	rows = rows[:min(len(rows), enough)]
	counts, numeric := map[int]int{}, map[int]bool{}
	for _, rec := range rows {
		for place, cell := range rec.cells {
			if looksNumeric(cell) {
				counts[place]++
				numeric[place] = 2*counts[place] >= len(rows)
			}
		}
	}
	return numeric
}
