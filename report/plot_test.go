package report_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/report"
)

func manyGroups(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("Pyracantha coccinea var. %d", i)
	}
	return names
}

var samples = map[string]sample{
	"one angle":        {kind: stickbreak.Angles, columns: 1, rows: 80, top: 90, step: 1, groups: awkwardGroups, kinds: "density"},
	"138 groups":       {kind: stickbreak.Angles, columns: 1, rows: 200, top: 90, groups: manyGroups(138), kinds: "density"},
	"single":           {kind: stickbreak.Angles, columns: 1, rows: 40, top: 1.5, unit: "rad", mixing: "single", groups: awkwardGroups, kinds: "density"},
	"two angles":       {kind: stickbreak.Angles, columns: 2, rows: 40, top: 90, groups: awkwardGroups, kinds: "contour octant pairs density"},
	"three angles":     {kind: stickbreak.Angles, columns: 3, rows: 40, top: 90, kinds: "pairs density"},
	"two directions":   {kind: stickbreak.Directions, columns: 2, rows: 40, top: 5, kinds: "density"},
	"three directions": {kind: stickbreak.Directions, columns: 3, rows: 40, top: 5, groups: awkwardGroups, kinds: "octant contour pairs density"},
	"two parts":        {kind: stickbreak.Parts, columns: 2, rows: 40, top: 100, kinds: "density"},
	"three parts":      {kind: stickbreak.Parts, columns: 3, rows: 40, top: 100, counts: true, groups: awkwardGroups, kinds: "ternary pairs density"},
	"14 parts":         {kind: stickbreak.Parts, columns: 14, rows: 40, top: 100, mixing: "single", kinds: "pairs density"},
	"circular":         {kind: stickbreak.Circular, columns: 1, rows: 60, top: 360, step: 5, counts: true, groups: awkwardGroups, kinds: "rose density"},
	"axial":            {kind: stickbreak.Axial, columns: 1, rows: 40, top: 3.1, unit: "rad", kinds: "rose density"},
	"one value":        {kind: stickbreak.Values, columns: 1, rows: 5, top: 1e-7, kinds: "density"},
	"two values":       {kind: stickbreak.Values, columns: 2, rows: 40, top: 3, offset: -1e6, kinds: "contour pairs density"},
	"four values":      {kind: stickbreak.Values, columns: 4, rows: 60, top: 4e9, groups: awkwardGroups, kinds: "pairs density"},
	"gaps":             {kind: stickbreak.Values, columns: 2, rows: 40, top: 3, gaps: true, kinds: "contour pairs density"},
	"an angle given":   {kind: stickbreak.Angles, columns: 1, rows: 40, top: 90, given: 1, groups: awkwardGroups, kinds: "given density"},
	"parts given":      {kind: stickbreak.Parts, columns: 3, rows: 40, top: 100, gaps: true, given: 2, kinds: "given ternary pairs density"},
	"12 values":        {kind: stickbreak.Values, columns: 12, rows: 60, top: 10, kinds: "pairs density"},
}

// Every kind either draws a legible figure, or is refused with a list of those that do.
func TestEveryKindInEverySpace(t *testing.T) {
	all := strings.Fields("given density rose contour octant ternary pairs groups estimates overlay distances weights clusters coclustering check trace rank misspelt")
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fit, suited := s.fit(t), strings.Fields(s.kinds+" check trace rank")
			if s.groups != nil {
				suited = append(suited, "groups")
			}
			if len(fit.Data().Groups) > 1 && fit.Info().Mixing == "hdp" {
				suited = append(suited, "estimates", "overlay", "distances")
			}
			if s.mixing != "single" {
				suited = append(suited, "weights", "clusters", "coclustering")
			}
			for _, kind := range all {
				if !slices.Contains(suited, kind) {
					wantRefusal(t, "the kinds are "+strings.Join(strings.Fields(s.kinds), ", "), report.PlotOptions{Kind: report.Kind(kind)}, fit)
					continue
				}
				for _, width := range []int{340, report.DefaultWidth} {
					svg := plot(t, report.PlotOptions{Kind: report.Kind(kind), Width: width}, fit)
					for _, fault := range faults(t, svg) {
						t.Errorf("%s at %d: %s", kind, width, fault)
					}
					// So few draws never converge.
					if !bytes.Contains(svg, []byte("This fit has not converged")) {
						t.Errorf("%s at %d does not say that the fit has not converged", kind, width)
					}
				}
			}
		})
	}
}

func wantRefusal(t *testing.T, want string, opt report.PlotOptions, fits ...report.Fit) {
	t.Helper()
	_, err := report.Plot(io.Discard, opt, fits...)
	if _, ok := errors.AsType[*stickbreak.InputError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("%+v: got %v, want an input error with %q", opt, err, want)
	}
}

