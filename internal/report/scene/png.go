package scene

import (
	"io"
	"math"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

const (
	// sharpness is the number of image pixels to a unit of the scene: about 300 to the inch in print.
	sharpness = 3
	// maxPixels bounds the memory that a very tall scene takes.
	maxPixels = 40e6
)

// WritePNG writes the scene as a PNG image.
func (s *Scene) WritePNG(w io.Writer) error {
	scale := min(sharpness, math.Sqrt(maxPixels/(s.Width*s.Height)))
	d := raster{gg.NewContext(int(scale*s.Width), int(scale*s.Height)), scale, map[Font]font.Face{}}
	d.SetRGB(1, 1, 1)
	d.Clear()
	d.SetLineCapButt()
	s.play(d)
	return d.EncodePNG(w)
}

// A raster draws with gg, although that fills paths with the rasteriser of golang/freetype,
// whose last change was in 2017. The alternative, x/image/vector, has no strokes, dashes or
// even-odd rule. A raster does its own scaling, since gg's would blur text and leave lines thin.
type raster struct {
	*gg.Context
	scale float64
	faces map[Font]font.Face
}

func (d raster) use(colour Colour, fade float64) {
	r, g, b := colour.rgb()
	d.SetRGBA255(r, g, b, int(255*(1-fade)))
}

func (d raster) paths(paths [][]Point, paint Paint) {
	d.use(paint.Colour, paint.Fade)
	for _, path := range paths {
		d.NewSubPath()
		for _, p := range path {
			d.LineTo(d.scale*p.X, d.scale*p.Y)
		}
		if paint.Width == 0 {
			d.ClosePath()
		}
	}
	if paint.Width == 0 {
		d.SetFillRuleEvenOdd()
		d.Fill()
		return
	}
	d.SetDash()
	if paint.Dashed {
		d.SetDash(d.scale*dashes[0], d.scale*dashes[1])
	}
	d.SetLineWidth(d.scale * paint.Width)
	d.Stroke()
}

func (d raster) dots(centres []Point, radius float64, paint Paint) {
	d.use(paint.Colour, paint.Fade)
	for _, p := range centres {
		d.DrawCircle(d.scale*p.X, d.scale*p.Y, d.scale*radius)
	}
	d.SetFillRuleWinding()
	d.Fill()
}

func (d raster) text(at Point, text string, f Font) {
	if d.faces[f] == nil {
		d.faces[f] = must(opentype.NewFace(f.face(), &opentype.FaceOptions{Size: d.scale * f.Size, DPI: 72})) // a point to a pixel
	}
	d.Push()
	defer d.Pop()
	d.SetFontFace(d.faces[f])
	d.use(f.Colour, 0)
	x, y := d.scale*at.X, d.scale*at.Y
	if f.Turned {
		d.RotateAbout(-math.Pi/2, x, y)
	}
	d.DrawStringAnchored(boxed(text), x, y, float64(f.Anchor), 0)
}
