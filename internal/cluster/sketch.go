package cluster

import (
	"cmp"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Relief is the log density of one draw.
type Relief interface {
	// Heights returns it at the centre of each component.
	Heights() []float64
	// Pass returns its lowest value on the ridge between two components, and a direction
	// along which their rows are best told apart.
	Pass(a, b int) (saddle float64, across []float64)
}

// A Sketch holds what joining needs to know of one draw.
type Sketch struct {
	members [][]member // of each component
	labels  []int32    // the likeliest component of each row
	held    [][]int32  // the rows with each label, but for those that are likelier still in a background
	heights []float64
	links   []link
	// profiles holds the expected rows of each component in each group, or is nil.
	profiles [][]float64
}

// A member is a row with its chance of belonging to a component.
type member struct {
	row   int32
	share float32
}

// A link joins two components that compete for some rows.
type link struct {
	a, b   int32
	saddle float64
	// contested is the expected number of rows that are not in the likelier of the two.
	contested float64
	// ripple is the evidence, in nats, that their valley is made by the kernel and is not in the rows.
	// chain is that of the other links in the same run of ripples.
	ripple, chain float64
}

// leastShare is the chance below which a row is no member of a component.
const leastShare = 0.01

// NewSketch takes each row's chance of belonging to each component, and for groups that have
// weights of their own, the expected rows of each component in each group.
func NewSketch(rows *Rows, shares vec.Matrix, relief Relief, profiles [][]float64) *Sketch {
	s := &Sketch{heights: relief.Heights(), profiles: profiles}
	k := len(s.heights)
	s.members = make([][]member, k)
	contested := vec.NewTable[float64](k, k)
	row, rivals := make([]float64, k), make([]int, 0, k)
	for i := range shares.Rows {
		shares.Row(row, i)
		rivals = rivals[:0]
		for a, share := range row {
			if share < leastShare {
				continue
			}
			for _, b := range rivals {
				contested[a][b] += min(share, row[b])
			}
			s.members[a], rivals = append(s.members[a], member{int32(i), float32(share)}), append(rivals, a)
		}
	}
	for a := range k {
		for b, count := range contested[a][:a] {
			if count == 0 {
				continue
			}
			saddle, across := relief.Pass(a, b)
			l := link{a: int32(a), b: int32(b), saddle: saddle, contested: count}
			if s.depth(l) < deepestRipple {
				l.ripple = rows.ripple(s.members[a], s.members[b], across)
			}
			s.links = append(s.links, l)
		}
	}
	s.chainRipples()
	s.label(shares)
	return s
}

// depth returns how far a link's saddle lies below its lower end, in log density.
func (s *Sketch) depth(l link) float64 {
	return max(0, min(s.heights[l.a], s.heights[l.b])-l.saddle)
}

// label gives each row its likeliest component, but for backgrounds. Those would tie
// together every cluster that stands on them.
func (s *Sketch) label(shares vec.Matrix) {
	s.labels = make([]int32, shares.Rows)
	best := slices.Repeat([]float64{-1}, shares.Rows)
	depths := vec.NewTable[float64](len(s.heights), len(s.heights))
	for _, row := range depths {
		vec.Fill(row, math.Inf(1))
	}
	for _, l := range s.links {
		depths[l.a][l.b], depths[l.b][l.a] = s.depth(l), s.depth(l)
	}
	var backgrounds []int
	for k := range s.heights {
		if s.isBackground(k, depths) {
			backgrounds = append(backgrounds, k)
			continue
		}
		for i, share := range shares.Col(k) {
			if share > best[i] {
				s.labels[i], best[i] = int32(k), share
			}
		}
	}
	s.held = make([][]int32, len(s.heights))
	for i, k := range s.labels {
		if !slices.ContainsFunc(backgrounds, func(b int) bool { return shares.Col(b)[i] > best[i] }) {
			s.held[k] = append(s.held[k], int32(i))
		}
	}
}

// isBackground reports whether several separate peaks stand on component k, with no valley between it and them.
func (s *Sketch) isBackground(k int, depths [][]float64) bool {
	const peaks, noValley, valley = 3, 0.5, 0.7
	var above, separate []int
	for j, depth := range depths[k] {
		if depth < noValley && s.heights[j] > s.heights[k] {
			above = append(above, j)
		}
	}
	slices.SortStableFunc(above, func(a, b int) int { return cmp.Compare(s.heights[b], s.heights[a]) })
	for _, a := range above {
		if !slices.ContainsFunc(separate, func(b int) bool { return depths[a][b] < valley }) {
			separate = append(separate, a)
		}
	}
	return len(separate) >= peaks
}
