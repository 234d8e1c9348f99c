package posterior

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// farLog stands for log 0 on the boundary. It drives a density to its limit there,
// 0 or overflow, where -Inf would give NaN.
const farLog = -1e9

// A block scores a run of rows under one atom or mixture after another. An exact
// row is one node, a rounded angle is an interval, and a row that is rounded in
// several columns is a weighted sum over nodes. It is not safe for concurrent use.
type block struct {
	kernel   kernel.Kernel
	lo, n    int       // which rows of the set
	groups   []int     // of each row
	mixed    bool      // the groups differ
	boundary []bool    // the row is a point on the boundary
	along    []float64 // its place on the line, in one dimension
	offset   []float64 // turns a row's score into a log density in the user's measure

	nodes      vec.Matrix // their features
	nodeWeight []float64  // in logs
	ends       []int      // where each sum's nodes end
	intervals  []kernel.Interval
	// boxes have wide sides, over which a Boxed kernel integrates in closed form.
	boxes  kernel.Boxes
	normal kernel.Normal
	// heaped lists the rows at a heap, each with the point mass's part of its score.
	heaped []heapedRow
	// source gives each row's place among the sums, and then the intervals or the boxes. It is nil
	// when every row is exact, so that the nodes are the rows.
	source            []int
	nodeScore, scores []float64

	// covariates is nil unless the scores are conditional on them. It then holds them alone, and
	// logCovariates has their density under the mixture that was last loaded.
	covariates    *block
	logCovariates []float64

	fresh      []float64  // each row's score under a new component
	terms      vec.Matrix // a column for each atom, and one for the leftover
	top, total []float64
	seats      []seat
}

func emptyBlock(k kernel.Kernel, lo, n int) *block {
	rowwise := vec.NewTable[float64](4, n)
	return &block{kernel: k, lo: lo, n: n, offset: rowwise[0], fresh: rowwise[1], top: rowwise[2], total: rowwise[3]}
}

func (p *Posterior) newBlock(rows rowSet, lo, hi int) *block {
	n, sp := hi-lo, &p.obs.Space
	b := emptyBlock(p.kernel, lo, n)
	b.groups, b.boundary, b.source = make([]int, n), make([]bool, n), make([]int, n)

	box := model.NewBox(p.obs, 0)
	value, step, point, covariates := box.Value, box.Step, box.X[:sp.Dim()], box.X[sp.Dim():]
	points := make([]float64, 0, n*len(box.X))
	addNode := func(point []float64, logWeight float64) {
		points, b.nodeWeight = appendPoint(points, point, covariates), append(b.nodeWeight, logWeight)
	}
	var boxes []kernel.Sides
	var given []float64
	rounded := false
	for i := range n {
		p.loadBox(&box, rows, lo+i)
		given = append(given, covariates...)
		b.groups[i] = rows.group(lo + i)
		b.mixed = b.mixed || p.hierarchical() && b.groups[i] != b.groups[0]
		switch {
		case box.Exact():
			b.offset[i] = max(sp.ToKernel(point, value), farLog)
			b.boundary[i] = math.IsInf(slices.Min(point), -1)
			addNode(point, 0)
		case sp.OneAngle() && p.obs.Given == nil:
			from, to, logSize := sp.Interval(value[0], step[0])
			b.offset[i], b.source[i], rounded = -logSize, ^b.addInterval(from, to), true
		case p.model.Boxed() != nil && box.Open(sp, nil):
			b.offset[i], b.source[i], rounded = sp.LogMeasure(value, step, box.Sides.Wide), ^len(boxes), true
			boxes = append(boxes, box.Sides.Clone())
		default:
			nodes, logWeights := sp.Rule(value, step)
			for j, node := range nodes {
				addNode(node, logWeights[j])
			}
			rounded = true
		}
		if b.source[i] == 0 {
			b.source[i], b.ends = len(b.ends), append(b.ends, len(b.nodeWeight))
		}
		if rows.recorded {
			p.addHeaps(b, i, value[0], step[0])
		}
		if p.obs.JointDimension() == 1 {
			b.along = append(b.along, p.along(value))
		}
	}
	if b.nodes = encode(p.kernel, points); boxes != nil {
		b.boxes = kernel.NewBoxes(p.kernel.(kernel.Boxed), boxes)
	}
	if rows.conditional && p.model.Joint != nil {
		c := emptyBlock(p.model.Joint.Covariates, lo, n)
		c.groups, c.mixed, c.nodes = b.groups, b.mixed, encode(c.kernel, given)
		b.covariates, b.logCovariates = c, make([]float64, n)
	}
	if !rounded {
		b.source = nil
		return b
	}
	for i, s := range b.source {
		if s < 0 {
			b.source[i] = len(b.ends) + ^s
		}
	}
	b.nodeScore, b.scores = make([]float64, b.nodes.Rows), make([]float64, len(b.ends)+len(b.intervals)+len(boxes))
	return b
}

