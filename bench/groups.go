//go:build unix

package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/posterior"
)

// A law draws an angle in degrees. None of those below is one of our kernels.
type law func(*rand.Rand) float64

// A geometry makes one hill of bounded or of circular angles, at a place from 0 to 1.
type geometry struct {
	kind      stickbreak.Kind
	period    float64
	threshold float64
	hill      func(place, sd float64) law
}

var geometries = []geometry{
	{stickbreak.Angles, math.Inf(1), 50, func(place, sd float64) law {
		mean := (20 + 50*place) / 90
		size := mean*(1-mean)/(sd/90*sd/90) - 1
		return func(r *rand.Rand) float64 {
			return 90 * distuv.Beta{Alpha: size * mean, Beta: size * (1 - mean), Src: r}.Rand()
		}
	}},
	// These straddle north.
	{stickbreak.Circular, 360, 180, func(place, sd float64) law {
		return func(r *rand.Rand) float64 { return math.Mod(720+100*(place-0.5)+2*sd*r.NormFloat64(), 360) }
	}},
}

const groupsInSet = 3

// designs give the laws of the groups of one data set.
var designs = []struct {
	name string
	law  func(g geometry, group int, r *rand.Rand) law
}{
	{"three shared hills", func(g geometry, _ int, r *rand.Rand) law {
		a, b, hills := r.Float64(), r.Float64(), []law{g.hill(0, 8), g.hill(0.5, 10), g.hill(1, 7)}
		return func(r *rand.Rand) float64 {
			u := r.Float64()
			return hills[oneIf(u > a)+oneIf(u > b)](r)
		}
	}},
	{"a hill of its own", func(g geometry, _ int, r *rand.Rand) law { return g.hill(r.Float64(), 8+7*r.Float64()) }},
	{"slight shifts", func(g geometry, _ int, r *rand.Rand) law { return g.hill(0.5+0.1*r.Float64(), 12) }},
	{"one distribution", func(g geometry, _ int, _ *rand.Rand) law {
		hills := []law{g.hill(0.1, 9), g.hill(0.8, 11)}
		return func(r *rand.Rand) float64 { return hills[oneIf(r.Float64() < 0.6)](r) }
	}},
}

// groups measures how often the intervals of groups' estimates and contrasts hold the truth.
func (s *session) groups() {
	const sets = 200
	for _, g := range geometries {
		for _, design := range designs {
			hits := map[string][]float64{}
			for seed := range uint64(sets) {
				r := rand.New(rand.NewPCG(seed, 2))
				var laws []law
				for group := range groupsInSet {
					laws = append(laws, design.law(g, group, r))
				}
				g.cover(laws, r, func(name string, hit bool) { hits[name] = append(hits[name], float64(oneIf(hit))) })
			}
			fmt.Printf("%s, %s:", g.kind, design.name)
			for _, name := range slices.Sorted(maps.Keys(hits)) {
				fmt.Printf(" %s %.1f%%;", name, 100*stat.Mean(hits[name], nil))
			}
			fmt.Println()
		}
	}
}

// cover makes a short fit to a sample of each law, and tells whether each interval holds its truth, and whether the groups were called different.
func (g geometry) cover(laws []law, r *rand.Rand, tell func(name string, hit bool)) {
	var x []float64
	var names []string
	var truths []map[string]float64
	for group, draw := range laws {
		for range 40 + r.IntN(161) {
			x, names = append(x, draw(r)), append(names, strconv.Itoa(group))
		}
		truths = append(truths, g.truth(draw, r))
	}
	data := stickbreak.Columns(map[string][]float64{"x": x}, map[string][]string{"group": names})
	fit := must(stickbreak.Fit(context.Background(), data, stickbreak.Options{Kind: g.kind, Columns: []string{"x"}, Unit: "deg", Group: "group", Chains: 2, Draws: 750}))
	estimates := must(fit.Posterior().Estimate(posterior.Question{Above: []float64{g.threshold}}, posterior.DefaultLevel))
	holds := func(q posterior.Quantity, truth float64) bool {
		if q.Name == "above" || math.IsInf(g.period, 1) {
			return q.Lower <= truth && truth <= q.Upper
		}
		return math.Mod(truth-q.Lower+2*g.period, g.period) <= math.Mod(q.Upper-q.Lower+g.period, g.period)
	}
	for _, q := range estimates.Quantities {
		if q.Group == posterior.Pooled {
			continue
		}
		if truth, known := truths[q.Group][q.Name]; known {
			tell(q.Name, holds(q, truth))
		}
	}
	for a := range laws {
		b := (a + 1) % len(laws)
		for _, q := range must(estimates.Contrast(a, b)).Quantities {
			if truth, known := truths[a][q.Name]; known {
				tell("contrast of "+q.Name, holds(q, truth-truths[b][q.Name]))
			}
			if q.Name == posterior.Mean {
				tell("means called different", math.Abs(q.PPositive-0.5) > 0.475)
			}
		}
	}
	sections := must(fit.Findings())
	claim := sections[slices.IndexFunc(sections, func(s document.Section) bool { return s.Topic == document.Differences })].Claim
	tell("summary says that they differ", claim == "The groups differ.")
}

// truth returns a law's quantities, from a large sample. On the circle all the mass that matters lies within half a turn of north.
func (g geometry) truth(draw law, r *rand.Rand) map[string]float64 {
	x, above := make([]float64, 200_000), 0
	for i := range x {
		x[i] = draw(r)
		above += oneIf(x[i] > g.threshold)
		x[i] = math.Remainder(x[i], g.period)
	}
	slices.Sort(x)
	truth := map[string]float64{posterior.Mean: stat.Mean(x, nil), posterior.Median: x[len(x)/2], "above": float64(above) / float64(len(x))}
	if g.kind == stickbreak.Circular {
		floats.Scale(math.Pi/180, x)
		truth[posterior.Mean] = stat.CircularMean(x, nil) * 180 / math.Pi
	}
	return truth
}
