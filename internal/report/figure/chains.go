package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/words"
)

// chainColours differ in lightness, and from those of the clusters. They repeat.
var chainColours = []scene.Colour{0x1d2b47, 0xb08d57, 0x8d9bb5, 0x6b4226}

// watched returns the quantities worth a panel: those that vary, and of the densities
// at the probe points only the one on which the chains agree least.
func (f *Fit) watched() []run.Quantity {
	probes := map[string]bool{}
	for _, t := range f.post.Traces() {
		probes[t.Name] = t.Probe
	}
	var watched, worst []run.Quantity
	for _, q := range f.fit.Diagnostics().Quantities {
		switch {
		case probes[q.Name]:
			if worst == nil || q.RHat > worst[0].RHat {
				worst = []run.Quantity{q}
			}
		case !q.Constant || q.Name == "log_lik":
			watched = append(watched, q)
		}
	}
	return append(watched, worst...)
}

func chainPaint(chain int) scene.Paint {
	return scene.Paint{Colour: chainColours[chain%len(chainColours)]}
}

// quantityTip names a quantity, says something of it, and ends with its diagnostics.
func (f *Fit) quantityTip(at scene.Point, q run.Quantity, lines ...string) scene.Tip {
	return scene.Say(at, slices.Concat([]string{f.fit.TraceName(q.Name)}, lines, []string{findings.Evidence(q.RHat, q.BulkESS)})...)
}

// traceTips gives, at draws a stride apart, the values of the chains that have a colour of their own.
func (f *Fit) traceTips(p chart.Plane, q run.Quantity, stride int) (tips []scene.Tip) {
	for i := 0; i < len(q.Chains[0]); i += stride {
		var values []string
		for c, chain := range q.Chains[:min(len(q.Chains), len(chainColours))] {
			values = append(values, fmt.Sprintf("chain %d: %s", f.fit.Run.Chains[c].Index+1, words.Beside(chain[i], p.Y.Hi-p.Y.Lo)))
		}
		tips = append(tips, f.quantityTip(p.At(float64(i+1), q.Chains[0][i]), q, "draw "+words.Int(i+1), strings.Join(values, ", ")))
	}
	return tips
}

