package table

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	errTooManyRows = fmt.Errorf("there are more rows than the limit of %d; merge equal rows and give --count, or take a sample", MaxRows)
	errTooMany     = fmt.Errorf("the used columns hold more numbers than the limit of %d; use fewer columns, or take a sample of the rows", maxNumbers)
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

// blocks is a list that grows without copying, so that a file past a limit is refused
// before it has cost more memory than its numbers need.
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

type factorColumn struct {
	index  map[string]int32
	levels []string
	codes  blocks[int32]
}

type tagColumn struct {
	text   blocks[string]
	absent blocks[bool]
}

// A builder makes a Table from rows of cells, whatever format they came from.
type builder struct {
	columns selection
	dialect dialect
	missing missingCodes
	decoded bool // by --encoding, which turns bad bytes into U+FFFD

	numbers []numericColumn
	factors []factorColumn
	tags    []tagColumn
	skipped blocks[int32]

	rows       int
	gaps       []int // missing values, by column of the file
	labelBytes int
	pending    []number // the current row
}

func newBuilder(columns selection, opt Options, d dialect) *builder {
	b := &builder{
		columns: columns, dialect: d, missing: newMissingCodes(opt.NA), decoded: opt.Encoding != "",
		factors: make([]factorColumn, len(columns.texts)), tags: make([]tagColumn, len(columns.tags)),
		gaps: make([]int, len(columns.names)), pending: make([]number, len(columns.numbers)),
	}
	given := noMark
	if opt.Decimal != "" {
		given = markOf(opt.Decimal[0])
	}
	for _, name := range columns.spelt(columns.numbers) {
		b.numbers = append(b.numbers, numericColumn{name: name, given: given, typed: d.typed})
	}
	for k := range b.factors {
		b.factors[k].index = map[string]int32{}
	}
	return b
}

// add takes the next row of data, and keeps it if it is complete.
func (b *builder) add(cells []string, line int) error {
	if b.rows++; b.rows > MaxRows {
		return errTooManyRows
	}
	if b.rows*len(b.numbers) > maxNumbers {
		return errTooMany
	}
	// Left alone, spent lines would grow as large as the columns before being collected.
	// The columns hold few pointers, so an early collection costs next to nothing.
	if b.rows%(1<<19) == 0 {
		runtime.GC()
	}
	at, complete := position{b.rows, line}, true
	for k, place := range b.columns.numbers {
		n, present, err := b.numbers[k].read(cellAt(cells, place), at, b.missing)
		if err != nil {
			return err
		}
		if b.pending[k] = n; !present {
			b.gaps[place]++
			complete = false
		}
	}
	for _, place := range b.columns.texts {
		if place >= 0 && b.missing.isText(cellAt(cells, place)) {
			b.gaps[place]++
			complete = false
		}
	}
	if !complete {
		b.skipped.add(int32(b.rows))
		return nil
	}
	for k, n := range b.pending {
		b.numbers[k].add(n)
	}
	return b.addLabels(cells, at)
}

func (b *builder) addLabels(cells []string, at position) error {
	for k, place := range b.columns.texts {
		if place < 0 {
			continue
		}
		f := &b.factors[k]
		code, seen := f.index[cellAt(cells, place)]
		if !seen {
			code, seen = f.index[groupLabel(cellAt(cells, place))]
		}
		if !seen {
			if len(f.levels) == MaxGroups {
				return cellError(at, b.columns.names[place], "there are more groups than the limit of %d; for a column that names the rows, use --id", MaxGroups)
			}
			label, err := b.label(cells, place, at)
			if err != nil {
				return err
			}
			code, label = int32(len(f.levels)), groupLabel(label)
			f.index[label], f.levels = code, append(f.levels, label)
		}
		f.codes.add(code)
	}
	for k, place := range b.columns.tags {
		label, err := b.label(cells, place, at)
		if err != nil {
			return err
		}
		b.tags[k].text.add(label)
		b.tags[k].absent.add(b.missing.isText(label))
	}
	return nil
}

// label returns a copy of a cell of text, which does not keep its line in memory.
func (b *builder) label(cells []string, place int, at position) (string, error) {
	cell, name := cellAt(cells, place), b.columns.names[place]
	if !utf8.ValidString(cell) || b.decoded && strings.ContainsRune(cell, utf8.RuneError) {
		return "", cellError(at, name, "%s is not valid text as it was read; %s", quote(cell), encodingRemedy)
	}
	if b.labelBytes += len(cell); b.labelBytes > maxLabels {
		return "", cellError(at, name, "the labels so far pass the limit of %d MiB; use shorter ones", maxLabels>>20)
	}
	return strings.Clone(norm.NFC.String(cell)), nil
}

func (b *builder) keptRows() []int32 {
	skipped := b.skipped.join()
	kept := make([]int32, 0, b.rows-len(skipped))
	for row := int32(1); row <= int32(b.rows); row++ {
		if len(skipped) > 0 && skipped[0] == row {
			skipped = skipped[1:]
		} else {
			kept = append(kept, row)
		}
	}
	return kept
}

// table returns what was read, with the notes of the format's reader.
func (b *builder) table(notes []string) (*Table, error) {
	s := b.columns
	t := &Table{
		NumberNames: s.spelt(s.numbers), TextNames: s.spelt(s.texts), TagNames: s.spelt(s.tags),
		Skipped: b.skipped.len, Row: b.keptRows(), Notes: notes,
	}
	for k := range b.numbers {
		for m, w := range b.numbers[k].certain {
			b.dialect.shows[m] = b.dialect.shows[m] || w.found()
		}
	}
	for k := range b.numbers {
		values, notes, err := b.numbers[k].finish(b.dialect)
		if err != nil {
			return nil, err
		}
		t.Numbers, t.Notes = append(t.Numbers, values), append(t.Notes, notes...)
	}
	for k := range b.factors {
		t.Texts = append(t.Texts, Factor{b.factors[k].levels, b.factors[k].codes.join()})
		t.Notes = append(t.Notes, nearTwins(t.TextNames[k], b.factors[k].levels)...)
	}
	for k := range b.tags {
		t.Tags = append(t.Tags, Tag{b.tags[k].text.join(), b.tags[k].absent.join()})
	}
	for place, rows := range b.gaps {
		if rows > 0 {
			t.Missing = append(t.Missing, Missing{s.names[place], rows})
		}
	}
	return t, nil
}
