package scene

import (
	"io"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
)

// points is the number of printer's points to a unit of the scene. It makes a figure
// of the usual width 7 inches wide, as a journal's page is.
const points = 0.7

const family = "sans"

// WritePDF writes the scene as a PDF of one page, with its fonts.
func (s *Scene) WritePDF(w io.Writer) error {
	d := pdf{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: points * s.Width, Ht: points * s.Height}})}
	// A fixed date and order make the same figure the same file.
	d.SetCreationDate(time.Unix(0, 0).UTC())
	d.SetModificationDate(time.Unix(0, 0).UTC())
	d.SetCatalogSort(true)
	d.SetTitle(boxed(Clean(s.Title)), true)
	d.AddUTF8FontFromBytes(family, "", liberationsansregular.TTF)
	d.AddUTF8FontFromBytes(family, "B", liberationsansbold.TTF)
	d.AddPage()
	d.SetLineJoinStyle("round")
	d.TransformBegin()
	d.TransformScale(100*points, 100*points, 0, 0)
	s.play(d)
	d.TransformEnd()
	return d.Output(w)
}

type pdf struct{ *fpdf.Fpdf }

func (d pdf) use(paint Paint, ends string) {
	d.SetFillColor(paint.Colour.rgb())
	d.SetDrawColor(paint.Colour.rgb())
	d.SetAlpha(1-paint.Fade, "Normal")
	d.SetLineWidth(paint.Width)
	d.SetLineCapStyle(ends)
	if paint.Dashed {
		d.SetDashPattern(dashes, 0)
	} else {
		d.SetDashPattern(nil, 0)
	}
}

func (d pdf) paths(paths [][]Point, paint Paint) {
	d.use(paint, "butt")
	for _, path := range paths {
		d.MoveTo(path[0].X, path[0].Y)
		for _, p := range path[1:] {
			d.LineTo(p.X, p.Y)
		}
	}
	if paint.Width == 0 {
		d.DrawPath("F*")
	} else {
		d.DrawPath("D")
	}
}

func (d pdf) dots(centres []Point, radius float64, paint Paint) {
	paint.Width = 2 * radius
	d.use(paint, "round")
	for _, p := range centres {
		d.MoveTo(p.X, p.Y)
		d.LineTo(p.X+0.01, p.Y)
	}
	d.DrawPath("D")
}

func (d pdf) text(at Point, text string, font Font) {
	style := ""
	if font.Bold {
		style = "B"
	}
	text = boxed(text)
	d.SetFont(family, style, font.Size)
	d.SetTextColor(font.Colour.rgb())
	d.SetAlpha(1, "Normal")
	if font.Turned {
		d.TransformBegin()
		defer d.TransformEnd()
		d.TransformRotate(90, at.X, at.Y)
	}
	d.Text(at.X-float64(font.Anchor)*font.Width(text), at.Y, text)
}
