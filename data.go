package stickbreak

import (
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
)

type (
	// An InputError is a fault in what the caller supplied. Its message says what to change.
	InputError = table.Error
	// A Format says how a file is read: its Sheet, Encoding, Decimal mark and further
	// NA codes. The zero value suits most files.
	Format = table.Options
	// Observations are the rows of an analysis, with a record of how they were read.
	Observations = space.Observations
)

// Data is a table of named columns, which is read when it is used.
type Data struct {
	// Format applies to files and readers.
	Format Format
	source func(table.Request, Format) (*table.Table, error)
}

// File returns the data in a text table, an Excel workbook or a Parquet file.
func File(path string) Data {
	return Data{source: func(req table.Request, format Format) (*table.Table, error) {
		return table.ReadFile(path, req, format)
	}}
}

// Reader is like File for data that can be used once. The name is for messages.
func Reader(r io.Reader, name string) Data {
	return Data{source: func(req table.Request, format Format) (*table.Table, error) {
		return table.Read(r, name, req, format)
	}}
}

// Columns returns data held in memory, by column name. Groups, row names and labels
// are texts. NaN and the empty text are missing values. The slices are not modified.
func Columns(numbers map[string][]float64, texts map[string][]string) Data {
	return Data{source: func(req table.Request, _ Format) (*table.Table, error) {
		return memory{numbers, texts}.read(req)
	}}
}

func (d Data) read(req table.Request) (*table.Table, error) {
	if d.source == nil {
		return nil, table.Errorf("there are no data: make them with File, Reader or Columns")
	}
	return d.source(req, d.Format)
}

// memory holds the caller's columns.
type memory struct {
	numbers map[string][]float64
	texts   map[string][]string
}

func (m memory) read(req table.Request) (*table.Table, error) {
	t := &table.Table{Name: "data", NumberNames: req.Numbers, TextNames: slices.Clone(req.Texts), TagNames: req.Tags}
	rows := len(m.numbers[req.Numbers[0]])
	skip := make([]bool, rows)
	for _, name := range req.Numbers {
		values, err := column(m.numbers, "numeric", name, rows)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(values, func(x float64) bool { return math.IsInf(x, 0) }); i >= 0 {
			return nil, table.Errorf("data, row %d, column %q: the value is infinite; use NaN for a missing value", i+1, name)
		}
		t.Missing = markMissing(t.Missing, skip, name, values, math.IsNaN)
	}
	for c, name := range req.Texts {
		if _, ok := m.texts[name]; !ok && req.TextsOptional {
			t.TextNames[c] = ""
			continue
		}
		values, err := column(m.texts, "text", name, rows)
		if err != nil {
			return nil, err
		}
		t.Missing = markMissing(t.Missing, skip, name, values, isBlank)
	}
	for i := range skip {
		if !skip[i] {
			t.Row = append(t.Row, int32(i+1))
		}
	}
	t.Skipped = rows - len(t.Row)
	for _, name := range req.Numbers {
		t.Numbers = append(t.Numbers, pick(m.numbers[name], t.Row))
	}
	for _, name := range req.Texts {
		t.Texts = append(t.Texts, factor(pick(m.texts[name], t.Row)))
	}
	for _, name := range req.Tags {
		values, err := column(m.texts, "text", name, rows)
		if err != nil {
			return nil, err
		}
		var tag table.Tag
		for _, text := range pick(values, t.Row) {
			tag.Text, tag.Absent = append(tag.Text, normal(text)), append(tag.Absent, isBlank(text))
		}
		t.Tags = append(t.Tags, tag)
	}
	return t, nil
}

// normal returns text in the form that the readers of files give it.
func normal(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func column[T any](columns map[string][]T, kind, name string, rows int) ([]T, error) {
	values, ok := columns[name]
	if !ok {
		return nil, table.Errorf("data: there is no %s column %q; there are %q", kind, name, slices.Sorted(maps.Keys(columns)))
	}
	if len(values) != rows {
		return nil, table.Errorf("data: column %q has %d rows, where the first has %d", name, len(values), rows)
	}
	return values, nil
}

// markMissing sets skip for the rows that lack a value, and adds their number to counts.
func markMissing[T any](counts []table.Missing, skip []bool, name string, values []T, missing func(T) bool) []table.Missing {
	n := 0
	for i, value := range values {
		if missing(value) {
			skip[i] = true
			n++
		}
	}
	if n == 0 {
		return counts
	}
	return append(counts, table.Missing{Column: name, Rows: n})
}

// pick returns the values in the 1-based rows, or nil for an absent column.
func pick[T any](values []T, rows []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row-1]
	}
	return picked
}

func factor(texts []string) table.Factor {
	var f table.Factor
	codes := map[string]int32{}
	for _, text := range texts {
		text = normal(text)
		code, seen := codes[text]
		if !seen {
			code = int32(len(f.Levels))
			codes[text] = code
			f.Levels = append(f.Levels, text)
		}
		f.Codes = append(f.Codes, code)
	}
	return f
}
