package state

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A panel is some of one group's points that are neighbours on a line. Among very many points it is so
// narrow that, to rounding error, each density across it is the polynomial through a few of them, its knots.
// A pass then needs no logs or exponentials but at the knots. It checks that, and otherwise evaluates every row.
type panel struct {
	// lo and hi bound its part of the order.
	group, lo, hi int
	width         float64
	// knots has their features, and fit turns the values there into the polynomial's coefficients.
	// Both are empty if the points are too uneven for one.
	knots, fit vec.Matrix
}

const (
	knots = 8
	// panelRows is the fewest points in a group, on average, at which most panels are narrow enough.
	panelRows = 20 * kernel.Block
	// A panel takes further blocks of rows while panelsPerSD of its width would fit in their standard deviation.
	panelsPerSD = 80
	// A polynomial will do if its last two terms are below lastTerms of the mixture. Its error is then about 10⁻¹² of that.
	lastTerms = 1e-7
	// A component far narrower than a panel could hide between the knots. None may have a spread below this share of its width.
	leastSpread = 0.2
)

// A panelling cuts the points into panels. Chains share it. A build that is abandoned leaves no trace.
type panelling struct {
	sync.Mutex
	panels []panel
	// order lists the points by group and then along the line, and rank has each point's place in that.
	order, rank []int32
	// places has, in that order, each point's place across its panel from −1 to 1.
	places []float64
}

// panelled returns nil unless the data are worth it.
func (d *Data) panelled(ctx context.Context) *panelling {
	if !d.CanPool() || d.Points() < panelRows*d.Groups() {
		return nil
	}
	p := &d.panelling
	p.Lock()
	defer p.Unlock()
	if p.panels != nil {
		return p
	}
	p.order, p.rank, p.places = make([]int32, d.Points()), make([]int32, d.Points()), make([]float64, d.Points())
	for i := range p.order {
		p.order[i] = int32(i)
	}
	var panels []panel
	usualWidth := stat.StdDev(d.line, nil) / panelsPerSD
	for j := range d.Groups() {
		vec.SortBy(p.order[d.starts[j]:d.starts[j+1]], func(i int32) float64 { return d.line[i] })
		for lo, end := d.starts[j], d.starts[j+1]; lo < end; lo = panels[len(panels)-1].hi {
			halt.Check(ctx)
			hi := min(lo+kernel.Block, end)
			for hi+kernel.Block <= min(end, lo+chunkRows) && d.line[p.order[hi+kernel.Block-1]]-d.line[p.order[lo]] < usualWidth {
				hi += kernel.Block
			}
			panels = append(panels, p.newPanel(d, j, lo, hi))
		}
	}
	p.panels = panels
	return p
}

func (p *panelling) newPanel(d *Data, group, lo, hi int) panel {
	line, points, places := d.line, p.order[lo:hi], p.places[lo:hi]
	first := line[points[0]]
	made := panel{group: group, lo: lo, hi: hi, width: line[points[len(points)-1]] - first}
	for i, point := range points {
		places[i], p.rank[point] = 2*(line[point]-first)/made.width-1, int32(lo+i)
	}
	// The knots lie near the extremes of a Chebyshev polynomial, where interpolation is stable.
	const slack = 0.08
	var chosen [knots]int32
	powers := mat.NewDense(knots, knots, nil)
	for k := range knots {
		ideal := -math.Cos(math.Pi * float64(k) / (knots - 1))
		i, _ := slices.BinarySearch(places, ideal)
		if i == len(places) || !(places[i]-ideal < slack) {
			return made
		}
		chosen[k] = points[i]
		for power := range knots {
			powers.Set(power, k, math.Pow(places[i], float64(power)))
		}
	}
	if powers.Inverse(powers) == nil {
		made.fit = vec.NewMatrix(knots, knots+d.Kernel.Features())
		copy(made.fit.Data, powers.RawMatrix().Data)
		made.knots = made.fit.From(knots)
		made.knots.Gather(d.centres, d.Kernel.Features(), chosen[:])
	}
	return made
}

// panelScratch is one worker's.
type panelScratch struct {
	// coefficients has so many columns.
	coefficients, powers vec.Matrix
	columns              int
}

const panelsPerTask = 4

