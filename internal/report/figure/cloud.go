package figure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/report/scene"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A cloud is the rows of a group that are drawn as dots.
type cloud struct {
	fit   *Fit
	rows  []int32
	notes []string
}

// cloud returns the rows of one of several groups, or a sample of them if the groups
// would have many more than budget dots between them.
func (f *Fit) cloud(group, groups, budget int) cloud {
	limit := max(budget/groups, 150)
	c := cloud{fit: f, rows: f.rows[group]}
	if len(c.rows) > limit {
		c.rows = slices.Compact(f.sample(group, limit))
		c.notes = []string{"The dots are a sample of up to " + words.Count(limit, "row") + " in each panel."}
	} else if f.obs.Count != nil {
		c.notes = []string{"A larger dot has a larger count."}
	}
	return c
}

// places returns where each row's dot is.
func (c cloud) places(place func(row int32) scene.Point) []scene.Point {
	places := make([]scene.Point, len(c.rows))
	for i, row := range c.rows {
		places[i] = place(row)
	}
	return places
}

// draw draws the dots in their clusters' colours. Tips give their values in the columns.
func (c cloud) draw(s *scene.Scene, box scene.Box, places []scene.Point, columns ...column) {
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
	for i, row := range c.rows {
		size := min(max(math.Round(3*math.Sqrt(f.count(row)/mean))/3, 0.66), 2.33)
		key := style{f.shade(row), base * size, 0.2}
		if f.obs.Incomplete(int(row)) {
			key.fade = 0.65
		}
		dots[key] = append(dots[key], places[i])
	}
	// Small clusters go on top, where they can be seen.
	for _, key := range slices.SortedFunc(maps.Keys(dots), func(a, b style) int {
		return cmp.Or(a.shade-b.shade, cmp.Compare(b.radius, a.radius), cmp.Compare(b.fade, a.fade))
	}) {
		s.Dots(scene.Paint{Colour: ClusterColour(key.shade + 1), Fade: key.fade}, key.radius, dots[key]...)
	}
	s.Tips(box.Grown(base), scene.Nearest, c.tips(places, columns)...) // a dot on the edge overhangs it
}

// tips returns one for each spot that has dots, from left to right. Rows that coincide share theirs.
func (c cloud) tips(places []scene.Point, columns []column) []scene.Tip {
	// Strays share the edge of a panel without sharing their values.
	type spot struct {
		at     scene.Point
		values string
	}
	var tips []scene.Tip
	var rows [][]int32
	known := map[spot]int{}
	for i, row := range c.rows {
		values := make([]string, len(columns))
		for j, column := range columns {
			values[j] = column.read(column.values[row])
		}
		here := spot{places[i], strings.Join(values, "\n")}
		if _, ok := known[here]; !ok {
			known[here], tips, rows = len(tips), append(tips, scene.Say(places[i], values...)), append(rows, nil)
		}
		rows[known[here]] = append(rows[known[here]], row)
	}
	for i := range tips {
		tips[i].Lines = append(c.fit.nameRows(rows[i]), tips[i].Lines...)
	}
	slices.SortStableFunc(tips, func(a, b scene.Tip) int { return cmp.Or(cmp.Compare(a.At.X, b.At.X), cmp.Compare(b.At.Y, a.At.Y)) })
	return tips
}

// nameRows gives each row a line with its cluster. Where they are many, it lists the rows of each cluster.
func (f *Fit) nameRows(rows []int32) (lines []string) {
	const mostLines = 8
	if len(rows) <= mostLines {
		for _, row := range rows {
			line := f.rowName(row)
			if f.mixture() {
				line += fmt.Sprintf(": cluster %d (%s)", f.partition.Labels[row], words.Percent(f.partition.Probability[row]))
			}
			lines = append(lines, line)
		}
		return lines
	}
	numbers := map[int32][]string{}
	for _, row := range rows {
		cluster := f.partition.Labels[row]
		numbers[cluster] = append(numbers[cluster], strconv.Itoa(int(f.obs.Row[row])))
	}
	for _, cluster := range slices.Sorted(maps.Keys(numbers)) {
		line := "row " + numbers[cluster][0]
		if n := len(numbers[cluster]); n > 1 {
			line = "rows " + words.List(numbers[cluster], n)
		}
		if f.mixture() {
			line += fmt.Sprintf(": cluster %d", cluster)
		}
		lines = append(lines, line)
	}
	return lines
}

// number writes each stable cluster's number on one of its own dots, so that colour is not the only cue.
// It chooses a dot that has many of that cluster about it, and few of any other.
func (c cloud) number(s *scene.Scene, box scene.Box, places []scene.Point) {
	const radius, most = 8, 20
	// One dot of another cluster outweighs this many of its own.
	const strangers = 4
	clusters := c.fit.partition.Clusters
	members := make([][]scene.Point, len(clusters))
	for i, row := range c.rows {
		k := c.fit.partition.Labels[row] - 1
		members[k] = append(members[k], places[i])
	}
	for k, cluster := range clusters[:min(len(clusters), most)] {
		if cluster.Transient || len(members[k]) < numberedRows || len(clusters) == 1 {
			continue
		}
		placeBest(members[k], func(at scene.Point) float64 {
			near := at.Around(3*radius, 3*radius)
			own := among(near, members[k])
			return own - strangers*(among(near, places)-own)
		}, func(at scene.Point) bool { return badge(s, k+1, at, radius, box.Grown(radius)) })
	}
}
