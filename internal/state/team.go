package state

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Job is work in numbered tasks. What a task does must not depend on which worker takes it.
type Job interface {
	Do(w *Worker, task int)
}

// A Worker is one thread's scratch space.
type Worker struct {
	// Index is the worker's place among the Workers.
	Index int
	// Rand has a stream of its own in each task of RunRandom.
	Rand rng.Rand
	// Base is the state's own for the first worker, and a copy of it for the others.
	Base kernel.Prior
	Box  model.Box

	state               *State
	work                int64
	gathered, densities vec.Matrix
	panels              panelScratch
	top, total, uniform [kernel.Block]float64
}

// A team runs a state's jobs on the first so many of its workers.
type team struct {
	workers []*Worker
	threads int
	key     uint64
	next    atomic.Int64
	done    sync.WaitGroup
}

const (
	// chunkRows is the number of rows in a task. It is fixed, so that draws do not depend on threads.
	chunkRows = 8 * kernel.Block
	// threadWork is the least work that repays starting a thread.
	threadWork = 20_000
)

// Chunks returns the number of tasks into which rows are cut.
func Chunks(rows int) int { return (rows + chunkRows - 1) / chunkRows }

// ChunkRange returns the rows of one such task.
func ChunkRange(chunk, rows int) (lo, hi int) {
	return chunk * chunkRows, min((chunk+1)*chunkRows, rows)
}

// SetThreads lets jobs use up to n threads. It never changes the draws.
func (s *State) SetThreads(n int) {
	t := &s.team
	t.threads = min(n, s.threadsFor(s.Points()*usualComponents))
	for len(t.workers) < t.threads {
		w := &Worker{Index: len(t.workers), Base: s.Base, Box: model.NewBox(s.Obs, s.Kernel.Features()), state: s}
		if w.Index > 0 {
			w.Base = s.Base.Clone()
		}
		t.workers = append(t.workers, w)
	}
}

// usualComponents stands for their number, where it only decides how many threads to prepare.
const usualComponents = 4

// threadsFor returns how many threads so many densities would keep busy.
func (s *State) threadsFor(densities int) int {
	return max(int(float64(densities)*s.costs[Density]/threadWork), 1)
}

// Workers returns the workers that the next job will use.
func (s *State) Workers() []*Worker { return s.team.workers[:s.team.threads] }

// Lead returns the worker of the calling thread.
func (s *State) Lead() *Worker { return s.team.workers[0] }

// RunRandom is Run for a job that draws random numbers.
func (s *State) RunRandom(job Job, tasks int) {
	s.team.key = s.Rand.Uint64()
	s.Run(job, tasks)
}

// Run does the tasks of a job, and returns when all are done.
func (s *State) Run(job Job, tasks int) { s.runOn(tasks, job, tasks) }

// RunSmall is Run for a job that costs only about so many densities, which may be too few to share.
func (s *State) RunSmall(job Job, tasks, densities int) {
	s.runOn(min(s.threadsFor(densities), tasks), job, tasks)
}

func (s *State) runOn(threads int, job Job, tasks int) {
	t := &s.team
	t.next.Store(0)
	for _, w := range t.workers[1:max(min(threads, t.threads), 1)] {
		if !slices.Equal(w.Base.Hyper(), s.Base.Hyper()) {
			w.Base.SetHyper(s.Base.Hyper())
		}
		t.done.Go(func() { t.drain(job, w, tasks) })
	}
	t.drain(job, s.Lead(), tasks)
	t.done.Wait()
	halt.Check(s.Stop) // only now, so that no worker outlives the sweep
}

func (t *team) drain(job Job, w *Worker, tasks int) {
	halt.Catch(func() {
		for task := int(t.next.Add(1)) - 1; task < tasks; task = int(t.next.Add(1)) - 1 {
			halt.Check(w.state.Stop)
			w.Rand.Seed(t.key, uint64(task))
			job.Do(w, task)
		}
	})
}

// Gather copies the given rows of the first cols columns of src. The copy lasts until the worker's next.
func (w *Worker) Gather(src vec.Matrix, cols int, rows []int32) vec.Matrix {
	w.Spend(Row, len(rows)*cols/4)
	w.gathered = w.gathered.Reshape(len(rows), cols)
	w.gathered.Gather(src, cols, rows)
	return w.gathered
}

// LogDensityAt returns an atom's log density at one row of features.
func (w *Worker) LogDensityAt(a kernel.Atom, features []float64) float64 {
	w.Spend(Variate, 1)
	w.state.Kernel.LogDensity(w.top[:1], a, vec.Matrix{Data: features, Rows: 1, Stride: 1}, 0)
	return w.top[0]
}