// loadBox reads one of the rows.
func (p *Posterior) loadBox(box *model.Box, rows rowSet, i int) {
	if rows.at(box.Value, box.Step, i); p.obs.Given != nil {
		rows.covariates(box.X[p.obs.Dim():], i)
	}
}

// appendPoint appends a point with its covariates, as encode takes them.
func appendPoint(points, point, covariates []float64) []float64 {
	for _, u := range point {
		points = append(points, max(u, farLog))
	}
	return append(points, covariates...)
}

// encode returns the features of points that lie one after another.
func encode(k kernel.Kernel, points []float64) vec.Matrix {
	dim := k.Dim()
	features, row := vec.NewMatrix(len(points)/dim, k.Features()), make([]float64, k.Features())
	for i := range features.Rows {
		k.Encode(row, points[i*dim:(i+1)*dim])
		features.SetRow(i, row)
	}
	return features
}

// addInterval returns the index of an interval, which the rows of several groups share.
func (b *block) addInterval(lo, hi float64) int {
	if v := (kernel.Interval{Lo: lo, Hi: hi}); len(b.intervals) == 0 || b.intervals[len(b.intervals)-1] != v {
		b.intervals = append(b.intervals, v)
	}
	return len(b.intervals) - 1
}

// cost estimates the work of one atom's part in a mixture.
func (b *block) cost() float64 {
	const call, row = 60, 3
	cost := float64(call+row*b.n+intervalCost*len(b.intervals)+3*len(b.nodeScore)) + float64(b.nodes.Rows)*nodeCost(b.kernel)
	for i := range b.boxes.Sides {
		cost += sidesCost(&b.boxes.Sides[i])
	}
	return cost
}

// The work of one atom's probability of an interval, and of integrating it over a missing cell.
const intervalCost, missingCost = 250, 60

func sidesCost(s *kernel.Sides) float64 {
	if s.Endless {
		return float64(missingCost * len(s.Wide))
	}
	return float64(intervalCost * len(s.Wide))
}

// nodeCost estimates the work of one atom's log density at one point.
func nodeCost(k kernel.Kernel) float64 { return 2 + float64(k.Params())/4 }

// score writes each row's log density, or log probability, under an atom.
func (b *block) score(dst []float64, a kernel.Atom) {
	if len(b.intervals) > 0 {
		b.kernel.(kernel.Integrator).LogMass(b.scores[len(b.ends):], a, b.intervals)
	}
	if b.boxes.Sides != nil {
		b.kernel.(kernel.Boxed).LogMasses(b.scores[len(b.ends):], &b.normal, a, &b.boxes)
	}
	b.scoreNodes(dst, func(dst []float64) { b.kernel.LogDensity(dst, a, b.nodes, 0) })
}

// scoreNodes gathers the rows' scores from a log density at the nodes.
func (b *block) scoreNodes(dst []float64, logDensity func(dst []float64)) {
	if b.source == nil {
		logDensity(dst)
	} else if len(b.ends) > 0 {
		logDensity(b.nodeScore)
		b.sumNodes()
	}
	for i, s := range b.source {
		dst[i] = b.scores[s]
	}
	for _, h := range b.heaped {
		dst[h.row] = special.LogAddExp(dst[h.row]+h.logSmooth, h.logMass)
	}
}

