package table

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// FromColumns reads a table from columns in memory, which messages call name. NaN and
// the empty text are its missing values. Every error is an *input.Error.
func FromColumns(numbers map[string][]float64, texts map[string][]string, name string, req Request, opt Options) (*Table, error) {
	m := memoryReader{rows: -1}
	var s selection
	for _, name := range slices.Concat(req.Numbers, req.counts()) {
		s.numbers = append(s.numbers, addColumn(&m, numbers, name, stored, func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }))
	}
	addText := func(name string) int { return addColumn(&m, texts, name, quoted, func(s string) string { return s }) }
	for _, name := range req.Texts {
		place := -1
		if _, ok := texts[name]; ok || !req.TextsOptional {
			place = addText(name)
		}
		s.texts = append(s.texts, place)
	}
	for _, name := range req.Tags {
		s.tags = append(s.tags, addText(name))
	}
	s.names, s.known = m.names, usualCodes
	t, err := m.read(newBuilder(s, opt, dialect{}))
	return named(t, name, err)
}

// A memoryReader presents columns as the rows of a file, so that both follow one set of rules.
type memoryReader struct {
	names []string
	kinds []cellKind
	cells []func(row int) string
	rows  int
	err   error
}

// addColumn appends the column that has a name, and returns its place.
func addColumn[T any](m *memoryReader, columns map[string][]T, name string, kind cellKind, text func(T) string) int {
	values, ok := columns[name]
	switch {
	case m.err != nil:
	case !ok && kind == stored:
		m.err = fmt.Errorf("there is no numeric column %q; there are %q", name, slices.Sorted(maps.Keys(columns)))
	case !ok:
		m.err = fmt.Errorf("there is no text column %q; there are %q", name, slices.Sorted(maps.Keys(columns)))
	case m.rows >= 0 && len(values) != m.rows:
		m.err = fmt.Errorf("column %q has %d rows, where the first has %d", name, len(values), m.rows)
	}
	m.rows, m.names, m.kinds = len(values), append(m.names, name), append(m.kinds, kind)
	m.cells = append(m.cells, func(row int) string { return text(values[row]) })
	return len(m.names) - 1
}

func (m *memoryReader) read(out *builder) (*Table, error) {
	if m.err != nil {
		return nil, m.err
	}
	rec := record{cells: make([]string, len(m.cells)), kinds: m.kinds}
	for row := range m.rows {
		for place, cell := range m.cells {
			rec.cells[place] = cell(row)
		}
		if err := out.add(rec); err != nil {
			return nil, err
		}
	}
	return out.table(nil, nil)
}
