package document

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/stickbreak/stickbreak/internal/words"
)

// Width is the number of characters at which [Text] wraps sentences.
const Width = 100

const indent = "  "

// Text lays sections out as plain text. Control characters show as escapes.
func Text(sections ...Section) string {
	var p page
	for _, s := range sections {
		if s.Title != "" {
			if p.Len() > 0 {
				p.WriteByte('\n')
			}
			p.WriteString(words.OneLine(s.Title) + "\n")
		}
		p.paragraphs(s.Claim)
		p.paragraphs(s.Details...)
		p.curves(s.Curves)
		p.table(s.Names, s.Table)
		p.paragraphs(s.Notes...)
		for _, command := range s.Commands {
			p.line(indent + command)
		}
	}
	return p.String()
}

type page struct{ strings.Builder }

// line writes text unwrapped, below a title.
func (p *page) line(text string) {
	p.WriteString(strings.TrimRight(indent+words.OneLine(text), " ") + "\n")
}

// paragraphs starts a line for each text, and wraps it.
func (p *page) paragraphs(texts ...string) {
	for _, text := range texts {
		line := ""
		for word := range strings.FieldsSeq(words.OneLine(text)) {
			if line != "" && runewidth.StringWidth(indent+line+word) > Width {
				p.line(line)
				line = ""
			}
			line += word + " "
		}
		if line != "" {
			p.line(line)
		}
	}
}

// table aligns so many columns of names to the left, and the rest to the right.
func (p *page) table(names int, rows [][]Cell) {
	widths, brackets := map[int]int{}, map[int]bool{}
	for _, row := range rows {
		for c, cell := range row {
			widths[c], brackets[c] = max(widths[c], runewidth.StringWidth(cell.line())), brackets[c] || cell.Faint
		}
	}
	for _, row := range rows {
		var padded []string
		for c, cell := range row {
			text, pad := cell.line(), runewidth.FillLeft
			if brackets[c] && !cell.Faint {
				text += " " // to keep the digits in line
			}
			if c < names {
				pad = runewidth.FillRight
			}
			padded = append(padded, pad(text, widths[c]))
		}
		p.line(strings.Join(padded, "  "))
	}
}

// line returns the cell as one short line.
func (c Cell) line() string {
	const widest = 40
	text := runewidth.Truncate(words.OneLine(c.Text), widest, "…")
	if c.Faint {
		text = "(" + text + ")"
	}
	if c.Detail == "" {
		return text
	}
	return text + " " + words.OneLine(c.Qualifier())
}