// runPanels answers the pass's query.
func (s *State) runPanels(p *pass) {
	if p.sorted == nil {
		p.sorted, p.sortedLive = make([]int32, s.Points()), slices.Repeat([]float64{1}, s.Points())
	}
	p.narrowest = math.Inf(1)
	for _, c := range p.components {
		p.narrowest = min(p.narrowest, special.Exp(c.Atom[1]/2))
	}
	markFrozen := func(live float64) {
		for _, c := range p.frozen {
			for _, point := range c.Points {
				p.sortedLive[p.panelling.rank[point]] = live
			}
		}
	}
	markFrozen(0)
	if s.runPass((*byPanels)(p), (len(p.panelling.panels)-1)/panelsPerTask+1); p.label {
		s.Spend(Row, s.Points())
		s.Run((*unsorting)(p), Chunks(s.Points()))
	}
	markFrozen(1)
}

// byPanels is the job of a pass that goes by panels.
type byPanels pass

func (p *byPanels) Do(w *Worker, task int) {
	var sum logLik
	panels := p.panelling.panels[task*panelsPerTask:]
	for i := range min(len(panels), panelsPerTask) {
		sum.add((*pass)(p).panel(w, &panels[i]))
	}
	p.sums[task] = sum
}

// panel answers the query for the points of one. Their labels go to sorted, in the panels' order.
func (p *pass) panel(w *Worker, at *panel) (sum logLik) {
	top, fits := p.fitPanel(w, at)
	for lo := at.lo; lo < at.hi; lo += kernel.Block {
		hi := min(lo+kernel.Block, at.hi)
		b := block{w: w, group: at.group, live: p.sortedLive[lo:hi], labels: p.sorted[lo:hi]}
		if fits {
			b = p.interpolate(b, p.panelling.places[lo:hi], top)
		} else {
			b = p.weigh(b, w.Gather(p.features, w.state.Kernel.Features(), p.panelling.order[lo:hi]))
		}
		sum.add(p.tally(b))
	}
	return sum
}

// fitPanel finds the coefficients of each component's weighted density, over exp(top), and reports whether they will do.
func (p *pass) fitPanel(w *Worker, at *panel) (top float64, ok bool) {
	if at.fit.Rows == 0 || !(at.width*leastSpread < p.narrowest) {
		return 0, false
	}
	t, k := &w.panels, len(p.components)
	values := p.weigh(block{w: w, group: at.group}, at.knots)
	top = slices.Max(values.top)
	for i, v := range values.top {
		values.top[i] = special.Exp(v - top)
	}
	t.coefficients = t.coefficients.Reshape(knots, k)
	active, last := 0.0, 0.0
	for l := range k {
		c := t.coefficients.Col(l)
		vec.Mul(values.densities.Col(l), values.densities.Col(l), values.top)
		vec.Affine(c, 0, values.densities.Col(l), at.fit)
		if last += math.Abs(c[knots-2]) + math.Abs(c[knots-1]); l < p.active {
			active += c[0]
		}
	}
	for t.columns = k; t.columns > 1 && !p.label && p.active == k; t.columns-- { // only their sum is needed
		vec.Axpy(t.coefficients.Col(0), 1, t.coefficients.Col(t.columns-1))
	}
	w.Spend(Row, 40*k)
	return top, last < lastTerms*active
}

// interpolate fills a block from the coefficients.
func (p *pass) interpolate(b block, places []float64, top float64) block {
	w, t := b.w, &b.w.panels
	t.powers = t.powers.Reshape(len(places), knots-1)
	copy(t.powers.Col(0), places)
	for k := 1; k < knots-1; k++ {
		vec.Mul(t.powers.Col(k), t.powers.Col(k-1), places)
	}
	b.active, b.columns = min(p.active, t.columns), t.columns
	b.densities, b.top = w.blockOf(len(places), b.columns)
	vec.Fill(b.top, top)
	for l := range b.columns {
		c := t.coefficients.Col(l)
		vec.Affine(b.densities.Col(l), c[0], c[1:], t.powers)
	}
	w.Spend(Entry, len(places)*(8+4*b.columns))
	return b
}

// unsorting is the job that moves the labels from the panels' order to the points'.
type unsorting pass

func (p *unsorting) Do(w *Worker, chunk int) {
	lo, hi := ChunkRange(chunk, len(p.sorted))
	labels := w.state.Labels[lo:hi]
	for i, rank := range p.panelling.rank[lo:hi] {
		labels[i] = p.sorted[rank]
	}
}
