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
	m := memoryReader{selection: selection{known: usualCodes, incomplete: req.Incomplete}}
	if req.GivenAlone && !slices.ContainsFunc(req.Numbers, func(name string) bool { return numbers[name] != nil }) {
		req.Numbers = nil
	}
	m.data, m.given = len(req.Numbers), len(req.Given)
	for _, name := range slices.Concat(req.Numbers, req.Given, req.counts()) {
		m.numbers = append(m.numbers, addColumn(&m, numbers, name, stored, func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }))
	}
	addText := func(name string) int { return addColumn(&m, texts, name, quoted, func(s string) string { return s }) }
	for _, name := range req.Texts {
		place := -1
		if _, ok := texts[name]; ok || !req.Optional {
			place = addText(name)
		}
		m.texts = append(m.texts, place)
	}
	for _, name := range req.Tags {
		if _, ok := texts[name]; ok || !req.Optional {
			m.tags = append(m.tags, addText(name))
		}
	}
	t, err := m.read(opt)
	return named(t, name, err)
}

// A memoryReader presents columns as the rows of a file, so that both follow one set of rules.
type memoryReader struct {
	selection
	kinds []cellKind
	cells []func(row int) string // nil for a column that is not used
	rows  int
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
	case m.names != nil && len(values) != m.rows:
		m.err = fmt.Errorf("column %q has %d rows, where the first has %d", name, len(values), m.rows)
	}
	m.rows, m.names, m.kinds = len(values), append(m.names, name), append(m.kinds, kind)
	m.cells = append(m.cells, func(row int) string { return text(values[row]) })
	return len(m.names) - 1
}

func (m *memoryReader) read(opt Options) (*Table, error) {
	if m.err != nil {
		return nil, m.err
	}
	out := newBuilder(m.selection, opt, dialect{})
	rec := record{cells: make([]string, len(m.cells)), kinds: m.kinds}
	for row := range m.rows {
		for place, cell := range m.cells {
			if cell != nil {
				rec.cells[place] = cell(row)
			}
		}
		if err := out.add(rec); err != nil {
			return nil, err
		}
	}
	return out.table(nil, nil)
}
