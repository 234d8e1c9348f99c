package figure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/report/chart"
	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A cloud is the rows of a group that are drawn as dots.
type cloud struct {
	fit   *Fit
	rows  []int32
	notes []string
	// tips is the most dots that answer the pointer.
	tips int
}

// cloud returns the rows of one of several groups, or a sample of them if the groups
// would have many more than budget dots between them.
func (f *Fit) cloud(group, groups, budget int) cloud {
	limit := max(budget/groups, 150)
	c := cloud{fit: f, rows: f.rows[group], tips: max(limit/8, 20)}
	if len(c.rows) > limit {
		c.rows = slices.Compact(f.sample(group, limit))
		c.notes = []string{"The dots are a sample of up to " + words.Count(limit, "row") + " in each panel."}
	} else if f.obs.Count != nil {
		c.notes = []string{"A larger dot has a larger count."}
	}
	return c
}

// draw draws the dots in their clusters' colours. Tips give their values in the columns.
func (c cloud) draw(s *scene.Scene, box scene.Box, place func(row int32) scene.Point, columns ...column) {
	f := c.fit
	base := min(max(0.12*box.W/math.Sqrt(float64(len(c.rows))), 1.3), 1.4+box.W/250)
	mean := 0.0
	for _, row := range c.rows {
		mean += f.count(row) / float64(len(c.rows))
	}
	type style struct {
		shade  int
		radius float64
		// fade is greater for a row that is partly drawn at random.
		fade float64
	}
	dots := map[style][]scene.Point{}
	var tips []scene.Tip
	for i, row := range c.rows {
		size := min(max(math.Round(3*math.Sqrt(f.count(row)/mean))/3, 0.66), 2.33)
		key := style{f.shade(row), base * size, 0.2}
		if f.obs.Incomplete(int(row)) {
			key.fade = 0.65
		}
		dots[key] = append(dots[key], place(row))
		if i*c.tips%len(c.rows) < c.tips {
			tips = append(tips, scene.Tip{At: place(row), Text: c.describe(row, columns)})
		}
	}
	// Small clusters go on top, where they can be seen.
	for _, key := range slices.SortedFunc(maps.Keys(dots), func(a, b style) int {
		return cmp.Or(a.shade-b.shade, cmp.Compare(b.radius, a.radius), cmp.Compare(b.fade, a.fade))
	}) {
		s.Dots(scene.Paint{Colour: ClusterColour(key.shade + 1), Fade: key.fade}, key.radius, dots[key]...)
	}
	s.Tips(box, false, tips)
}

func (c cloud) describe(row int32, columns []column) string {
	text := c.fit.rowName(row)
	for _, column := range columns {
		text += "\n" + column.name + " " + column.write(column.values[row])
	}
	if partition := c.fit.partition; c.fit.mixture() {
		text += fmt.Sprintf("\ncluster %d (%s)", partition.Labels[row], words.Percent(partition.Probability[row]))
	}
	return text
}

// number writes each stable cluster's number among its dots, so that colour is not the
// only cue. A number that would cover another, or a point to avoid, is moved or left out.
func (c cloud) number(s *scene.Scene, box scene.Box, place func(row int32) scene.Point, avoid []scene.Point) {
	const radius, fewest, most = 8, 3, 20
	clusters := c.fit.partition.Clusters
	xs, ys := make([][]float64, len(clusters)), make([][]float64, len(clusters))
	for _, row := range c.rows {
		k, at := c.fit.partition.Labels[row]-1, place(row)
		xs[k], ys[k] = append(xs[k], at.X), append(ys[k], at.Y)
	}
	for k, cluster := range clusters[:min(len(clusters), most)] {
		if cluster.Transient || len(xs[k]) < fewest || len(clusters) == 1 {
			continue
		}
		slices.Sort(xs[k])
		slices.Sort(ys[k])
		for _, shift := range []float64{0, 2.2 * radius, -2.2 * radius} {
			at := scene.At(xs[k][len(xs[k])/2]+shift, ys[k][len(ys[k])/2])
			// It leans towards the middle, to keep off the axes.
			at = at.Plus(3*radius*(0.5-(at.X-box.X)/box.W), 3*radius*(0.5-(at.Y-box.Y)/box.H))
			if slices.ContainsFunc(avoid, func(p scene.Point) bool { return math.Hypot(p.X-at.X, p.Y-at.Y) < 2*radius }) {
				continue
			}
			s.Dots(scene.Paint{Colour: ClusterColour(k + 1)}, radius, at)
			s.Dots(whitePaint, radius-1.3, at)
			s.Text(scene.Font{Size: 10, Bold: true, Colour: chart.Ink, Anchor: scene.Middle}, at, strconv.Itoa(k+1))
			avoid = append(avoid, at)
			break
		}
	}
}
