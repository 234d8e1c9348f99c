package chart

import (
	"cmp"
	"slices"
)

// A Field holds values at the midpoints of N by N equal cells of the unit square.
// Values[i*N+j] lies at ((i+0.5)/N, (j+0.5)/N).
type Field struct {
	N      int
	Values []float64
}

// Level returns the height above which a field of densities has a share of its mass.
// sizes holds the measure of each cell.
func (f Field) Level(sizes []float64, share float64) float64 {
	order, total := make([]int, len(f.Values)), 0.0
	for i, density := range f.Values {
		order[i] = i
		total += density * sizes[i]
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(f.Values[b], f.Values[a]) })
	mass := 0.0
	for _, i := range order {
		if mass += f.Values[i] * sizes[i]; mass >= share*total {
			return f.Values[i]
		}
	}
	return 0
}

// A node is a cell's midpoint. Those at -1 and N form a border that is below every level.
type node struct{ i, j int }

// A crossing is the line from a node that reaches the level to a neighbour that does not.
type crossing struct{ in, out node }

// Contours returns the closed outlines, in the unit square, of the region where the
// field is at least level. Where the region meets the square's edge, they follow it.
func (f Field) Contours(level float64) [][][2]float64 {
	inside := func(n node) bool { return f.has(n) && f.at(n) >= level }
	next := map[crossing]crossing{}
	var starts []crossing
	for i := -1; i < f.N; i++ {
		for j := -1; j < f.N; j++ {
			// Going round a square of four nodes, an outline joins the side that
			// enters the region to the next side that leaves it.
			ring := [4]node{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}
			for k, out := range ring {
				if inside(out) || !inside(ring[(k+1)%4]) {
					continue
				}
				last := k + 1
				for inside(ring[(last+1)%4]) {
					last++
				}
				from := crossing{ring[(k+1)%4], out}
				next[from] = crossing{ring[last%4], ring[(last+1)%4]}
				starts = append(starts, from)
			}
		}
	}
	var outlines [][][2]float64
	for _, at := range starts {
		var outline [][2]float64
		for to, ok := next[at]; ok; to, ok = next[at] {
			outline = append(outline, f.locate(at, level))
			delete(next, at)
			at = to
		}
		if outline != nil {
			outlines = append(outlines, append(outline, outline[0]))
		}
	}
	return outlines
}

func (f Field) has(n node) bool { return n.i >= 0 && n.i < f.N && n.j >= 0 && n.j < f.N }

func (f Field) at(n node) float64 { return f.Values[n.i*f.N+n.j] }

// locate returns where the field passes through level along a crossing.
func (f Field) locate(c crossing, level float64) [2]float64 {
	along := 0.5 // the edge of the square
	if f.has(c.out) {
		along = (f.at(c.in) - level) / (f.at(c.in) - f.at(c.out))
	}
	place := func(in, out int) float64 { return (float64(in) + 0.5 + along*float64(out-in)) / float64(f.N) }
	return [2]float64{place(c.in.i, c.out.i), place(c.in.j, c.out.j)}
}
