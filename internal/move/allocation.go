package move

import (
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/tri"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// An allocation divides rows between two sides, each of which starts from an anchor row.
// It works in batches that grow by a fixed ratio. A batch takes every row that is left with
// the same chance, so the rows of a cell are counted and never listed. Each of its rows
// picks a side by that side's count, and by a Student t fitted to that side's earlier rows.
//
// Most splits of a large component are hopeless, and a hundred rows or so show it. So before each later batch, an
// allocation whose sides look like one Gaussian may be given up. The chance of going on is part of the allocation's
// own, which keeps the move exact. A hopeless split then costs about the root of what it would.
type allocation struct {
	*state.State
	// points and lots hold the rows that are left. The last component to be added has
	// lastRows of them, from lastPoint and lastLot on.
	points             []int32
	lots               []lot
	left, lastRows     int64
	lastPoint, lastLot int
	// shuffled counts the last points that are already in random order.
	shuffled       int
	anchors, batch []piece
	sides          [2]side

	// first is the first of the features in the kernel's embedding, in which the sides are fitted.
	first int
	// blind tells that the rows pick their sides by the counts alone.
	blind bool
	// predictor, if not nil, gives the sides' densities. Otherwise they start from wholeCov.
	predictor                kernel.Conjugate
	whole                    *kernel.Moments
	wholeCov, mean, cov, row []float64
	block                    vec.Matrix
	gathered                 [kernel.Block]int32
}

// A lot is the rows of one cell that one component holds.
type lot struct {
	state.CellCount // its Count is the rows that are left
	given           [2]int64
}

// A piece is a point, or some rows of a lot. second of its rows go to the second side.
type piece struct {
	index, group int32
	inLot        bool
	rows, second int64
}

type side struct {
	*state.Component
	points  []int32
	moments *kernel.Moments
	// narrow scales the whole's covariance to give this side's before it has rows.
	narrow float64
	// density was fitted to the first fitted rows.
	density *kernel.Student
	fitted  float64
	// For each piece of a block: the chance of this side, and the rows that took it.
	chances, taken [kernel.Block]float64
}

const (
	// batchGrowth is a batch's size, as a share of the rows allocated before it.
	batchGrowth = 0.55
	// A conjugate prior's predictive is mostly the best density to allocate by. But where the
	// prior expects far wider components than the rows form, as beside a gross outlier or
	// among tied rows, it cannot tell the sides apart. So points use it with this chance.
	predictorChance = 0.85
	// In many dimensions the side with more rows predicts far better, so no fitted allocation could
	// have divided one cloud evenly, and its halves could never merge. So some are blind.
	blindChance = 0.1
	// A batch's calls of vector routines cost as much as batchRows rows, and the rest of its set-up as batchVariates.
	batchRows, batchVariates = 30, 4
	// Two new fits cost as much as adding a row for every columnsPerUpdate columns.
	columnsPerUpdate = 4
	// goOnChance is that with which an allocation that shows no promise takes its next batch.
	goOnChance = 0.75
	// atRandom asks for a new allocation, and not the chance of a given one.
	atRandom = -1
)

// patience returns the rows that can show whether two Gaussians of d dimensions are better than one.
func patience(d int) int64 {
	const leastRows, rowsPerParam = 80, 4
	return int64(leastRows + rowsPerParam*(d+tri.Packed(d)))
}

func newAllocation(s *state.State) *allocation {
	first, d := s.Kernel.Embedding()
	a := &allocation{
		State: s, first: first, whole: kernel.NewMoments(d), wholeCov: make([]float64, d*d), cov: make([]float64, d*d),
		mean: make([]float64, d), row: make([]float64, s.Kernel.Features()), block: vec.Matrix{}.Reshape(kernel.Block, d),
	}
	for i := range a.sides {
		a.sides[i].moments, a.sides[i].density = kernel.NewMoments(d), kernel.NewStudent(d)
	}
	return a
}

func (a *allocation) reset() {
	a.points, a.lots, a.anchors, a.left = a.points[:0], a.lots[:0], a.anchors[:0], 0
}

// add takes in the rows of component k.
func (a *allocation) add(k int) {
	c := a.Components[k]
	a.Spend(state.Entry, len(c.Points)+3*len(a.CellCounts))
	a.lastPoint, a.lastLot, a.lastRows, a.left = len(a.points), len(a.lots), c.Size, a.left+c.Size
	a.points = append(a.points, c.Points...)
	for _, n := range a.CellCounts {
		if int(n.Component) == k {
			a.lots = append(a.lots, lot{CellCount: n})
		}
	}
}

// pickAnchor takes a row of the last component to be added, as the anchor of the next side.
func (a *allocation) pickAnchor() {
	row, points := min(int64(a.Rand.Float64()*float64(a.lastRows)), a.lastRows-1), a.points[a.lastPoint:]
	a.lastRows--
	var anchor piece
	if row < int64(len(points)) {
		points[row], points[len(points)-1] = points[len(points)-1], points[row]
		anchor = a.takePoint()
	} else {
		i := a.lastLot
		for row -= int64(len(points)); row >= a.lots[i].Count; i++ {
			row -= a.lots[i].Count
		}
		anchor = a.takeRows(i, 1)
	}
	anchor.second = int64(len(a.anchors))
	a.anchors = append(a.anchors, anchor)
}

// takePoint takes the last point.
func (a *allocation) takePoint() piece {
	point := a.points[len(a.points)-1]
	a.points, a.left = a.points[:len(a.points)-1], a.left-1
	return piece{index: point, group: int32(a.GroupOfPoint(int(point))), rows: 1}
}

// takeRows takes rows of lot i.
func (a *allocation) takeRows(i int, rows int64) piece {
	a.lots[i].Count, a.left = a.lots[i].Count-rows, a.left-rows
	return piece{index: int32(i), group: a.Cells[a.lots[i].Cell].Group, inLot: true, rows: rows}
}

// features returns a piece's features, which last until the next call.
func (a *allocation) features(p *piece) []float64 {
	if p.inLot {
		a.Values.Row(a.row, int(a.Cells[a.lots[p.index].Cell].Value))
	} else {
		a.Features.Row(a.row, int(p.index))
	}
	return a.row
}

func (a *allocation) embedding(p *piece) []float64 { return a.features(p)[a.first:][:len(a.mean)] }

func (a *allocation) firstAnchor() []float64 { return a.features(&a.anchors[0]) }

// allocate gives the rows to two empty components, whose top-level weights add up to weight,
// and returns the log probability of doing so. Unless replay is atRandom, the second gets
// the rows that now have that label. If it gives up, some rows are left.
func (a *allocation) allocate(first, second *state.Component, weight float64, replay int32, patience int64) (logChance float64) {
	a.shuffled = 0
	a.begin(first, second)
	// Where groups differ, each borrows some rows' worth from the others, so that it can join
	// a side on which it has no row yet.
	const leastBorrowed = 0.5
	borrowed := 0.0
	if a.Groups() > 1 {
		borrowed = max(a.Process.LocalShape(weight), leastBorrowed)
	}
	logGoingOn := 0.0
	for a.left > 0 {
		if rows := first.Size + second.Size; rows >= patience && int64(len(a.points)) > rows && !a.promising(logChance) {
			if logGoingOn += logGoOnChance(); replay == atRandom && a.Rand.Float64() > goOnChance {
				return math.Inf(-1)
			}
		}
		a.takeBatch(min(batchGrowth*float64(first.Size+second.Size)/float64(a.left), 1))
		for i := 0; i < len(a.sides) && len(a.batch) > 0 && !a.blind; i++ {
			a.refit(&a.sides[i])
		}
		for block := range slices.Chunk(a.batch, kernel.Block) {
			x := a.load(block)
			logChance += a.choose(block, x, borrowed, replay)
			a.give(block, x)
		}
	}
	first.Points, second.Points = a.sides[0].points, a.sides[1].points
	return logChance + logGoingOn
}

func logGoOnChance() float64 { return math.Log(goOnChance) }

// shuffle makes the last n points a random sample of them all, and returns those.
func (a *allocation) shuffle(n int) []int32 {
	a.Spend(state.Row, 2*max(n-a.shuffled, 0))
	for ; a.shuffled < n; a.shuffled++ {
		i := len(a.points) - 1 - a.shuffled
		j := a.Rand.IntN(i + 1)
		a.points[i], a.points[j] = a.points[j], a.points[i]
	}
	return a.points[len(a.points)-n:]
}

// takeBatch takes each row that is left with the given chance.
func (a *allocation) takeBatch(chance float64) {
	a.Spend(state.Variate, batchVariates+len(a.lots))
	a.batch = a.batch[:0]
	for range a.shuffle(min(int(chance*float64(len(a.points))+a.Rand.Float64()), len(a.points))) {
		a.batch, a.shuffled = append(a.batch, a.takePoint()), a.shuffled-1
	}
	for i, l := range a.lots {
		if rows := a.Rand.Binomial(l.Count, chance); rows > 0 {
			a.batch = append(a.batch, a.takeRows(i, rows))
		}
	}
}

// choose divides each piece between the sides, and returns the log probability of doing so.
func (a *allocation) choose(block []piece, x vec.Matrix, borrowed float64, replay int32) float64 {
	first, second := &a.sides[0], &a.sides[1]
	borrowed /= float64(first.Size + second.Size)
	for i, odds := range a.odds(x) {
		p := &block[i]
		toFirst := float64(first.Counts[p.group]) + borrowed*float64(first.Size)
		toSecond := (float64(second.Counts[p.group]) + borrowed*float64(second.Size)) * odds
		share := 1 / (toFirst + toSecond)
		first.chances[i], second.chances[i] = toFirst*share, toSecond*share
		switch {
		case replay == atRandom && p.inLot:
			p.second = a.Rand.Binomial(p.rows, second.chances[i])
		case replay == atRandom: // the sign bit saves a branch that could not be predicted
			p.second = int64(math.Float64bits(a.Rand.Float64()-second.chances[i]) >> 63)
		case p.inLot && a.lots[p.index].Component == replay, !p.inLot && a.Labels[p.index] == replay:
			p.second = p.rows
		}
		first.taken[i], second.taken[i] = float64(p.rows-p.second), float64(p.second)
	}
	return vec.DotLog(first.taken[:len(block)], first.chances[:]) + vec.DotLog(second.taken[:len(block)], second.chances[:])
}

// give adds the pieces' rows, whose embedding is x, to their sides.
func (a *allocation) give(pieces []piece, x vec.Matrix) {
	a.Spend(state.Row, 8*len(pieces))
	// A few rows are cheaper to add to a wide predictive density than a new fit would be.
	adding := a.predictor != nil && a.left > 0 && len(pieces)*columnsPerUpdate <= len(a.mean)
	for i := range pieces {
		p := &pieces[i]
		a.sides[0].taken[i], a.sides[1].taken[i] = float64(p.rows-p.second), float64(p.second)
		if !p.inLot {
			s := &a.sides[p.second]
			s.points = append(s.points, p.index)
			s.Seat(int(p.group), 1)
			continue
		}
		l := &a.lots[p.index]
		for to, rows := range [2]int64{p.rows - p.second, p.second} {
			l.given[to] += rows
			a.sides[to].Seat(int(p.group), rows)
			a.sides[to].Pooled[a.Cells[l.Cell].Value] += float64(rows)
		}
	}
	for i := 0; i < len(a.sides) && a.left > 0 && !a.blind; i++ { // no fit follows the last batch
		s := &a.sides[i]
		if adding && s.fitted > 0 && s.fitted == s.moments.N {
			a.addToDensity(s, x)
		}
		a.Spend(state.BlockMoment, len(pieces)+batchRows)
		s.moments.AddWeighted(x, s.taken[:len(pieces)])
	}
}

// appendCounts appends the cell counts of the two sides, under the given labels.
func (a *allocation) appendCounts(counts []state.CellCount, first, second int) []state.CellCount {
	for _, l := range a.lots {
		for to, label := range [2]int{first, second} {
			if l.given[to] > 0 {
				counts = append(counts, state.CellCount{Cell: l.Cell, Component: int32(label), Count: l.given[to]})
			}
		}
	}
	return counts
}
