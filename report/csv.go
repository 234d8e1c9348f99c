package report

import (
	"math"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/table"
)

// A field is one column of a table's CSV. A column of the page may give several.
type field struct {
	heading string
	write   func(w *table.Writer, row []document.Cell)
}

// csvOf returns a table as CSV in which each number has a column to itself, and is not rounded.
func csvOf(rows [][]document.Cell) (string, error) {
	var fields []field
	var headings []string
	for c, head := range rows[0] {
		fields = append(fields, fieldsOf(c, table.Apart([]string{heading(head)}, headings...)[0], rows[1:])...)
		for _, f := range fields[len(headings):] {
			headings = append(headings, f.heading)
		}
	}
	var text strings.Builder
	w := table.NewWriter(&text)
	w.Header(headings...)
	for _, row := range rows[1:] {
		for _, f := range fields {
			f.write(w, row)
		}
		w.EndRow()
	}
	err := w.Flush()
	return text.String(), err
}

func heading(head document.Cell) string {
	if head.Cluster > 0 {
		return "cluster " + head.Text
	}
	if head.Detail != "" {
		return head.Text + " " + head.Qualifier()
	}
	return head.Text
}

// fieldsOf returns those of column c: its text or each of its numbers, and then any remarks.
func fieldsOf(c int, heading string, rows [][]document.Cell) (fields []field) {
	var names []string
	for _, row := range rows {
		for _, value := range valuesOf(row[c]) {
			if !slices.Contains(names, value.Name) {
				names = append(names, value.Name)
			}
		}
	}
	if names == nil {
		fields = append(fields, field{heading, func(w *table.Writer, row []document.Cell) { w.Text(row[c].Text) }})
	}
	for _, name := range names {
		fields = append(fields, field{strings.TrimSuffix(heading+" "+name, " "), func(w *table.Writer, row []document.Cell) { w.Number(valueOf(row[c], name)) }})
	}
	if slices.ContainsFunc(rows, func(row []document.Cell) bool { return remarkOf(row[c]) != "" }) {
		fields = append(fields, field{heading + " note", func(w *table.Writer, row []document.Cell) { w.Text(remarkOf(row[c])) }})
	}
	return fields
}

func valuesOf(cell document.Cell) []document.Value {
	if cell.Exact == nil {
		return nil
	}
	return cell.Exact.Values
}

// valueOf returns NaN if the cell has no number of that name.
func valueOf(cell document.Cell, name string) float64 {
	for _, value := range valuesOf(cell) {
		if value.Name == name {
			return value.Number
		}
	}
	return math.NaN()
}

func remarkOf(cell document.Cell) string {
	if cell.Exact == nil {
		return cell.Detail
	}
	return cell.Exact.Remark
}

// isFormula reports whether a cell, pasted as the page shows it, could run in a spreadsheet.
func isFormula(cell document.Cell) bool { return cell.Exact == nil && table.NeedsGuard(cell.Text) }
