// Package heap sets the garbage collector's pace for a command that runs briefly.
package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// room is the garbage that a run may pile up beside a small heap. Most runs end before they have made that much.
	room = 32 << 20
	// leastPercent keeps the collector's work in proportion to a large heap.
	leastPercent, mostPercent = 3, 800
)

// Pace collects late while little is alive, which saves time, and early once much is, which saves memory.
func Pace() {
	debug.SetGCPercent(mostPercent)
	afterNextCollection()
}

func afterNextCollection() {
	runtime.SetFinalizer(new(*byte), func(**byte) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(min(max(int(100*room/max(live[0].Value.Uint64(), 1)), leastPercent), mostPercent))
		afterNextCollection()
	})
}
