package scene

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// An Anchor is the part of a text that lies at its point, as a share of its length.
type Anchor float64

// The anchors.
const (
	Start  Anchor = 0
	Middle Anchor = 0.5
	End    Anchor = 1
)

// A Font says how text is drawn. The typeface is Liberation Sans, which has the
// widths of Arial and Helvetica, so that a layout holds wherever an SVG is shown.
type Font struct {
	Size   float64
	Colour Colour
	Bold   bool
	Anchor Anchor
	// Turned text reads upwards.
	Turned bool
}

var (
	regular = parsed(liberationsansregular.TTF)
	bold    = parsed(liberationsansbold.TTF)
)

func parsed(ttf []byte) func() *opentype.Font {
	return sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(ttf)) })
}

// must takes a result of the built-in font, which no input can make fail.
func must[T any](result T, err error) T {
	if err != nil {
		panic("scene: the built-in font is damaged: " + err.Error())
	}
	return result
}

func (f Font) face() *opentype.Font {
	if f.Bold {
		return bold()
	}
	return regular()
}

// From returns the font with another anchor.
func (f Font) From(anchor Anchor) Font {
	f.Anchor = anchor
	return f
}

// Width returns the length of a line of text.
func (f Font) Width(text string) float64 {
	face, width := f.face(), 0.0
	em := fixed.Int26_6(face.UnitsPerEm()) // the size at which widths are exact
	var scratch sfnt.Buffer
	for _, r := range text {
		if glyph := must(face.GlyphIndex(&scratch, r)); glyph == 0 {
			width++ // a viewer's own font draws it, and few letters are wider than an em
		} else {
			width += float64(must(face.GlyphAdvance(&scratch, glyph, em, font.HintingNone))) / float64(em)
		}
	}
	return width * f.Size
}

// Fit shortens text to a width. It cuts the middle, since names that share a
// beginning differ at the end.
func (f Font) Fit(text string, width float64) string {
	letters := []rune(text)
	for keep := min(len(letters)-1, int(width)); keep > 0 && f.Width(text) > width; keep-- {
		tail := keep * 2 / 5
		text = string(letters[:keep-tail]) + "…" + string(letters[len(letters)-tail:])
	}
	return text
}

// Wrap breaks text into lines of at most a width.
func (f Font) Wrap(text string, width float64) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && f.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, f.Fit(word, width))
		}
	}
	return lines
}

// TwoLines breaks text that is too wide, at a space or an underscore if one is near,
// and shortens the second line to fit.
func (f Font) TwoLines(text string, width float64) []string {
	letters := []rune(text)
	if f.Width(text) <= width || len(letters) < 2 {
		return []string{text}
	}
	cut := 1
	for f.Width(string(letters[:cut+1])) <= width {
		cut++
	}
	for i := cut; i > 0; i-- {
		if (letters[i] == ' ' || letters[i-1] == '_') && (i > cut/3 || f.Width(string(letters[i:])) <= width) {
			cut = i
			break
		}
	}
	return []string{string(letters[:cut]), f.Fit(strings.TrimSpace(string(letters[cut:])), width)}
}

// Clean replaces the characters that XML forbids, or that would reorder the text around them.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// boxed puts a box for each character that the built-in font lacks.
func boxed(text string) string {
	return strings.Map(func(r rune) rune {
		if must(regular().GlyphIndex(nil, r)) == 0 {
			return '□'
		}
		return r
	}, text)
}

// Unprintable returns the texts that have a character which PNG and PDF show as a box.
func (s *Scene) Unprintable() []string {
	texts := slices.DeleteFunc(slices.Clone(s.texts), func(text string) bool { return boxed(text) == text })
	slices.Sort(texts)
	return slices.Compact(texts)
}