func (b *block) sumNodes() {
	vec.Axpy(b.nodeScore, 1, b.nodeWeight)
	start := 0
	for s, end := range b.ends {
		top := -math.MaxFloat64
		for _, x := range b.nodeScore[start:end] {
			if x > top {
				top = x
			}
		}
		for i := start; i < end; i++ {
			b.nodeScore[i] -= top
		}
		b.scores[s], start = top, end
	}
	vec.Exp(b.nodeScore, b.nodeScore)
	sums := b.nodeScore[:len(b.ends)] // each is written no later than its first node
	start = 0
	for s, end := range b.ends {
		sums[s], start = vec.Sum(b.nodeScore[start:end]), end
	}
	vec.Log(sums, sums)
	vec.Axpy(b.scores[:len(sums)], 1, sums)
}

// reserve makes room for so many columns of terms.
func (b *block) reserve(columns int) {
	if len(b.terms.Data) < columns*b.n {
		b.terms = vec.NewMatrix(b.n, columns+columns/2)
	}
}

// load fills terms with the scores under each atom, and under a new component.
func (b *block) load(m *mixture) {
	b.reserve(m.k + 1)
	for k := range m.k {
		b.score(b.terms.Col(k), m.atom(k))
	}
	if copy(b.terms.Col(m.k), b.fresh); b.covariates != nil {
		b.condition(m)
	}
}

// sum writes each row's sum of terms, weighted as in its group.
func (b *block) sum(dst []float64, m *mixture) {
	if !b.mixed {
		vec.Affine(dst, 0, m.weights(b.groups[0]), b.terms)
		return
	}
	for i, group := range b.groups {
		total := 0.0
		for k, w := range m.weights(group) {
			total += w * b.terms.Data[k*b.n+i]
		}
		dst[i] = total
	}
}

// weigh multiplies the terms by their weights, and leaves the sums in total.
func (b *block) weigh(m *mixture) {
	b.sum(b.total, m)
	if !b.mixed {
		for k, w := range m.weights(b.groups[0]) {
			vec.Scale(b.terms.Col(k), w, b.terms.Col(k))
		}
		return
	}
	for i, group := range b.groups {
		for k, w := range m.weights(group) {
			b.terms.Data[k*b.n+i] *= w
		}
	}
}

// odds fills terms with each row's odds of being in each atom, and total with their positive sums.
func (b *block) odds(m *mixture) {
	b.load(m)
	b.toOdds(m)
}

// toOdds turns loaded terms into odds. New components get none.
func (b *block) toOdds(m *mixture) {
	vec.Fill(b.terms.Col(m.k), math.Inf(-1))
	vec.Softmax(b.terms, m.k+1, b.top)
	b.weigh(m)
	for i, total := range b.total {
		b.total[i] = max(total, minWeight)
	}
}

// chances is odds, with each row's terms scaled to sum to 1.
func (b *block) chances(m *mixture) {
	b.odds(m)
	for k := range m.k {
		vec.Div(b.terms.Col(k), b.terms.Col(k), b.total)
	}
}

// logDensity turns loaded terms into the mixture's log density in the user's measure.
func (b *block) logDensity(dst []float64, m *mixture) {
	vec.Softmax(b.terms, m.k+1, b.top)
	b.sum(dst, m)
	vec.Log(dst, dst)
	vec.Axpy(dst, 1, b.top)
	vec.Axpy(dst, 1, b.offset)
}

// loadDensities fills terms with densities in the user's measure. They stop short
// of overflow, so that their weighted sums are never NaN.
func (b *block) loadDensities(m *mixture) {
	b.load(m)
	vec.Scale(b.top, -1, b.offset)
	for k := range m.k + 1 {
		vec.ExpDiff(b.terms.Col(k), b.terms.Col(k), b.top)
	}
}

// unbounded restores the infinity that loadDensities stopped short of at row i. On
// the boundary nothing else comes near that size, even with the least weight.
func (b *block) unbounded(i int, density float64) float64 {
	if b.boundary[i] && density > 1e90 {
		return math.Inf(1)
	}
	return density
}
