package table

import (
	"fmt"
	"math"
	"runtime"
	"slices"
)

var (
	errTooManyRows = fmt.Errorf("there are more rows than the limit of %d; merge equal rows and give Options.Count, or take a random sample", MaxRows)
	errTooMany     = fmt.Errorf("the used columns hold more numbers than the limit of %d; use fewer columns, or take a random sample of the rows", maxNumbers)
)

// A position is a row of data, and its line in the file or worksheet if it has one.
type position struct{ row, line int }

func (p position) String() string {
	if p.line == 0 {
		return fmt.Sprintf("row %d", p.row)
	}
	return fmt.Sprintf("row %d (line %d)", p.row, p.line)
}

func cellError(at position, column, format string, args ...any) error {
	return fmt.Errorf("%s, column %s: %s", at, quote(column), fmt.Sprintf(format, args...))
}

// blocks is a list that grows without copying. A slice would need room for two copies as
// it grew, which near the limits on input could exhaust memory.
type blocks[T any] struct {
	parts [][]T
	len   int
}

func (b *blocks[T]) add(x T) {
	last := len(b.parts) - 1
	if last < 0 || len(b.parts[last]) == cap(b.parts[last]) {
		b.parts = append(b.parts, make([]T, 0, min(max(b.len, 64), 1<<14)))
		last++
	}
	b.parts[last] = append(b.parts[last], x)
	b.len++
}

// join returns the elements, and lets go of the blocks.
func (b *blocks[T]) join() []T {
	all := slices.Concat(b.parts...)
	b.parts = nil
	return all
}

// A builder makes a Table from rows of cells, whatever format they came from.
type builder struct {
	columns selection
	opt     Options
	dialect dialect
	missing missingCodes

	numbers []numericColumn
	factors []factorColumn
	tags    []tagColumn

	rows       int
	kept       blocks[int32]
	withdrawn  []int32   // rows that proved not to be data
	gaps       []Missing // by column of the file
	labelBytes int
	// The current row's numbers, and the columns for whose missing values it is skipped.
	pending []number
	lacking []int
}

func newBuilder(columns selection, opt Options, d dialect) *builder {
	b := &builder{
		columns: columns, opt: opt, dialect: d, missing: newMissingCodes(opt, columns.known...),
		factors: make([]factorColumn, len(columns.texts)), tags: make([]tagColumn, len(columns.tags)),
		gaps: make([]Missing, len(columns.names)), pending: make([]number, len(columns.numbers)),
	}
	given := noMark
	if opt.Decimal != "" {
		given = markOf(opt.Decimal[0])
	}
	for k, name := range columns.spelt(columns.numbers) {
		isData := k < columns.data
		b.numbers = append(b.numbers, numericColumn{name: name, given: given, limits: isData && columns.incomplete, covariate: !isData && k < columns.data+columns.given})
	}
	for k := range b.factors {
		b.factors[k].index = map[string]int32{}
	}
	return b
}

// add takes the next row of data, and keeps it unless it lacks too much. A row with a fault
// is counted, and leaves nothing else behind.
func (b *builder) add(rec record) error {
	if b.rows++; b.rows > MaxRows {
		return errTooManyRows
	}
	if b.rows*len(b.numbers) > maxNumbers {
		return errTooMany
	}
	// Go collects garbage only when the heap has doubled, so lines already read would take as
	// much memory as the columns. Those hold few pointers, so an early collection is cheap.
	if b.rows%(1<<19) == 0 {
		runtime.GC()
	}
	at := position{b.rows, rec.line}
	b.lacking = b.lacking[:0]
	blank := 0 // of the data's own cells
	for k, place := range b.columns.numbers {
		n, present, err := b.numbers[k].read(cellAt(rec.cells, place), rec.kind(place), at, b.missing)
		if err != nil {
			return err
		}
		if b.pending[k] = n; present {
			continue
		}
		if b.pending[k], b.lacking = (number{value: math.NaN()}), append(b.lacking, place); k < b.columns.data {
			blank++
		}
	}
	if b.columns.incomplete && !b.opt.CompleteRows && blank < b.columns.data {
		b.lacking = slices.Delete(b.lacking, 0, blank)
	}
	if err := b.readLabels(rec, at); err != nil {
		return err
	}
	for _, place := range b.lacking {
		b.gaps[place].Rows++
	}
	if len(b.lacking) > 0 {
		return nil
	}
	for k, n := range b.pending {
		b.numbers[k].add(n)
	}
	b.addLabels()
	b.kept.add(int32(b.rows))
	return nil
}

