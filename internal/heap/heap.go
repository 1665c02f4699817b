// Package heap sets the garbage collector's pace for a command that runs briefly.
package heap

import (
	"runtime"
	"runtime/debug"
)

const (
	// room is the garbage that a run may pile up beside a small heap. Most runs end before they have made that much.
	room = 32 << 20
	// budget is what the heap should stay under. The room shrinks as the live heap nears it.
	budget = 224 << 20
	// leastPercent keeps the collector's work in proportion to a large heap.
	leastPercent, mostPercent = 5, 800
)

// Pace collects late while little is alive, which saves time, and early once much is, which saves memory.
func Pace() {
	debug.SetGCPercent(mostPercent)
	afterNextCollection(mostPercent)
}

func afterNextCollection(percent int) {
	runtime.SetFinalizer(new(*byte), func(**byte) {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		// The next goal is the live heap, and that percentage of it.
		live := int64(stats.NextGC) * 100 / int64(100+percent)
		next := min(max(int(100*min(room, budget-live)/live), leastPercent), mostPercent)
		debug.SetGCPercent(next)
		afterNextCollection(next)
	})
}
