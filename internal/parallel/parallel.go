// Package parallel spreads a loop over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// loops counts those that have started other goroutines, and are not done.
var loops atomic.Int64

// IsIdle reports whether there are cores to spare, so that small work is worth spreading over them.
func IsIdle() bool { return loops.Load() == 0 && runtime.GOMAXPROCS(0) > 1 }

// For calls work once for each index below count. The caller's goroutine takes part, so a
// single item starts no thread.
func For(count int, work func(index int)) {
	While(count, func(index int) bool {
		work(index)
		return true
	})
}

// While is For that starts no more work once some has returned false. It returns the first index that was not done.
func While(count int, work func(index int) bool) int {
	var next atomic.Int64
	var stopped atomic.Bool
	drain := func() {
		for !stopped.Load() {
			if index := int(next.Add(1)) - 1; index >= count || !work(index) {
				stopped.Store(true)
			}
		}
	}
	if count > 1 {
		loops.Add(1)
		defer loops.Add(-1)
	}
	var helpers sync.WaitGroup
	// With two for each core, none idles while its goroutine waits for a library that another is reading.
	for range min(count, 2*runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	return min(int(next.Load()), count)
}
