package state

import (
	"slices"

	"github.com/stickbreak/stickbreak/internal/kernel"
)

// Moments returns those of the embedding of a component's rows. They are kept until the rows
// or their true values change, so the caller must not alter them.
func (w *Worker) Moments(c *Component) *kernel.Moments {
	if !c.measured.Load() {
		w.startMoments(c)
		w.addPoints(c.moments, c.Points)
	}
	return c.moments
}

// startMoments gives a component the moments of its cells, to which the caller must add its points.
func (w *Worker) startMoments(c *Component) {
	if c.moments == nil {
		c.moments = kernel.MomentsFor(w.state.Kernel)
	}
	c.moments.Reset()
	c.measured.Store(true)
	for value, count := range c.Pooled {
		if count > 0 {
			w.Spend(Moment, 1)
			w.state.Values.Row(w.Box.Features, value)
			c.moments.Add(w.Box.Features, count)
		}
	}
}

func (w *Worker) addPoints(m *kernel.Moments, points []int32) {
	for block := range slices.Chunk(points, kernel.Block) {
		w.Spend(BlockMoment, len(block)+callRows)
		m.AddRows(w.Gather(w.state.Features, len(m.Sum), block))
	}
}

// JoinMoments gives whole the moments of a and b together, so that it need not list their points.
func (w *Worker) JoinMoments(whole, a, b *Component) {
	w.startMoments(whole)
	whole.moments.Reset()
	whole.moments.Merge(w.Moments(a))
	whole.moments.Merge(w.Moments(b))
}

// A census finds the moments of all the components in one pass, which threads share. Measured
// one by one, each component would draw all the features through the cache for its own rows.
type census struct {
	stale []*Component
	// parts holds, by task and component, the moments of that task's slice of the component's points.
	parts []*kernel.Moments
	tasks int
}

const (
	// A task takes about censusRows rows, unless the parts would then hold more than censusNumbers.
	censusRows, censusNumbers = 8192, 1 << 21
)

// Measure brings all the components' Moments up to date, where there are rows enough to gain by doing so at once.
func (s *State) Measure() {
	job := &s.census
	job.stale = slices.DeleteFunc(append(job.stale[:0], s.Components...), func(c *Component) bool { return c.measured.Load() })
	_, d := s.Kernel.Embedding()
	k := len(job.stale)
	if job.tasks = min(s.Points()/censusRows, censusNumbers/(max(k, 1)*(d*d+kernel.Block))); job.tasks < 2 || k == 0 {
		return
	}
	for len(job.parts) < job.tasks*k {
		job.parts = append(job.parts, kernel.MomentsFor(s.Kernel))
	}
	s.Run(job, job.tasks)
	for i, c := range job.stale {
		s.Lead().startMoments(c)
		for task := range job.tasks {
			c.moments.Merge(job.parts[task*k+i])
		}
	}
}

func (job *census) Do(w *Worker, task int) {
	for i, c := range job.stale {
		part, n := job.parts[task*len(job.stale)+i], len(c.Points)
		part.Reset()
		w.addPoints(part, c.Points[n*task/job.tasks:n*(task+1)/job.tasks])
	}
}
