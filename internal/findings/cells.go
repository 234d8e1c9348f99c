package findings

import (
	"strconv"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// numberCell shows x as text. Any further values are those that qualify it.
func numberCell(text string, x float64, further ...document.Value) document.Cell {
	return document.Cell{Text: text, Exact: &document.Exact{Values: append([]document.Value{{Number: x}}, further...)}}
}

func countCell(n int64) document.Cell { return numberCell(words.Int(n), float64(n)) }

func percentCell(p float64) document.Cell { return numberCell(words.Percent(p), p) }

func fixedCell(x float64, places int) document.Cell { return numberCell(words.Fixed(x, places), x) }

// intervalCell shows an estimate, and its bounds with a word or a dash between them.
func intervalCell(e posterior.Estimate, between string, write func(float64) string) document.Cell {
	cell := numberCell(write(e.Mean), e.Mean, document.Value{Name: "lower", Number: e.Lower}, document.Value{Name: "upper", Number: e.Upper})
	cell.Detail = write(e.Lower) + between + write(e.Upper)
	return cell
}

// plusOrMinusCell shows x with a measure of its spread or error, which has a name.
func plusOrMinusCell(x float64, name string, spread float64, write func(float64) string) document.Cell {
	cell := numberCell(write(x), x, document.Value{Name: name, Number: spread})
	cell.Detail = "± " + write(spread)
	return cell
}

// remark adds words to the detail of a cell of numbers.
func remark(cell *document.Cell, text string) {
	if cell.Detail != "" {
		cell.Detail += ", "
	}
	cell.Detail, cell.Exact.Remark = cell.Detail+text, text
}

// estimateCell writes an estimate in a column, and its interval, to the precision that suits the interval.
func (f *Findings) estimateCell(e posterior.Estimate, column int) document.Cell {
	size := finer(f.scale(column), 50*(e.Upper-e.Lower))
	return intervalCell(e, " to ", func(x float64) string { return words.Beside(x, size) })
}

func spreadCell(centre, spread, scale float64) document.Cell {
	size := finer(scale, 10*spread)
	return plusOrMinusCell(centre, "sd", spread, func(x float64) string { return words.Beside(x, size) })
}

func weightCell(e posterior.Estimate) document.Cell {
	return intervalCell(e, "–", func(x float64) string { return words.Fixed(x, 2) })
}

func clusterCell(k int) document.Cell {
	return document.Cell{Text: strconv.Itoa(k + 1), Cluster: k + 1}
}
