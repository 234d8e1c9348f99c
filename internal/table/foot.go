package table

import (
	"slices"
	"strings"
)

// No list of words covers every statistic in every language. So the last rows of a table,
// its foot, are also judged by their neighbours. A row that lies beside a known summary,
// and is named unlike the data, is probably a summary too.

// maxFoot is the most rows at the foot of a table that are judged so.
const maxFoot = 12

// A footRow is one of the latest rows.
type footRow struct {
	example               // its name, which is its first cell that is not a used number
	label   *summaryLabel // nil unless its wording suggests a summary
	number  string        // its first used number, as it was written
	value   float64
}

// noteFoot remembers the row that the builder has just read.
func (s *summaries) noteFoot(rec record, label *summaryLabel) {
	if len(s.filled) == 0 || label == nil && len(s.out.lacking) > 0 {
		return
	}
	if len(s.foot) == 2*maxFoot {
		s.foot = append(s.foot[:0], s.foot[maxFoot:]...)
	}
	s.foot = append(s.foot, footRow{
		example{position{s.out.rows, rec.line}, cellAt(rec.cells, s.filled[0])}, label, cellAt(rec.cells, s.columns.numbers[0]), s.out.pending[0].value,
	})
}

// namesAbove returns the names of the ordinary rows at the top of the file that lie above
// a line, and the shapes of those names.
func (s *summaries) namesAbove(line int) (names, shapes map[string]bool) {
	names, shapes = map[string]bool{}, map[string]bool{}
	for _, rec := range s.plain {
		if name := cellAt(rec.cells, s.filled[0]); rec.line < line {
			names[name], shapes[shape(name)] = true, true
		}
	}
	return names, shapes
}

// isWording reports whether a name could be that of a statistic, as a serial number cannot.
func isWording(name string) bool {
	form := shape(name)
	return strings.Contains(form, wordShape) && !strings.HasSuffix(form, "9")
}

// oddFoot returns the last rows whose names are words, in a table that names its other
// rows in another way, such as L7.
func (s *summaries) oddFoot() []footRow {
	start := len(s.foot)
	for start > 0 && isWording(s.foot[start-1].cell) {
		start--
	}
	const fewestAbove = 5
	for ; start < len(s.foot); start++ {
		names, shapes := s.namesAbove(s.foot[start].line)
		isUsual := func(r footRow) bool { return shapes[shape(r.cell)] }
		if len(names) >= fewestAbove && !shapes[wordShape] && !slices.ContainsFunc(s.foot[start:], isUsual) {
			return s.foot[start:]
		}
	}
	return nil
}

// flagFoot counts a name unlike the data's as evidence of a summary, if the row's wording
// also suggests one, or if it is the last row and holds the sum or mean of the others.
func (s *summaries) flagFoot() {
	for _, r := range s.oddFoot() {
		switch {
		case r.label != nil:
			r.label.flag()
		case r.row == s.out.rows && !s.out.missing.keeps(r.cell):
			sum, mean := runningSum{s.all[0].rows - 1, s.all[0].sum - r.value}.yields(r.number, r.value)
			if key := (labelKey{place: s.filled[0], word: r.cell}); sum || mean {
				s.labels[key] = &summaryLabel{labelKey: key, first: r.example, rows: []int32{int32(r.row)}, flagged: 1}
				s.foot[len(s.foot)-1].label = s.labels[key]
			}
		}
	}
}

// checkFoot refuses a row that stands among the last summaries, under a word that names
// no other row. The labels in gone are those of the summaries.
func (s *summaries) checkFoot(gone []*summaryLabel) error {
	isGone := func(r footRow) bool { return slices.Contains(gone, r.label) }
	suspects := s.oddFoot()
	if !slices.ContainsFunc(suspects, isGone) {
		// The names do not set the foot apart. Then suspect the rows from the first summary
		// on, provided that the table has no summaries higher up.
		first := slices.IndexFunc(s.foot, isGone)
		if first < 0 || slices.ContainsFunc(gone, func(l *summaryLabel) bool { return l.first.row < s.foot[first].row }) {
			return nil
		}
		suspects = s.foot[first:]
	}
	names, _ := s.namesAbove(suspects[0].line)
	rows := map[string]int{}
	for _, r := range s.foot {
		rows[r.cell]++
	}
	for _, r := range suspects {
		if !isGone(r) && rows[r.cell] == 1 && !names[r.cell] && isWording(r.cell) && !s.out.missing.keeps(r.cell) {
			return errSummaryOrName(r.example, s.columns.names[s.filled[0]])
		}
	}
	return nil
}
