package report

import (
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// breakable matches a number, or a range, within which a browser might end a line: 1.9e-06, 0.20–0.33 or ± 2.7.
var breakable = regexp.MustCompile(`(± )?-?\d[\d.,]*((e[-+]|–)[\d.,]*\d)+|± [\d.,]*\d`)

// unbroken escapes text, and keeps each number in it on one line.
func unbroken(text string) template.HTML {
	return template.HTML(breakable.ReplaceAllString(template.HTMLEscapeString(scene.Clean(text)), `<span class="whole">$0</span>`))
}

// These lengths, in CSS pixels, follow the print styles of page.css.
const (
	// paperWidth is that of A4 within its margins.
	paperWidth  = 673
	cellPadding = 6
	// A name may break anywhere, so it needs no more than nameWidth.
	nameWidth = 80
)

// printFont is larger than that of a table, to allow for bold headings in a wider typeface.
var printFont = scene.Font{Size: 12.5}

// sheets cuts a table that is too wide for paper into several, each of which starts with the first column.
// It returns nil for one that fits.
func sheets(rows [][]document.Cell) (parts [][][]document.Cell) {
	first := printWidth(rows, 0)
	starts, used := []int{1}, first
	for c := 1; c < len(rows[0]); c++ {
		width := printWidth(rows, c)
		if used += width; used > paperWidth {
			starts, used = append(starts, c), first+width
		}
	}
	if len(starts) == 1 {
		return nil
	}
	for i, end := range append(starts[1:], len(rows[0])) {
		part := make([][]document.Cell, len(rows))
		for r, row := range rows {
			part[r] = slices.Concat(row[:1], row[starts[i]:end])
		}
		parts = append(parts, part)
	}
	return parts
}

// printWidth returns the least width of a column whose lines break only at spaces, or within long names.
func printWidth(rows [][]document.Cell, c int) (width float64) {
	for _, row := range rows {
		cell := row[c]
		for word := range strings.FieldsSeq(cell.Text + " " + strings.ReplaceAll(cell.Qualifier(), "± ", "±_")) {
			if cell.Exact == nil {
				width = max(width, min(printFont.Width(word), nameWidth))
			} else {
				width = max(width, printFont.Width(word))
			}
		}
	}
	return width + cellPadding
}
