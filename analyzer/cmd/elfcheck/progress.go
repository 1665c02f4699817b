package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"rules_elfcheck/internal/terminal"
)

// A progress line appears on a terminal once a scan has taken a second.
type progress struct {
	out   *os.File
	mutex sync.Mutex
	next  time.Time
	shown bool
}

func newProgress(out *os.File) *progress {
	return &progress{out: out, next: time.Now().Add(time.Second)}
}

func (p *progress) update(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if now := time.Now(); now.After(p.next) {
		if p.next = now.Add(100 * time.Millisecond); terminal.IsTerminal(p.out) {
			fmt.Fprintf(p.out, "\rchecking: %d of %d files", done, total)
			p.shown = true
		}
	}
}

func (p *progress) finish() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
