package main

import (
	"fmt"
	"io"
	"sync"
)

// printer lets several goroutines print lines without mixing them up.
type printer struct {
	mu  sync.Mutex
	out io.Writer
}

func (p *printer) line(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintf(p.out, format+"\n", args...)
}