// traces draws each chain's path.
func (f *Fit) traces() (*chart.Figure, error) {
	const mostDraws, mostTips = 300, 40
	chains, draws := f.fit.Run.Chains, len(f.fit.Run.Draws()[0])
	stride := (draws + mostDraws - 1) / mostDraws
	figure := &chart.Figure{
		Title:    "Traces of the chains",
		Caption:  "Each line is an independent run of the sampler, after warm-up. They should overlap like a band of noise, with no drift and no chain apart from the rest.",
		MinWidth: 280, XLabel: "draw",
	}
	if stride > 1 {
		figure.Notes = []string{fmt.Sprintf("One draw in %d is shown.", stride)}
	}
	for i, chain := range chains[:min(len(chains), len(chainColours))] {
		figure.Legend = append(figure.Legend, chart.Key{Label: "chain " + strconv.Itoa(chain.Index+1), Paint: scene.Paint{Colour: chainColours[i], Width: 2}})
	}
	if len(chains) > len(chainColours) {
		figure.Notes = append(figure.Notes, fmt.Sprintf("The colours repeat for the rest of the %d chains.", len(chains)))
	}
	for _, q := range f.watched() {
		values := slices.DeleteFunc(slices.Concat(q.Chains...), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
		if len(values) == 0 {
			figure.Notes = append(figure.Notes, "No draw of the "+f.fit.TraceName(q.Name)+" is finite.")
			continue
		}
		y := chart.Around(slices.Min(values), slices.Max(values), 0.05)
		if !slices.ContainsFunc(values, func(x float64) bool { return x != math.Round(x) }) {
			y.Scale = chart.Whole
		}
		figure.Panels = append(figure.Panels, chart.Panel{Title: f.fit.TraceName(q.Name), Height: chart.Shaped(0.38, 120), Draw: func(s *scene.Scene, box scene.Box) {
			p := chart.Frame(s, box, chart.Axis{Hi: float64(draws), Scale: chart.Whole}, y)
			for c, chain := range q.Chains {
				var line []scene.Point
				for i := 0; i < len(chain); i += stride {
					line = append(line, p.At(float64(i+1), chain[i]))
				}
				s.Line(scene.Paint{Colour: chainPaint(c).Colour, Width: 0.7, Fade: 0.25}, line...)
			}
			s.Tips(p.Box, scene.AlongX, f.traceTips(p, q, stride*max(draws/stride/mostTips, 1))...)
		}})
	}
	return figure, nil
}

const rankBins = 20

// rankShares returns, by chain, a histogram of its draws' ranks among all the draws,
// scaled so that 1 is even. Tied draws share their ranks equally.
func rankShares(chains [][]float64) [][]float64 {
	all := slices.Sorted(slices.Values(slices.Concat(chains...)))
	perRank := rankBins / float64(len(all))
	shares := make([][]float64, len(chains))
	for c, chain := range chains {
		shares[c] = make([]float64, rankBins)
		for _, x := range chain {
			from := perRank * float64(sort.Search(len(all), func(i int) bool { return !cmp.Less(all[i], x) }))
			to := perRank * float64(sort.Search(len(all), func(i int) bool { return cmp.Less(x, all[i]) }))
			for bin := int(from); bin < rankBins && float64(bin) < to; bin++ {
				overlap := min(to, float64(bin+1)) - max(from, float64(bin))
				shares[c][bin] += overlap / (to - from) * rankBins / float64(len(chain))
			}
		}
	}
	return shares
}

// ranks draws each chain's ranks among all the draws.
func (f *Fit) ranks() (*chart.Figure, error) {
	const row = 26
	chains := f.fit.Run.Chains
	even := scene.Paint{Colour: truthPaint.Colour, Width: 0.8, Dashed: true}
	figure := &chart.Figure{
		Title:   "Ranks of the chains",
		Caption: "All draws are ranked together, and each row is a histogram of one chain's ranks. When the chains agree, every row is level, apart from noise.",
		Legend:  []chart.Key{{Label: "height if the chains agree", Paint: even}}, MinWidth: 200, XLabel: "rank among all draws (percentile)", YLabel: "chain",
	}
	bins := histogram{edges: make([]float64, rankBins+1)}
	for i := range bins.edges {
		bins.edges[i] = 100 * float64(i) / rankBins
	}
	height := func(float64) float64 { return row*float64(len(chains)) + 22 }
	for _, q := range f.watched() {
		shares := rankShares(q.Chains)
		top := max(slices.Max(slices.Concat(shares...)), 1.5)
		figure.Panels = append(figure.Panels, chart.Panel{Title: f.fit.TraceName(q.Name), Height: height, Draw: func(s *scene.Scene, box scene.Box) {
			p := chart.Plane{X: chart.Axis{Hi: 100}, Y: chart.Axis{Hi: top}}
			for c, heights := range shares {
				p.Box = scene.Box{X: box.X + 20, Y: box.Y + row*float64(c) + 3, W: box.W - 32, H: row - 3}
				s.Paths(scene.Paint{Colour: chainPaint(c).Colour, Fade: 0.25}, bins.blocks(p, nil, heights, 1)...)
				s.Line(even, p.At(0, 1), p.At(100, 1))
				s.Text(chart.TickFont.From(scene.End), p.At(0, top/3).Plus(-5, 0), strconv.Itoa(chains[c].Index+1))
				var tips []scene.Tip
				for i, share := range heights {
					from, to := bins.edges[i], bins.edges[i+1]
					tips = append(tips, f.quantityTip(p.At((from+to)/2, share), q,
						fmt.Sprintf("chain %d, percentiles %.0f to %.0f", chains[c].Index+1, from, to), words.Fixed(share, 1)+" times its even share"))
				}
				s.Tips(p.Box, scene.AlongX, tips...)
			}
			p.Below(s, box)
		}})
	}
	return figure, nil
}
