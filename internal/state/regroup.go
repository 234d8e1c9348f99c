package state

import "github.com/stickbreak/stickbreak/internal/vec"

// A grouping sorts the points by label, a chunk at a time so that threads can share the work.
type grouping struct {
	order []int32
	// cursors holds, by chunk and component, first a count and then a place in order.
	cursors  []int
	stride   int
	renamed  []int32
	counting bool
}

// Regroup derives every component's rows and counts from Labels and CellCounts, and
// drops the components that hold no row.
func (s *State) Regroup() {
	g, chunks := &s.grouping, Chunks(s.Points())
	g.stride = len(s.Components) + 8 // padding keeps threads off each other's cache lines
	g.order, g.cursors = vec.Resize(g.order, s.Points()), vec.Resize(g.cursors, chunks*g.stride)
	clear(g.cursors)
	g.counting = true
	s.Run(g, chunks)

	at := 0
	for k, c := range s.Components {
		first := at
		for chunk := range chunks {
			cursor := &g.cursors[chunk*g.stride+k]
			*cursor, at = at, at+*cursor
		}
		c.SetPoints(g.order[first:at])
		clear(c.Counts)
		clear(c.Pooled)
	}
	clear(s.Rows)
	for _, n := range s.CellCounts {
		s.Rows[n.Cell] += n.Count
		c, cell := s.Components[n.Component], &s.Cells[n.Cell]
		c.Size += n.Count
		c.Counts[cell.Group] += n.Count
		c.Pooled[cell.Value] += float64(n.Count)
	}
	s.dropEmpty()
	g.counting = false
	s.Run(g, chunks)
	for _, c := range s.Components {
		s.countGroups(c)
	}
	s.Spend(Row, s.Points()+2*len(s.CellCounts))
}

// dropEmpty removes the components without rows, and notes the new label of each other one.
func (s *State) dropEmpty() {
	renamed, kept := vec.Resize(s.grouping.renamed, len(s.Components)), s.Components[:0]
	for k, c := range s.Components {
		if renamed[k] = int32(len(kept)); c.Size > 0 {
			kept = append(kept, c)
			continue
		}
		s.Process.Current().Rest += c.Weight
		s.Release(c)
	}
	s.Components, s.grouping.renamed = kept, renamed
	for i, n := range s.CellCounts {
		s.CellCounts[i].Component = renamed[n.Component]
	}
}

func (g *grouping) Do(w *Worker, chunk int) {
	lo, hi := ChunkRange(chunk, len(g.order))
	labels, cursors := w.state.Labels[lo:hi], g.cursors[chunk*g.stride:][:g.stride]
	if g.counting {
		for _, k := range labels {
			cursors[k]++
		}
		return
	}
	order, renamed := g.order, g.renamed
	for i, k := range labels {
		order[cursors[k]] = int32(lo + i)
		cursors[k]++
		labels[i] = renamed[k]
	}
}

// countGroups adds a component's points, which are sorted, to its counts.
func (d *Data) countGroups(c *Component) {
	if len(c.Counts) == 1 {
		c.Counts[0] += int64(len(c.Points))
		return
	}
	j := 0
	for _, i := range c.Points {
		for int(i) >= d.starts[j+1] {
			j++
		}
		c.Counts[j]++
	}
}
