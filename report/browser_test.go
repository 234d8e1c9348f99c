package report_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/report"
)

const (
	formula       = `=SUM(1,"2")`
	desktop       = 1200
	phone         = 360
	weightsTable  = `details[data-title^="Weight of each cluster"]`
	contourFigure = "figure.pooled"
)

// A survey is a report of rows in two lumps. The group hostile, which sorts first, has one of them, and formula has both.
type survey struct {
	fit  report.Fit
	html string
	x, y []float64
}

func newSurvey(t *testing.T) (s survey) {
	var sites []string
	r := rng.New(1)
	for i := range 300 {
		// Tenths make some rows coincide, and the last dozen all do.
		lump := 8 * float64(i%3/2)
		x, y := math.Round(10*(lump+r.Normal()))/10, math.Round(10*(lump+r.Normal()))/10
		if i >= 288 && lump == 0 {
			x, y = 0.5, 0.5
		}
		s.x, s.y, sites = append(s.x, x), append(s.y, y), append(sites, []string{hostile, formula, formula}[i%3])
	}
	s.x[0], s.y[0] = 0.5, 0.5
	result, err := stickbreak.Fit(context.Background(), stickbreak.Columns(map[string][]float64{"x": s.x, "@y": s.y}, map[string][]string{"site": sites}),
		stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"x", "@y"}, Group: "site", Chains: 2, Warmup: new(30), Draws: 10})
	if err != nil {
		t.Fatal(err)
	}
	s.fit = report.Fit{Result: result}
	s.html = page(t, s.fit)
	return s
}

// One browser and one fit serve all these, since each is slow to make.
func TestPageInBrowser(t *testing.T) {
	t.Parallel()
	b, s := openBrowser(t), newSurvey(t)
	seen := b.watch()
	var opened []string
	for _, c := range []struct {
		name string
		test func(tab, survey)
	}{
		{"picking", testPicking}, {"pointing", testPointing}, {"keyboard", testKeyboard},
		{"saving figures", testSavingFigures}, {"saving and copying tables", testTables}, {"selecting", testSelecting}, {"printing", testPrinting},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := tab{t, b.ctx, b.downloads}
			opened = append(opened, b.open(s.html, desktop))
			c.test(b, s)
		})
	}
	if got := seen(); !slices.Equal(got, opened) {
		t.Errorf("want a silent console and no request but for the page itself; got %q", got)
	}
}

