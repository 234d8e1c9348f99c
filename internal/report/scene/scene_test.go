package scene

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"io"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func TestAnyTextStaysText(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		text := "</text>" + rapid.String().Draw(t, "text") + "\xff"
		s := &Scene{Width: 50, Height: 20, Title: text}
		s.Text(Font{Size: 12}, At(0, 10), text)
		var svg bytes.Buffer
		var doc struct {
			Texts []string `xml:"text"`
		}
		if err := s.WriteSVG(&svg); err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal(svg.Bytes(), &doc); err != nil || !slices.Equal(doc.Texts, []string{Clean(text)}) {
			t.Fatalf("read back %q, error %v", doc.Texts, err)
		}
		if err := s.WritePNG(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}

func TestTextFits(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		font, text, width := Font{Size: 12}, rapid.StringN(0, 200, -1).Draw(t, "text"), rapid.Float64Range(40, 300).Draw(t, "width")
		for _, line := range slices.Concat(font.TwoLines(text, width), font.Wrap(text, width), []string{font.Fit(text, width)}) {
			if font.Width(line) > width {
				t.Fatalf("%q is %v wide", line, font.Width(line))
			}
		}
	})
}

func TestSimplifyKeepsCorners(t *testing.T) {
	path := []Point{{0, 0}, {5, 0.01}, {10, 0}, {10, 10}, {10, 4}, {0, 0}}
	if got, want := simplify(path[:1:1], path), slices.Delete(slices.Clone(path), 1, 2); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInnerOutlineIsAHole(t *testing.T) {
	s := &Scene{Width: 30, Height: 30}
	s.Paths(Paint{Colour: 0xff0000}, Rect(At(0, 0), At(30, 30)), append(Rect(At(10, 10), At(20, 20)), At(math.NaN(), 0)))
	var out bytes.Buffer
	if err := s.WritePNG(&out); err != nil {
		t.Fatal(err)
	}
	image, err := png.Decode(&out)
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[int]uint32{5: 0, 15: 0xffff} {
		if _, green, _, _ := image.At(at*sharpness, at*sharpness).RGBA(); green != want {
			t.Errorf("the green at (%d, %[1]d) is %#x, want %#x", at, green, want)
		}
	}
}