// faults parses an SVG, and lists the texts that overlap, are clipped, or hold no number.
func faults(t *testing.T, svg []byte) []string {
	t.Helper()
	var doc struct {
		Width  float64 `xml:"width,attr"`
		Height float64 `xml:"height,attr"`
		Texts  []struct {
			X      float64 `xml:"x,attr"`
			Y      float64 `xml:"y,attr"`
			Size   float64 `xml:"font-size,attr"`
			Weight string  `xml:"font-weight,attr"`
			Anchor string  `xml:"text-anchor,attr"`
			Turn   string  `xml:"transform,attr"`
			Text   string  `xml:",chardata"`
		} `xml:"text"`
	}
	if err := xml.Unmarshal(svg, &doc); err != nil || len(doc.Texts) < 4 {
		t.Fatalf("%d texts, error %v", len(doc.Texts), err)
	}
	var faults []string
	var boxes []scene.Box
	for _, text := range doc.Texts {
		length := scene.Font{Size: text.Size, Bold: text.Weight != ""}.Width(text.Text)
		before := length * map[string]float64{"middle": 0.5, "end": 1}[text.Anchor]
		a := scene.Box{X: text.X - before, Y: text.Y - 0.75*text.Size, W: length, H: 0.9 * text.Size}
		if text.Turn != "" {
			a = scene.Box{X: text.X - 0.75*text.Size, Y: text.Y + before - length, W: 0.9 * text.Size, H: length}
		}
		if a.X < 0 || a.Y < 0 || a.X+a.W > doc.Width || a.Y+a.H > doc.Height {
			faults = append(faults, fmt.Sprintf("%q is clipped", text.Text))
		}
		if text.Size < 10 || strings.Contains(text.Text, "NaN") || strings.Contains(text.Text, "Inf") {
			faults = append(faults, fmt.Sprintf("%q cannot be read", text.Text))
		}
		for j, b := range boxes {
			if a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H {
				faults = append(faults, fmt.Sprintf("%q overlaps %q", text.Text, doc.Texts[j].Text))
			}
		}
		boxes = append(boxes, a)
	}
	return faults
}

func TestLevelsAndAnglesAreLabelled(t *testing.T) {
	radians := samples["two angles"]
	radians.top, radians.unit = 1.5, "rad"
	for labels, svg := range map[string][]byte{
		"15° 45° 75° 90°":    plot(t, report.PlotOptions{Kind: report.Octant}, samples["three directions"].fit(t)),
		"π/12 π/4 5π/12 π/2": plot(t, report.PlotOptions{Kind: report.Octant}, radians.fit(t)),
		"25% 50% 75% 95%":    plot(t, report.PlotOptions{Kind: report.Contour}, samples["two values"].fit(t)),
	} {
		for label := range strings.FieldsSeq(labels) {
			// An angle is on both sides of the octant, and a level is in the legend and on its contour.
			if n := bytes.Count(svg, []byte(label+"</text>")); n < 2 {
				t.Errorf("%s is written %d times, want at least twice", label, n)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	fit := samples["one angle"].fit(t)
	for _, format := range []report.Format{report.SVG, report.PNG, report.PDF} {
		var out bytes.Buffer
		opt := report.PlotOptions{Kind: report.Weights, Format: format}
		unprintable, err := report.Plot(&out, opt, fit)
		if err != nil || !bytes.Equal(out.Bytes(), plot(t, opt, fit)) {
			t.Fatalf("%s: error %v, or two runs differ", format, err)
		}
		if japanese := slices.Contains(unprintable, awkwardGroups[1]); japanese == (format == report.SVG) {
			t.Errorf("%s cannot print %q", format, unprintable)
		}
	}
	image, err := png.Decode(bytes.NewReader(plot(t, report.PlotOptions{Format: report.PNG, Width: 400}, fit)))
	if err != nil || image.Bounds().Dx() != 1200 {
		t.Errorf("the PNG is %v, error %v", image.Bounds(), err)
	}
}

func TestPDFKeepsText(t *testing.T) {
	command := exec.Command(testenv.Program(t, "pdftotext"), "-", "-")
	command.Stdin = bytes.NewReader(plot(t, report.PlotOptions{Kind: report.Groups, Format: report.PDF}, samples["one angle"].fit(t)))
	text, err := command.CombinedOutput()
	if err != nil || !bytes.Contains(text, []byte("Überlänge Ωμέγα")) || !bytes.Contains(text, []byte("has not converged")) || bytes.Contains(text, []byte("Error")) {
		t.Errorf("error %v, text:\n%s", err, text)
	}
}

func TestChoices(t *testing.T) {
	angle, values := samples["single"].fit(t), samples["four values"].fit(t)
	truth, err := stickbreak.PaperExample("4.1")
	if err != nil {
		t.Fatal(err)
	}
	names := values.Data().Columns
	for want, svg := range map[string][]byte{
		"stroke-dasharray":         plot(t, report.PlotOptions{Truth: truth}, angle),
		"&lt;/script&gt;&lt;img":   plot(t, report.PlotOptions{Group: hostile}, angle),
		"no. 4":                    plot(t, report.PlotOptions{Kind: report.Groups, Columns: []string{names[3], names[0]}}, values),
		">fit 2 has not converged": plot(t, report.PlotOptions{}, values, values),
		">fit 2<":                  plot(t, report.PlotOptions{}, values, values),
	} {
		if !bytes.Contains(svg, []byte(want)) || bytes.Contains(svg, []byte("<img")) {
			t.Errorf("a figure lacks %q, or holds markup from the data", want)
		}
	}
	wantRefusal(t, "the true mixture is for 1 column (angles, rad)", report.PlotOptions{Truth: truth}, values)
	wantRefusal(t, "a true density is drawn", report.PlotOptions{Kind: report.Trace, Truth: truth}, angle)
	wantRefusal(t, `no group "x"`, report.PlotOptions{Group: "x"}, angle)
	wantRefusal(t, "describes the whole fit", report.PlotOptions{Kind: report.Trace, Group: hostile}, angle)
	wantRefusal(t, `no column "x"`, report.PlotOptions{Columns: []string{"x"}}, values)
	wantRefusal(t, "at least two columns", report.PlotOptions{Columns: names[:1]}, values)
	wantRefusal(t, "no choice of columns", report.PlotOptions{Kind: report.Rank, Columns: names}, values)
	wantRefusal(t, "svg, png or pdf", report.PlotOptions{Format: "gif"}, angle)
	wantRefusal(t, "from 300 to 3000", report.PlotOptions{Width: 20}, angle)
	wantRefusal(t, "compared", report.PlotOptions{}, angle, values)
	wantRefusal(t, "no fit", report.PlotOptions{})
}
