package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/words"
)

// summaries finds the rows that sum up others: totals and means at the foot of a table,
// and subtotals between its groups. The word alone does not tell, since Average may be
// a grade and SD a state. So such rows are read like any other, and once the whole file
// has been seen, each label is judged by how its rows behave.
type summaries struct {
	*layout
	out    *builder
	labels map[labelKey]*summaryLabel
	// block sums each numeric column since the last possible summary, and all from the top.
	block, all []runningSum
	// run holds the labels of the possible summaries since the last ordinary row.
	run []*summaryLabel
	// above holds the first cells of that ordinary row.
	above []string
	// plain holds the ordinary rows at the top of the file.
	plain []record
	// filled lists the columns, other than numeric ones, that none of those leaves blank.
	filled []int
	// foot holds the latest rows.
	foot []footRow
}

// labelCells is how many of a row's first cells may hold its label.
const labelCells = 8

type labelKey struct {
	place   int // -1 for rows that have no label
	wording wording
	word    string
}

// A summaryLabel gathers the rows that have the same label, such as Total, in one column.
type summaryLabel struct {
	labelKey
	first example
	rows  []int32
	// flagged counts the rows with evidence of a summary beyond the word, such as adding up.
	// lastFlagged says that the latest row is among them.
	flagged     int
	lastFlagged bool
	// leads says that the label is the first cell of its row that is not blank.
	leads bool
	// repeated says that two consecutive rows have the very same cell. last is the latest.
	repeated bool
	last     string
	// gaps counts the rows' missing values by column, and err is their first fault.
	gaps map[int]int
	err  error
}

func (l *summaryLabel) flag() {
	if !l.lastFlagged {
		l.flagged, l.lastFlagged = l.flagged+1, true
	}
}

func newSummaries(l *layout, out *builder) *summaries {
	n := len(l.columns.numbers)
	s := &summaries{layout: l, out: out, labels: map[labelKey]*summaryLabel{}, block: make([]runningSum, n), all: make([]runningSum, n)}
	for _, rec := range l.sample {
		aligned, err := l.align(rec)
		numbers, absent := l.columns.countNumbers(aligned.cells, out.missing)
		if err == nil && numbers > 0 && numbers+absent == n && s.keyOf(aligned).wording == ordinary {
			s.plain = append(s.plain, aligned)
		}
	}
	// The last few rows may be summaries that have no label.
	const foot = 2
	body := s.plain[:max(len(s.plain)-foot, min(len(s.plain), foot))]
	for place := range min(len(l.header.cells), labelCells) {
		if len(body) > 0 && !slices.Contains(l.columns.numbers, place) && !slices.ContainsFunc(body, func(r record) bool { return cellAt(r.cells, place) == "" }) {
			s.filled = append(s.filled, place)
		}
	}
	return s
}

// keyOf returns the strongest label of a row.
func (s *summaries) keyOf(rec record) labelKey {
	key := labelKey{place: -1}
	for place := range min(len(rec.cells), labelCells) {
		cell := cellAt(rec.cells, place)
		if cell == "" || cell[0] <= '9' && cell[len(cell)-1] <= '9' && cell[len(cell)-1] >= '0' || slices.Contains(s.columns.numbers, place) {
			continue
		}
		if w, word, _ := wordingOf(cell); w > key.wording && !s.out.missing.keeps(cell) {
			key = labelKey{place, w, strings.ToLower(word)}
		}
	}
	return key
}

// labelOf returns the label of a row that may be a summary, or nil.
func (s *summaries) labelOf(rec record, apart bool) *summaryLabel {
	key := s.keyOf(rec)
	if key.wording == ordinary && !rec.aggregate && !s.isUnlabelled(rec, apart) {
		return nil
	}
	if s.labels[key] == nil {
		key.word = strings.Clone(key.word)
		s.labels[key] = &summaryLabel{labelKey: key, gaps: map[int]int{}}
	}
	return s.labels[key]
}

