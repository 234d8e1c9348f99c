package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/parallel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Draws do not store the true values behind gaps. Given a whole draw they follow from the row's other cells, so they are
// drawn again: first a component, by the probability that it gives the row's box, and then a point of it within that box.

// gapChunk is how many rows share a stream of random numbers, and the work of opening a draw.
const gapChunk = 32

// A gapRow is a row whose true values are to be drawn.
type gapRow struct {
	value, step []float64
	group       int
	// Under a Boxed kernel it has sides. Otherwise it has the nodes of a quadrature rule.
	sides      kernel.Sides
	nodes      [][]float64
	features   vec.Matrix
	logWeights []float64
	// missing lists the cells that must together have the size left, if the row's total is known.
	missing []int
	left    float64
}

func (p *Posterior) newGapRow(rows rowSet, i int) *gapRow {
	box := model.NewBox(p.obs, 0)
	p.loadBox(&box, rows, i)
	g := &gapRow{value: box.Value, step: box.Step, group: rows.group(i)}
	if p.model.Boxed() == nil {
		g.nodes, g.logWeights = p.obs.Rule(g.value, g.step)
		var points []float64
		for _, node := range g.nodes {
			points = appendPoint(points, node, box.X[len(node):])
		}
		g.features = encode(p.kernel, points)
		return g
	}
	box.Open(&p.obs.Space, nil)
	g.sides, g.left = box.Sides, p.obs.Left(g.value, g.step)
	const sure = 3 // times the doubt in the total
	for c, step := range g.step {
		if step == space.Missing && g.left > sure*p.obs.Slack {
			g.missing = append(g.missing, c)
		}
	}
	return g
}

// cost estimates the work of one atom's part in weighing the row.
func (g *gapRow) cost(k kernel.Kernel) float64 {
	if g.nodes != nil {
		return float64(len(g.nodes)) * (nodeCost(k) + 3)
	}
	return sidesCost(&g.sides) + float64(k.Params())
}

// A completer draws true values under one whole draw after another. It is not safe for concurrent use.
type completer struct {
	*Posterior
	r       *rng.Rand
	m       *mixture
	normals []kernel.Normal
	// chances are those of the last row that was weighed: of each atom, or else of each node.
	chances, logMasses, top []float64
	terms                   vec.Matrix
}

// use turns to a draw.
func (c *completer) use(m *mixture) {
	c.m = m
	for k := 0; k < m.k && c.model.Boxed() != nil; k++ {
		if k == len(c.normals) {
			c.normals = append(c.normals, kernel.Normal{})
		}
		c.kernel.(kernel.Boxed).Open(&c.normals[k], m.atom(k))
	}
}

// weigh makes ready to draw one row.
func (c *completer) weigh(g *gapRow) {
	weights := c.m.weights(g.group)[:c.m.k]
	if g.nodes == nil {
		c.logMasses, c.chances = vec.Resize(c.logMasses, len(weights)), vec.Resize(c.chances, len(weights))
		for k, w := range weights {
			c.logMasses[k] = c.normals[k].LogMass(&g.sides, math.Inf(-1))
			c.chances[k] = c.logMasses[k] + math.Log(w)
		}
	} else {
		n := len(g.nodes)
		c.terms, c.top, c.chances = c.terms.Reshape(n, len(weights)), vec.Resize(c.top, n), vec.Resize(c.chances, n)
		for k := range weights {
			c.kernel.LogDensity(c.terms.Col(k), c.m.atom(k), g.features, 0)
		}
		vec.Softmax(c.terms, len(weights), c.top)
		vec.Affine(c.chances, 0, weights, c.terms)
		vec.Log(c.chances, c.chances)
		vec.Axpy(c.chances, 1, c.top)
		vec.Axpy(c.chances, 1, g.logWeights)
	}
	top := max(slices.Max(c.chances), -math.MaxFloat64)
	for i, logChance := range c.chances {
		c.chances[i] = math.Exp(logChance - top)
	}
}

// draw writes true values for the row that was last weighed, and returns their importance weight. That is about 1 but for a known total.
func (c *completer) draw(dst []float64, g *gapRow) (weight float64) {
	k := c.r.Categorical(c.chances)
	if g.nodes != nil {
		c.obs.Recover(dst, g.value, g.step, g.nodes[k])
		return 1
	}
	weight = math.Exp(c.normals[k].Weigh(&g.sides, c.r) - c.logMasses[k])
	if g.missing != nil {
		weight *= c.shareOut(g, &c.normals[k])
	}
	if c.obs.Recover(dst, g.value, g.step, g.sides.Point); !vec.Finite(weight) {
		return 0
	}
	return weight
}

