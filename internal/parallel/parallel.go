// Package parallel spreads a loop over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work once for each index below count. The caller's goroutine takes part, so a
// single item starts no thread.
func For(count int, work func(index int)) {
	var next atomic.Int64
	drain := func() {
		for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
			work(index)
		}
	}
	var helpers sync.WaitGroup
	// With two for each core, none idles while its goroutine waits for a library that another is reading.
	for range min(count, 2*runtime.GOMAXPROCS(0)) - 1 {
		helpers.Add(1)
		go func() {
			defer helpers.Done()
			drain()
		}()
	}
	drain()
	helpers.Wait()
}