// isUnlabelled reports whether a row with no known label both stands out and adds up.
// A mean can be matched by chance, so that needs many rows or several digits.
func (s *summaries) isUnlabelled(rec record, apart bool) bool {
	const fewest = 5
	if !apart && !s.lacksCell(rec) || s.all[0].rows < fewest {
		return false
	}
	sum, mean := s.addsUp(rec)
	return sum || mean && (s.lacksCell(rec) && cellAt(rec.cells, 0) == "" || hasMoreDigits(rec, s.plain, s.columns.numbers[0]))
}

func hasMoreDigits(rec record, others []record, place int) bool {
	return !slices.ContainsFunc(others, func(r record) bool {
		return r.line != rec.line && len(cellAt(r.cells, place)) >= len(cellAt(rec.cells, place))
	})
}

func (s *summaries) lacksCell(rec record) bool {
	return slices.ContainsFunc(s.filled, func(place int) bool { return cellAt(rec.cells, place) == "" })
}

// addsUp reports whether each number of a row is the sum, or the mean, of those above it.
func (s *summaries) addsUp(rec record) (sum, mean bool) {
	sum, mean, seen := true, true, false
	for k, place := range s.columns.numbers {
		cell := cellAt(rec.cells, place)
		if n, ok := parseNumber(cell); ok {
			blockSum, blockMean := s.block[k].yields(cell, n.value)
			allSum, allMean := s.all[k].yields(cell, n.value)
			sum, mean, seen = sum && (blockSum || allSum), mean && (blockMean || allMean), seen || n.value != 0
		}
	}
	return sum && seen, mean && seen
}

// add reads a row that may be a summary. A fault in it counts only if it proves to be data.
func (s *summaries) add(label *summaryLabel, rec record, apart bool, fault error) error {
	cell := cellAt(rec.cells, label.place)
	sum, mean := s.addsUp(rec)
	if fault != nil {
		s.out.rows++
	} else if fault = s.out.add(rec); fault == nil {
		for _, place := range s.out.lacking {
			label.gaps[place]++
		}
	}
	if s.out.rows > MaxRows {
		return errTooManyRows
	}
	if label.err == nil {
		label.err = fault
	}
	if !label.first.found() {
		label.leads = !slices.ContainsFunc(rec.cells[:max(label.place, 0)], func(c string) bool { return trim(c) != "" })
	}
	label.first.see(cell, position{s.out.rows, rec.line})
	label.rows, label.lastFlagged = append(label.rows, int32(s.out.rows)), false

	_, _, rest := wordingOf(cell)
	switch {
	case rec.aggregate, label.wording == ordinary:
		label.flag()
	case label.wording == shortLabel: // flagRun judges it by its neighbours
	case sum, mean, s.lacksCell(rec), label.wording == statistic && (apart || fault != nil), rest != "" && slices.Contains(s.above, rest):
		label.flag()
	}
	if n := len(s.run); n > 0 && s.run[n-1] == label && cell == label.last && cell != "" {
		label.repeated = true
	}
	label.last = strings.Clone(cell)
	if !slices.Contains(s.run, label) {
		s.run = append(s.run, label)
	}
	s.flagRun(apart)
	s.noteFoot(rec, label)
	return nil
}

// flagRun marks rows that stand together with different statistics, as Mean and SD do.
func (s *summaries) flagRun(apart bool) {
	strong := func(l *summaryLabel) bool { return l.wording >= statistic || l.lastFlagged }
	if first := s.run[0]; len(s.run) == 1 && apart && first.wording == shortLabel && first.leads && s.namesRows(first.place) {
		first.flag()
	}
	if len(s.run) < 2 || !slices.ContainsFunc(s.run, strong) {
		return
	}
	for _, l := range s.run {
		if slices.ContainsFunc(s.run, func(other *summaryLabel) bool { return other != l && other.place == l.place }) || l.wording >= statistic {
			l.flag()
		}
	}
}