// shareOut scales a row's missing parts until they have the size that is left, and returns the density of that size given their ratios.
func (c *completer) shareOut(g *gapRow, n *kernel.Normal) float64 {
	point, logs := g.sides.Point, c.top[:0]
	for _, cell := range g.missing {
		logs = append(logs, point[cell])
	}
	c.top = logs
	shift := math.Log(g.left) - c.obs.LogSize(logs)
	mean, sd := n.Along(point, g.missing)
	for _, cell := range g.missing {
		point[cell] += shift
	}
	z := (shift - mean) / sd
	return math.Exp(-z*z/2) / sd
}

// eachGapChunk calls job, in parallel, with each run of the listed rows, from place lo in the list.
func (p *Posterior) eachGapChunk(rows rowSet, listed []int32, job func(c *completer, lo int, chunk []*gapRow)) {
	parallel.For(p.threads, (len(listed)+gapChunk-1)/gapChunk, func(n int) {
		var chunk []*gapRow
		for _, i := range listed[n*gapChunk : min((n+1)*gapChunk, len(listed))] {
			chunk = append(chunk, p.newGapRow(rows, int(i)))
		}
		job(&completer{Posterior: p, r: rng.New(fixedSeed, streamGaps, uint64(n))}, n*gapChunk, chunk)
	})
}

// wholeDraws returns up to n, evenly spaced.
func (p *Posterior) wholeDraws(n int) []mixture {
	draws := p.heldDraws(n)
	mixtures := make([]mixture, len(draws))
	parallel.For(p.threads, len(draws), func(s int) { mixtures[s] = p.whole(draws[s]) })
	return mixtures
}

// having lists the rows that have a cell of some kind.
func (p *Posterior) having(rows rowSet, is func(column int, value, step float64) bool) (listed []int32) {
	value, step := make([]float64, len(p.obs.Columns)), make([]float64, len(p.obs.Columns))
	for i := range rows.n {
		rows.at(value, step, i)
		for c := range value {
			if is(c, value[c], step[c]) {
				listed = append(listed, int32(i))
				break
			}
		}
	}
	return listed
}

// complete gives each gap one value, drawn at random from its posterior. It also lists the rows that had any.
func (p *Posterior) complete(rows rowSet) (completed rowSet, incomplete []int32) {
	incomplete = p.having(rows, func(_ int, _, step float64) bool { return space.IsGap(step) })
	if incomplete == nil {
		return rows, nil
	}
	values, mixtures := vec.NewTable[float64](len(incomplete), len(p.obs.Columns)), p.wholeDraws(min(len(incomplete), minDraws))
	p.eachGapChunk(rows, incomplete, func(c *completer, lo int, chunk []*gapRow) {
		for i, g := range chunk {
			// Few rows get a draw each, and many share them.
			if m := &mixtures[(lo+i)*len(mixtures)/len(incomplete)]; m != c.m {
				c.use(m)
			}
			c.weigh(g)
			c.draw(values[lo+i], g)
		}
	})
	return rows.filled(incomplete, values, space.IsGap), incomplete
}

// filled returns the rows with exact values in some cells of those that are listed.
func (s rowSet) filled(listed []int32, values [][]float64, fills func(step float64) bool) rowSet {
	at := s.at
	s.at = func(value, step []float64, i int) {
		at(value, step, i)
		n, found := slices.BinarySearch(listed, int32(i))
		for c := 0; c < len(value) && found; c++ {
			if fills(step[c]) {
				value[c], step[c] = values[n][c], 0
			}
		}
	}
	return s
}

// Completed returns the fit's rows by [column][row], with each missing or censored cell drawn once from its posterior.
// Unlike the estimates of [Posterior.Impute], such values are as scattered as real ones, which suits a picture.
func (p *Posterior) Completed() [][]float64 { return p.joint.completed().Values }

// completeObservations returns a copy of the fit's that has no gaps.
func (p *Posterior) completeObservations() *space.Observations {
	if !p.obs.HasGaps() {
		return p.obs
	}
	c := p.cells()
	rows, _ := p.complete(c.pick(c.of))
	obs, columns := *p.obs, len(p.obs.Columns)
	obs.Values, obs.Steps = vec.NewTable[float64](columns, rows.n), vec.NewTable[float64](columns, rows.n)
	value, step := make([]float64, columns), make([]float64, columns)
	for i := range rows.n {
		rows.at(value, step, i)
		for c := range columns {
			obs.Values[c][i], obs.Steps[c][i] = value[c], step[c]
		}
	}
	return &obs
}
