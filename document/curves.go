package document

import (
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/stickbreak/stickbreak/internal/words"
)

// eighths holds the characters that fill a line from the bottom.
var eighths = []rune(" ▁▂▃▄▅▆▇█")

// curves plots one curve with axes, or several at a line each. A step is a character wide.
func (p *page) curves(curves []Curve) {
	if len(curves) == 1 {
		p.plot(curves[0])
		return
	}
	var rows [][]Cell
	for _, c := range curves {
		rows = append(rows, Cells(c.Column, words.Beside(c.Lo, c.Hi-c.Lo), bars(c.Heights, 1)[0], words.Beside(c.Hi, c.Hi-c.Lo)))
	}
	p.table(1, rows)
}

func (p *page) plot(c Curve) {
	const height, intervals = 8, 6
	top := words.Figure(slices.Max(c.Heights))
	margin := strings.Repeat(" ", len(top))
	side := top + " ┤"
	for _, line := range bars(c.Heights, height) {
		p.line(side + line)
		side = margin + " │"
	}
	gap, labels := max(len(c.Heights)/intervals, 1), ""
	for i := 0; i <= intervals; i++ {
		label := words.Beside(c.Lo+(c.Hi-c.Lo)*float64(i)/intervals, c.Hi-c.Lo)
		if start := max(i*gap-len(label)/2, 0); i == 0 || start > len(labels) {
			labels = runewidth.FillRight(labels, start) + label
		}
	}
	p.line(runewidth.FillLeft("0", len(top)) + " └" + strings.Repeat("┬"+strings.Repeat("─", gap-1), intervals) + "┬")
	p.line(margin + "  " + labels + " " + c.Unit)
}

// bars draws heights as so many lines of text, from the top.
func bars(heights []float64, lines int) []string {
	top, steps := slices.Max(heights), len(eighths)-1
	drawn := make([]string, lines)
	for l := range drawn {
		for _, height := range heights {
			filled := 0
			if share := height / top; share > 0 {
				filled = int(math.Round(share*float64(lines*steps))) - (lines-1-l)*steps
			}
			drawn[l] += string(eighths[min(max(filled, 0), steps)])
		}
	}
	return drawn
}