// follow records the ordinary row that the builder has just read.
func (s *summaries) follow(rec record) {
	if slices.ContainsFunc(s.run, func(l *summaryLabel) bool { return l.wording != shortLabel }) {
		clear(s.block)
	}
	s.noteFoot(rec, nil)
	s.run, s.above = s.run[:0], s.above[:0]
	for place := range min(len(rec.cells), labelCells) {
		s.above = append(s.above, cellAt(rec.cells, place))
	}
	for k, n := range s.out.pending {
		if !math.IsNaN(n.value) {
			s.block[k] = runningSum{s.block[k].rows + 1, s.block[k].sum + n.value}
			s.all[k] = runningSum{s.all[k].rows + 1, s.all[k].sum + n.value}
		}
	}
}

// changes returns how many ordinary rows differ from the row above in a column, and how
// many different cells they have there.
func (s *summaries) changes(place int) (changes, distinct int) {
	seen := map[string]bool{}
	for i, rec := range s.plain {
		if seen[cellAt(rec.cells, place)] = true; i > 0 && cellAt(rec.cells, place) != cellAt(s.plain[i-1].cells, place) {
			changes++
		}
	}
	return changes, len(seen)
}

// namesRows reports whether a column gives each ordinary row a name of its own.
func (s *summaries) namesRows(place int) bool {
	_, distinct := s.changes(place)
	return 10*distinct >= 9*len(s.plain) && !slices.Contains(s.columns.texts, place)
}

// isSummary judges a label. The error says that it could be either.
func (s *summaries) isSummary(l *summaryLabel) (bool, error) {
	changes, _ := s.changes(l.place)
	sorted := 2*changes < len(s.plain)
	switch {
	case l.wording == subtotal && len(s.plain) > 0:
		return true, nil
	case l.repeated || l.rows[0] == 1 && l.wording != statistic:
		return false, nil // a summary is given once, and seldom above its rows
	case 2*l.flagged > len(l.rows):
		return true, nil
	case l.wording != statistic:
		return false, nil
	case s.namesRows(l.place):
		return true, nil
	case len(l.rows) > 1 && !sorted, !l.leads:
		return false, nil // a category like the others in its column
	case len(l.rows) > 1, int(l.rows[0]) == s.out.rows && !slices.Contains(s.columns.texts, l.place):
		return true, nil // alone after each group, or at the foot
	}
	return false, errSummaryOrName(l.first, s.columns.names[l.place])
}

func errSummaryOrName(name example, column string) error {
	return cellError(name.position, column,
		"%s could mark a summary of other rows, or be a name; if it is a summary, delete the row, and if it is data, %s",
		quote(name.cell), keepRemedy(name.cell))
}

// settle takes the summaries out of the table, and returns a warning that says so.
func (s *summaries) settle() ([]string, error) {
	var names []string
	var first tally
	var gone []*summaryLabel
	s.flagFoot()
	labels := slices.SortedFunc(maps.Values(s.labels), func(a, b *summaryLabel) int { return a.first.row - b.first.row })
	for _, l := range labels {
		summary, err := s.isSummary(l)
		switch {
		case err != nil:
			return nil, err
		case !summary && l.err != nil:
			return nil, l.err
		case !summary:
			continue
		case first.rows == 0:
			first.line = l.first.line
		}
		first.rows, gone = first.rows+len(l.rows), append(gone, l)
		if s.out.withdraw(l.rows, l.gaps); l.first.cell != "" {
			names = append(names, l.first.cell)
		}
	}
	if first.rows == 0 {
		return nil, nil
	}
	warning := fmt.Sprintf("skipped %s of totals or other summaries, first at line %d", words.Count(first.rows, "row"), first.line)
	if names != nil {
		warning += fmt.Sprintf("; if one of %s is a name, give it to --keep", quoteAll(names))
	}
	return []string{warning}, s.checkFoot(gone)
}