// withdraw removes rows that proved not to be data. gaps counts their missing values by column.
func (b *builder) withdraw(rows []int32, gaps map[int]int) {
	b.withdrawn = append(b.withdrawn, rows...)
	for place, n := range gaps {
		b.gaps[place].Rows -= n
	}
}

// table returns what was read, with the remarks of the format's reader.
func (b *builder) table(warnings, notes []string) (*Table, error) {
	s := b.columns
	t := &Table{
		NumberNames: s.spelt(s.numbers), TextNames: s.spelt(s.texts), TagNames: s.spelt(s.tags), Given: s.given,
		Row: b.kept.join(), Kept: numbersIn(b.opt.Keep), Warnings: warnings, Notes: notes,
	}
	if err := b.finishNumbers(t); err != nil {
		return nil, err
	}
	for k := range b.factors {
		t.Texts = append(t.Texts, Factor{b.factors[k].levels, b.factors[k].codes.join()})
	}
	for k := range b.tags {
		t.Tags = append(t.Tags, Tag{b.tags[k].text.join(), b.tags[k].absent.join()})
	}
	t.remove(b.withdrawn)
	for k, f := range t.Texts {
		t.Notes = append(t.Notes, nearTwins(t.TextNames[k], f.Levels)...)
	}
	t.Skipped = b.rows - len(b.withdrawn) - len(t.Row)
	for place, gap := range b.gaps {
		if gap.Column = s.names[place]; gap.Rows > 0 {
			t.Missing = append(t.Missing, gap)
		}
	}
	return t, b.checkLoss(t)
}

func (b *builder) finishNumbers(t *Table) error {
	for k := range b.numbers {
		for m, w := range b.numbers[k].certain {
			b.dialect.shows[m] = b.dialect.shows[m] || w.found()
		}
	}
	for k := range b.numbers {
		column := &b.numbers[k]
		values, notes, err := column.finish(b.dialect)
		if err != nil {
			return err
		}
		t.Numbers, t.Notes = append(t.Numbers, values), append(t.Notes, notes...)
		if column.bounds != nil && t.Bounds == nil {
			t.Bounds = map[int][]Bound{}
		}
		if column.bounds != nil {
			t.Bounds[k] = extend(column.bounds, len(values))
		}
		if column.notation == (Notation{}) {
			continue
		}
		if t.Notations == nil {
			t.Notations = map[string]Notation{}
		}
		t.Notations[column.name] = column.notation
	}
	return nil
}

// checkLoss refuses a table in which most rows were skipped, since the rest are seldom a fair sample.
func (b *builder) checkLoss(t *Table) error {
	if t.Skipped <= len(t.Row) || b.opt.CompleteRows && len(t.Row) > 0 {
		return nil
	}
	var causes []string
	for _, m := range t.Missing {
		causes = append(causes, fmt.Sprintf("column %s is missing in %d", quote(m.Column), m.Rows))
	}
	worst := slices.MaxFunc(t.Missing, func(a, b Missing) int { return a.Rows - b.Rows })
	remedy := "check the column names and any Format.NA codes, and leave out a column that is seldom filled"
	switch {
	case worst.Label != "":
		remedy = fmt.Sprintf("if %s is a name there, %s", worst.Label, keepRemedy(worst.Label))
	case slices.Contains(t.TextNames, worst.Column):
		remedy = "if a blank label means the one above it, fill the labels down"
	}
	if len(t.Row) > 0 {
		remedy += ". If the complete rows are a fair sample of the whole, Format.CompleteRows uses them alone"
	}
	return fmt.Errorf("%d of the %d rows would be skipped for a missing value: %s; %s", t.Skipped, t.Skipped+len(t.Row), joinFirst(causes, 8, "more columns"), remedy)
}

// remove deletes rows of data, and numbers the others as if those had never been there.
func (t *Table) remove(rows []int32) {
	if len(rows) == 0 {
		return
	}
	slices.Sort(rows)
	stays := make([]bool, len(t.Row))
	for i, row := range t.Row {
		before, found := slices.BinarySearch(rows, row)
		t.Row[i], stays[i] = row-int32(before), !found
	}
	t.Row = Filter(t.Row, stays)
	for k := range t.Numbers {
		t.Numbers[k] = Filter(t.Numbers[k], stays)
	}
	for k, bounds := range t.Bounds {
		t.Bounds[k] = Filter(bounds, stays)
	}
	for k, f := range t.Texts {
		f.Codes = Filter(f.Codes, stays)
		t.Texts[k] = Factor{DropUnused(f.Levels, f.Codes), f.Codes}
	}
	for k, tag := range t.Tags {
		t.Tags[k] = Tag{Filter(tag.Text, stays), Filter(tag.Absent, stays)}
	}
}
