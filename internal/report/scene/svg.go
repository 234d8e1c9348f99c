package scene

import (
	"fmt"
	"html"
	"io"
	"math"
	"strconv"
	"strings"
)

// WriteSVG writes the scene as an SVG document.
func (s *Scene) WriteSVG(w io.Writer) error {
	_, err := io.WriteString(w, s.element(new(svg), `xmlns="http://www.w3.org/2000/svg"`, "")+"\n")
	return err
}

// Inline returns the scene as an element for an HTML page. Its metadata hold the tips, whose lines go in the page's book.
func (s *Scene) Inline(book *Phrasebook) (string, error) {
	tips, err := s.tipsJSON(book)
	return s.element(&svg{pinned: true}, `role="img"`, "<metadata>"+string(tips)+"</metadata>"), err
}

func (s *Scene) element(d *svg, attribute, metadata string) string {
	fmt.Fprintf(d, `<svg %s aria-label="%s" width="%[3]s" height="%[4]s" viewBox="0 0 %[3]s %[4]s" `+
		`font-family="'Liberation Sans',Arial,Helvetica,sans-serif" fill-rule="evenodd" stroke-linejoin="round">%s`,
		attribute, html.EscapeString(Clean(s.Title)), short(s.Width), short(s.Height), metadata)
	d.WriteString(`<rect width="100%" height="100%" fill="#fff"/>`)
	s.play(d)
	return d.String() + "</svg>"
}

type svg struct {
	strings.Builder
	// pinned fixes the length of each text, so that the layout holds in a browser that
	// has only a wider typeface. A file leaves it free, for those who edit their figures.
	pinned bool
}

// tenths rounds a length to the precision of an SVG.
func tenths(x float64) float64 { return math.Round(10*x) / 10 }

func short(x float64) string { return strconv.FormatFloat(tenths(x), 'f', -1, 64) }

// step writes a move between two points. Both are rounded first, so that errors do not add up.
func (d *svg) step(command string, from, to Point) {
	delta := func(a, b float64) string { return short((math.Round(10*b) - math.Round(10*a)) / 10) }
	d.WriteString(command + delta(from.X, to.X) + " " + delta(from.Y, to.Y))
}

func (d *svg) paths(paths [][]Point, paint Paint) {
	d.WriteString(`<path d="`)
	for _, path := range paths {
		d.step("M", Point{}, path[0])
		for i := 1; i < len(path); i++ {
			d.step("l", path[i-1], path[i])
		}
	}
	d.WriteString(`"`)
	d.endPath(paint)
}

// dots draws lines of no length with round ends, which are far shorter than circles.
func (d *svg) dots(centres []Point, radius float64, paint Paint) {
	d.WriteString(`<path d="`)
	for _, centre := range centres {
		d.step("M", Point{}, centre)
		d.WriteString("h.01")
	}
	d.WriteString(`" stroke-linecap="round"`)
	paint.Width = 2 * radius
	d.endPath(paint)
}

func (d *svg) endPath(paint Paint) {
	if paint.Width > 0 {
		fmt.Fprintf(d, ` fill="none" stroke="#%06x" stroke-width="%s"`, paint.Colour, short(paint.Width))
	} else {
		fmt.Fprintf(d, ` fill="#%06x"`, paint.Colour)
	}
	if paint.Dashed {
		fmt.Fprintf(d, ` stroke-dasharray="%v %v"`, dashes[0], dashes[1])
	}
	if paint.Fade > 0 {
		fmt.Fprintf(d, ` opacity="%.2f"`, 1-paint.Fade)
	}
	d.WriteString("/>")
}

func (d *svg) text(at Point, text string, font Font) {
	x, y := short(at.X), short(at.Y)
	fmt.Fprintf(d, `<text x="%s" y="%s" font-size="%s" fill="#%06x"`, x, y, short(font.Size), font.Colour)
	switch font.Anchor {
	case Middle:
		d.WriteString(` text-anchor="middle"`)
	case End:
		d.WriteString(` text-anchor="end"`)
	}
	if d.pinned && len(text) > 3 && boxed(text) == text {
		fmt.Fprintf(d, ` textLength="%s" lengthAdjust="spacingAndGlyphs"`, short(font.Width(text)))
	}
	if font.Bold {
		d.WriteString(` font-weight="bold"`)
	}
	if font.Turned {
		fmt.Fprintf(d, ` transform="rotate(-90 %s %s)"`, x, y)
	}
	d.WriteString(">" + html.EscapeString(text) + "</text>")
}
