// Package parallel shares independent jobs among threads.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls job(0) to job(n-1) on at most the given number of threads, and waits.
// If each job writes only its own results, they do not depend on that number.
func For(threads, n int, job func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			job(i)
		}
	}
	var others sync.WaitGroup
	for range min(threads, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
