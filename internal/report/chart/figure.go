// Package chart lays out figures at any width: panels, axes, legends and contours.
// It knows nothing of fits.
//
// It stands in for gonum/plot (v0.17.0), which chooses ticks without knowing the length of
// an axis or the width of its labels, has no ticks for degrees or hours, and cannot fill contours.
package chart

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/report/scene"
)

// The colours of a figure's furniture.
const (
	Ink   scene.Colour = 0x1d2430
	Muted scene.Colour = 0x59626e
	Rule  scene.Colour = 0xdcdfe4
	White scene.Colour = 0xffffff
	Alarm scene.Colour = 0xc1121f
)

// The fonts and lines of a figure's furniture.
var (
	TitleFont = scene.Font{Size: 12, Colour: Ink, Bold: true}
	LabelFont = scene.Font{Size: 12, Colour: Ink}
	TickFont  = scene.Font{Size: 11, Colour: Muted}
	AxisLine  = scene.Paint{Colour: Muted, Width: 0.8}
	GridLine  = scene.Paint{Colour: Rule, Width: 0.8}
)

// LineHeight is the room that a line of text takes.
const LineHeight = 17

// Slack is the factor by which text may be wider than measured, in a viewer that lacks the typeface.
const Slack = 1.15

// A Panel is one chart of a figure.
type Panel struct {
	Title string
	// Height returns the height that it needs at a width.
	Height func(width float64) float64
	Draw   func(s *scene.Scene, box scene.Box)
	// Top, unless nil, is where its vertical axis ends. Raising it puts panels on one scale.
	Top *float64
}

// Shaped returns a Height that is a share of the width, but at least least.
func Shaped(share, least float64) func(float64) float64 {
	return func(width float64) float64 { return max(share*width, least) }
}

// A Key explains one mark in a legend.
type Key struct {
	Label string
	Paint scene.Paint
	// Mark draws the key's symbol. If nil, the symbol is a line or a patch of the paint.
	Mark func(s *scene.Scene, paint scene.Paint, at scene.Point)
}

// A Figure is a grid of panels under a legend.
type Figure struct {
	// Title and Caption go beside the drawing: they say what it is, and how to read it.
	Title, Caption string
	// Cautions are drawn above all else. They say why not to trust the figure.
	Cautions []string
	// Notes are drawn below the panels. They say what the figure leaves out.
	Notes  []string
	Legend []Key
	Panels []Panel
	// MinWidth is the least width of a panel. With 0, each has a row to itself.
	MinWidth float64
	// MaxWidth, unless 0, is the greatest width of the figure, and LeastWidth is the least.
	MaxWidth, LeastWidth float64
	// XLabel and YLabel name the axes of all the panels.
	XLabel, YLabel string
}

const (
	margin   = 4
	panelGap = 10
)

// Draw lays the figure out at a width. Text has the same size at any width.
func (f *Figure) Draw(width float64) *scene.Scene {
	if f.MaxWidth > 0 {
		width = min(width, f.MaxWidth)
	}
	width = max(width, f.LeastWidth)
	s := &scene.Scene{Width: width, Title: f.Title}
	y := f.drawPanels(s, f.drawLegend(s, f.drawCautions(s)))
	if f.XLabel != "" {
		s.Text(LabelFont.From(scene.Middle), scene.At(width/2+LineHeight, y), LabelFont.Fit(f.XLabel, width-3*LineHeight))
		y += LineHeight
	}
	for _, note := range f.Notes {
		for _, line := range TickFont.Wrap(note, (width-2*margin)/Slack) {
			s.Text(TickFont, scene.At(margin, y+2), line)
			y += LineHeight - 2
		}
	}
	s.Height = math.Ceil(y)
	return s
}

// drawCautions returns where they end.
func (f *Figure) drawCautions(s *scene.Scene) float64 {
	font, y := scene.Font{Size: 12, Colour: Alarm, Bold: true}, float64(margin)
	for _, caution := range f.Cautions {
		for _, line := range font.Wrap(caution, (s.Width-2*margin)/Slack) {
			s.Text(font, scene.At(margin, y+LineHeight/2), line)
			y += LineHeight
		}
	}
	return y
}

// drawLegend returns where it ends.
func (f *Figure) drawLegend(s *scene.Scene, top float64) float64 {
	const symbol, gap = 18, 8
	if len(f.Legend) == 0 {
		return top
	}
	x, y := float64(margin), top+LineHeight/2.0
	for _, key := range f.Legend {
		label := LabelFont.Fit(key.Label, s.Width-2*margin-symbol-5)
		width := symbol + 5 + Slack*LabelFont.Width(label)
		if x > margin && x+width > s.Width-margin {
			x, y = margin, y+LineHeight
		}
		switch at := scene.At(x+symbol/2, y); {
		case key.Mark != nil:
			key.Mark(s, key.Paint, at)
		case key.Paint.Width > 0:
			s.Line(key.Paint, at.Plus(-symbol/2, 0), at.Plus(symbol/2, 0))
		default:
			s.Paths(key.Paint, scene.Rect(at.Plus(-7, -5), at.Plus(7, 5)))
		}
		s.Text(LabelFont, scene.At(x+symbol+5, y), label)
		x += width + gap
	}
	return y + LineHeight
}

// drawPanels returns where the panels end.
func (f *Figure) drawPanels(s *scene.Scene, y float64) float64 {
	left := float64(margin)
	if f.YLabel != "" {
		left += LineHeight
	}
	room, columns := s.Width-left-margin+panelGap, 1
	if f.MinWidth > 0 {
		// The fewest columns that need no more rows leave the last row fullest.
		most := max(int(room/(f.MinWidth+panelGap)), 1)
		rows := (len(f.Panels) + most - 1) / most
		columns = (len(f.Panels) + rows - 1) / rows
	}
	width := room/float64(columns) - panelGap
	for first := 0; first < len(f.Panels); first += columns {
		row := f.Panels[first:min(first+columns, len(f.Panels))]
		y = drawTitles(s, row, scene.At(left, y), width)
		height := row[0].Height(width)
		for i, panel := range row {
			panel.Draw(s, scene.Box{X: left + float64(i)*(width+panelGap), Y: y, W: width, H: height})
		}
		SideLabel(s, scene.At(margin+LineHeight/2-2, y+(height-LineHeight)/2), height, f.YLabel)
		y += height + panelGap
	}
	return y
}

// drawTitles draws those of a row of panels of a width, and returns where they end.
func drawTitles(s *scene.Scene, row []Panel, corner scene.Point, width float64) float64 {
	const leading = 14
	bottom := corner.Y
	for i, panel := range row {
		if panel.Title == "" {
			continue
		}
		for l, line := range TitleFont.TwoLines(panel.Title, width) {
			at := corner.Plus(float64(i)*(width+panelGap)+width/2, 10+leading*float64(l))
			s.Text(TitleFont.From(scene.Middle), at, line)
			bottom = max(bottom, at.Y+9)
		}
	}
	return bottom
}

// SideLabel draws a label that reads upwards, centred on a point and at most length long.
func SideLabel(s *scene.Scene, at scene.Point, length float64, text string) {
	font := LabelFont.From(scene.Middle)
	font.Turned = true
	s.Text(font, at, font.Fit(text, length))
}
