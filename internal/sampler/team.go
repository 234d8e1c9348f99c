package sampler

import (
	"sync"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A job is work in numbered tasks. What a task does must not depend on which worker
// takes it: it seeds the worker's generator from its number, and writes its own slots.
type job interface {
	do(w *worker, task int)
}

// A worker is one thread's scratch space.
type worker struct {
	rand rng.Rand
	// prior is the chain's own for the first worker, and a copy for the others.
	prior  kernel.Prior
	fitter fitter
	// block holds the features of a few rows, and logs a column for each cluster.
	block               vec.Matrix
	logs                []float64
	top, total, uniform [kernel.Block]float64
	box                 model.Box
	mixture             mixScratch
	work                float64
}

// A team runs a chain's jobs on one or more threads.
type team struct {
	chain   *Chain
	workers []*worker
	next    atomic.Int64
	done    sync.WaitGroup
}

const (
	// chunkRows is the number of points in a task. It is fixed, so that draws do not depend on threads.
	chunkRows = 8 * kernel.Block
	// rowsPerThread is the fewest points that repay starting a thread.
	rowsPerThread = 8192
)

func chunksOf(rows int) int { return (rows + chunkRows - 1) / chunkRows }

func chunkRange(chunk, rows int) (lo, hi int) {
	return chunk * chunkRows, min((chunk+1)*chunkRows, rows)
}

// SetThreads lets the chain use up to n threads. It never changes the draws.
func (c *Chain) SetThreads(n int) {
	n = max(1, min(n, c.data.points()/rowsPerThread))
	t := &c.team
	t.chain = c
	for len(t.workers) < n {
		w := &worker{
			prior: c.prior, block: vec.NewMatrix(kernel.Block, c.kernel.Features()),
			box: model.NewBox(c.model.Obs, c.kernel.Features()),
		}
		if len(t.workers) > 0 {
			w.prior = c.prior.Clone()
		}
		w.fitter = newFitter(c, w)
		t.workers = append(t.workers, w)
	}
	t.workers = t.workers[:n]
}

// lead returns the worker of the calling thread.
func (t *team) lead() *worker { return t.workers[0] }

func (t *team) run(j job, tasks int) {
	if len(t.workers) == 1 {
		for task := range tasks {
			halt.Check(t.chain.stop)
			j.do(t.lead(), task)
		}
		return
	}
	t.next.Store(0)
	for _, w := range t.workers[1:] {
		t.done.Go(func() { t.drain(j, w, tasks) })
	}
	t.drain(j, t.lead(), tasks)
	t.done.Wait()
	halt.Check(t.chain.stop) // only now, so that no worker outlives the sweep
}

func (t *team) drain(j job, w *worker, tasks int) {
	halt.Catch(func() {
		for task := int(t.next.Add(1)) - 1; task < tasks; task = int(t.next.Add(1)) - 1 {
			halt.Check(t.chain.stop)
			j.do(w, task)
		}
	})
}

// collectWork returns the work that the workers have counted. Each adds whole
// numbers, so the sum does not depend on who did what.
func (t *team) collectWork() (work float64) {
	for _, w := range t.workers {
		work, w.work = work+w.work, 0
	}
	return work
}

// gather copies the given rows of the first cols columns of src to the top of dst.
func gather(dst, src vec.Matrix, cols int, rows []int32) vec.Matrix {
	dst.Rows = len(rows)
	for k := range cols {
		to, from := dst.Col(k), src.Col(k)
		for i, row := range rows {
			to[i] = from[row]
		}
	}
	return dst
}