func testPicking(b tab, _ survey) {
	// below lists the visible headings under the picker that are not in the group's own view.
	const below = `[...document.querySelectorAll("figure h3, summary, h2")].filter((h) => h.checkVisibility() && !h.closest("#picked") &&
		document.getElementById("picker").compareDocumentPosition(h) & Node.DOCUMENT_POSITION_FOLLOWING).map((h) => h.innerText)`
	isPeaks := func(heading string) bool { return strings.HasPrefix(heading, "Modes") }
	before := evaluate[[]string](b, below)
	if !slices.ContainsFunc(before, isPeaks) {
		b.Fatalf("the headings are %q", before)
	}
	for place, want := range []struct{ name, peaks, letters string }{{hostile, "1 peak", "A"}, {formula, "2 peaks", "AB"}} {
		b.pick(place + 1)
		for _, selector := range []string{"#picked p", "#picked h3", "#picked summary", "tr.picked th", "#announcer"} {
			b.wantText(selector, want.name)
		}
		b.wantText("#picked .peaks", "In “"+want.name+"”, the distribution has "+want.peaks)
		for _, selector := range []string{"#picked figure:first-of-type .wide text", "#picked tbody th"} {
			letters := evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).filter((t) => /^[A-Z]$/.test(t)).sort().join("")`, selector))
			if letters != want.letters {
				b.Errorf("%s has the peaks %q, want %q", selector, letters, want.letters)
			}
		}
		for _, heading := range evaluate[[]string](b, below) {
			if !strings.HasSuffix(heading, "all groups") || isPeaks(heading) {
				b.Errorf("%q could be taken for the picked group's", heading)
			}
		}
	}
	if n := evaluate[int](b, `document.querySelectorAll("img").length`); n != 0 {
		b.Errorf("a group's name made %d images", n)
	}
	b.do(chromedp.EmulateViewport(phone, 740), chromedp.WaitVisible(chromedp.CSS("#picked .narrow svg")))
	if width := evaluate[int](b, `document.documentElement.scrollWidth`); width > phone {
		b.Errorf("on a phone %d pixels wide, the page is %d wide", phone, width)
	}
	if b.pick(0); !slices.Equal(evaluate[[]string](b, below), before) || b.text("#picked") != "" {
		b.Error("picking all groups does not bring the page back")
	}
}

// dotPixels finds the whole pixel of each row's dot. It scales the values by the outermost dots that are drawn, and so does not rely on the tips.
const dotPixels = `(async (svg, xs, ys) => {
	svg.scrollIntoView({ block: "center" });
	await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))); // scrolling hides the tip
	const dots = [...svg.querySelectorAll('path[stroke-linecap][opacity="0.80"]')]
		.flatMap((path) => [...path.getAttribute("d").matchAll(/M(\S+) ([^h]+)/g)]);
	const scale = (values, places) => {
		const [lo, hi, first, last] = [Math.min(...values), Math.max(...values), Math.min(...places), Math.max(...places)];
		return values.map((v) => first + (last - first) * (v - lo) / (hi - lo));
	};
	const down = scale(ys.map((y) => -y), dots.map((dot) => +dot[2]));
	return scale(xs, dots.map((dot) => +dot[1]))
		.map((x, i) => new DOMPoint(x, down[i]).matrixTransform(svg.getScreenCTM()))
		.map(({ x, y }) => [Math.round(x), Math.round(y)]);
})`

func testPointing(b tab, s survey) {
	b.wantText(contourFigure, "Point at the chart")
	values, _ := json.Marshal([][]float64{s.x, s.y})
	for _, width := range []int64{desktop, phone} {
		b.do(chromedp.EmulateViewport(width, 900))
		pixels := evaluate[[][2]float64](b, fmt.Sprintf(`%s(shownSVG(document.querySelector(%q)), ...%s)`, dotPixels, contourFigure, values))
		// The mouse itself takes a frame for each move, so it visits only the first dot, under which lie eight more.
		b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, pixels[0][0], pixels[0][1]), chromedp.WaitVisible(chromedp.CSS("#tip")))
		b.wantText("#tip", "rows ", "x 0.5", "@y 0.5")
		list, _ := json.Marshal(pixels)
		for i, said := range evaluate[[]string](b, string(list)+`.map(([clientX, clientY]) => {
			document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
			return document.getElementById("tip").innerText;
		})`) {
			// Rows are numbered from 1.
			if !regexp.MustCompile(fmt.Sprintf(`(?m)^rows? ([\d, ]+(, | and ))?%d\b`, i+1)).MatchString(said) {
				b.Errorf("at a width of %d, the dot of row %d says %q", width, i+1, said)
			}
		}
	}
}

func testKeyboard(b tab, s survey) {
	press := func(keys string) string {
		b.Helper()
		b.do(chromedp.KeyEvent(keys))
		said := evaluate[string](b, `document.querySelector("[aria-live]").textContent`)
		if shown := b.text("#tip"); said != strings.ReplaceAll(shown, "\n", ". ") {
			b.Errorf("the tip says %q, but a screen reader says %q", shown, said)
		}
		return said
	}
	b.do(chromedp.Focus(chromedp.CSS("#group")), chromedp.KeyEvent(kb.Tab))
	leftmost := press(kb.ArrowRight)
	if row := slices.Index(s.x, slices.Min(s.x)) + 1; !strings.HasPrefix(leftmost, fmt.Sprintf("row %d,", row)) {
		b.Errorf("the first key gives %q, want row %d", leftmost, row)
	}
	if next := press(kb.ArrowRight); next == leftmost || press(kb.ArrowLeft) != leftmost {
		b.Errorf("right gives %q, and left should then go back to %q", next, leftmost)
	}
	if said := press(kb.ArrowDown); !strings.HasPrefix(said, "peak A") {
		b.Errorf("down from the dots gives %q, want the first peak", said)
	}
	if last := press(kb.End); !strings.HasPrefix(last, "peak B") || press(kb.Home) != leftmost {
		b.Errorf("End gives %q, and Home should then give %q", last, leftmost)
	}
	b.do(chromedp.KeyEvent(kb.Escape), chromedp.WaitNotVisible(chromedp.CSS("#tip")))
	if evaluate[bool](b, `document.activeElement.matches(".chart")`) {
		b.Error("Escape does not leave the chart")
	}
	for i := range evaluate[int](b, `document.querySelectorAll(".chart").length`) {
		title := evaluate[string](b, fmt.Sprintf(`{ const chart = document.querySelectorAll(".chart")[%d]; chart.focus(); chart.ariaLabel }`, i))
		if first := press(kb.ArrowRight); press(kb.ArrowRight) == first {
			b.Errorf("the keys do not move through %q", title)
		}
	}
}

func testSavingFigures(b tab, _ survey) {
	b.pick(1)
	name, svg := b.save(`#picked [data-action="svg"]`)
	if !strings.HasSuffix(name, "alert-1.svg") {
		b.Errorf("the picked group's figure is saved as %q", name)
	}
	for _, fault := range faults(b.T, svg) {
		b.Error(fault)
	}
	for part, want := range map[string]bool{
		`xmlns="http://www.w3.org/2000/svg"`: true, "&lt;/script&gt;&lt;img": true, "font-family": true, "has not converged": true,
		"<img": false, "class=": false, "all groups": false, "<metadata": false,
	} {
		if bytes.Contains(svg, []byte(part)) != want {
			b.Errorf("whether the SVG holds %q should be %v", part, want)
		}
	}
	shown := evaluate[[2]int](b, `{ const { width, height } = document.querySelector("#picked .wide svg").viewBox.baseVal; [width, height] }`)
	_, content := b.save(`#picked [data-action="png"]`)
	image, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		b.Fatal(err)
	}
	inks := map[[4]uint32]bool{}
	for x := range image.Bounds().Dx() {
		red, green, blue, alpha := image.At(x, image.Bounds().Dy()*2/3).RGBA()
		if inks[[4]uint32{red, green, blue, alpha}] = true; alpha != 0xffff {
			b.Fatal("the PNG is transparent")
		}
	}
	if size := image.Bounds().Size(); size.X != 3*shown[0] || size.Y != 3*shown[1] || len(inks) < 5 {
		b.Errorf("a figure of %v gives a PNG of %v, with %d colours across it", shown, size, len(inks))
	}
}

func testTables(b tab, s survey) {
	name, saved := b.save(weightsTable + ` [data-action="csv"]`)
	rows, err := csv.NewReader(bytes.NewReader(saved)).ReadAll()
	if err != nil || name != "Weight-of-each-cluster-in-each-group.csv" || len(rows) != 3 {
		b.Fatalf("%s holds %q, error %v", name, rows, err)
	}
	if rows[1][0] != hostile || rows[2][0] != "'"+formula {
		b.Errorf("the groups are %q and %q", rows[1][0], rows[2][0])
	}
	weights, err := s.fit.Partition().Weights(0.95)
	if err != nil {
		b.Fatal(err)
	}
	e := weights[slices.Index(s.fit.Data().Groups, formula)].Clusters[0]
	for heading, want := range map[string]float64{"rows": 200, "cluster 1": e.Mean, "cluster 1 lower": e.Lower, "cluster 1 upper": e.Upper} {
		if c := slices.Index(rows[0], heading); c < 0 || rows[2][c] != strconv.FormatFloat(want, 'f', -1, 64) {
			b.Errorf("%s should be %v in %q", heading, want, rows)
		}
	}

	b.do(chromedp.Click(chromedp.CSS(weightsTable+` [data-action="copy"]`)), chromedp.WaitReady(chromedp.CSS(weightsTable+" output:not(:empty)")))
	if b.wantText(weightsTable+" output", "Copied"); b.clipboard("text/plain") != string(saved) {
		b.Errorf("the clipboard holds %q, want %q", b.clipboard("text/plain"), saved)
	}
	grid, _ := json.Marshal(b.clipboard("text/html"))
	cells := evaluate[[][]string](b, fmt.Sprintf(`[...new DOMParser().parseFromString(%s, "text/html").querySelectorAll("tr")].map((row) => [...row.cells].map((c) => c.textContent))`, grid))
	if !slices.EqualFunc(cells, rows, slices.Equal) {
		b.Errorf("a spreadsheet would paste %q, want %q", cells, rows)
	}
}

func testSelecting(b tab, _ survey) {
	evaluate[bool](b, fmt.Sprintf(`getSelection().selectAllChildren(document.querySelector(%q)), true`, weightsTable+" tbody"))
	b.do(chromedp.KeyEvent("c", chromedp.KeyModifiers(kb.ModifierCtrl), func(p *input.DispatchKeyEventParams) { p.Commands = []string{"copy"} }))
	want := regexp.MustCompile(`(?m)^'` + regexp.QuoteMeta(formula) + `\t200(\t0\.\d\d \(0\.\d\d–0\.\d\d\)){2}\t0\.\d\d$`)
	if pasted := b.clipboard("text/plain"); !want.MatchString(pasted) {
		b.Errorf("a selection pastes as %q", pasted)
	}
}

func testPrinting(b tab, _ survey) {
	const a4 = 673 // within the margins
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}); err != nil {
		b.Fatal(err)
	}
	// Rows of numbers with exponents, far wider than the paper.
	wide := sample{kind: stickbreak.Values, columns: 12, rows: 60, top: 1e-7, mixing: "single"}
	html, _ := json.Marshal(page(b.T, wide.fit(b.T)))
	b.do(chromedp.EmulateViewport(a4, 900))
	faults := evaluate[[]string](b, fmt.Sprintf(`{
		document.querySelector("main").append(...new DOMParser().parseFromString(%s, "text/html").querySelector("main").children);
		const faults = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), range = new Range();
		while (texts.nextNode()) {
			if (texts.currentNode.parentElement.closest("svg")) continue;
			for (const number of texts.currentNode.data.matchAll(/(?<![\w.-])-?\d[\d.,]*(e[-+]\d+|–[\d.]+)?/g)) {
				range.setStart(texts.currentNode, number.index);
				range.setEnd(texts.currentNode, number.index + number[0].length);
				const boxes = [...range.getClientRects()];
				if (boxes.some((box) => box.top !== boxes[0].top || box.right > innerWidth)) faults.push(texts.currentNode.data);
			}
		}
		document.querySelector(".sheet")?.checkVisibility() ? faults : ["no table was cut into sheets"];
	}`, html))
	if len(faults) > 0 {
		b.Errorf("in print, these are broken or off the page: %q", faults)
	}
}
