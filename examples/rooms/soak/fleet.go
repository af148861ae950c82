package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
)

// fleet starts and stops the servers of a soak, and stands in for their load balancer.
type fleet struct {
	// args is the command line of every server.
	args []string

	mu sync.Mutex
	// children holds every server that has become ready, oldest first.
	children []*child
}

// newFleet returns a fleet whose servers keep their shared NATS in a directory.
func newFleet(dir string) (*fleet, error) {
	// Every server must be given the same port for NATS, so the soak finds one that is free.
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	args := []string{
		"--port", "0", "--net-exempt", "127.0.0.1", "--round", "3s",
		"--data", dir, "--share-nats", probe.Addr().String(),
	}
	return &fleet{args: args}, probe.Close()
}

// start adds a server, and waits until it is ready for players. Only one goroutine may call it.
func (f *fleet) start(ctx context.Context) error {
	c, err := startChild(ctx, len(f.all())+1, f.args...)
	if err != nil {
		return err
	}
	if err := await(ctx, fmt.Sprintf("server %d to be ready", c.number), c.isReady); err != nil {
		c.kill()
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.children = append(f.children, c)
	return nil
}

func (f *fleet) all() []*child {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.children)
}

// serving returns the servers that have not been told to stop, oldest first.
func (f *fleet) serving() []*child {
	return slices.DeleteFunc(f.all(), func(c *child) bool { return c.isRetired.Load() })
}

// entry returns the address of a server at which to ask for a room.
func (f *fleet) entry(random *rand.Rand) string {
	serving := f.serving()
	return serving[random.IntN(len(serving))].address
}

// natsHost returns the server that runs the shared NATS, or nil while NATS is changing hands.
func (f *fleet) natsHost() *child {
	for _, c := range f.serving() {
		if c.runsNATS.Load() {
			return c
		}
	}
	return nil
}

func (f *fleet) killAll() {
	children := f.all()
	for _, c := range children {
		_ = c.process.Kill() // The process may have exited already.
	}
	for _, c := range children {
		<-c.exited
	}
}

// failure returns an error for each server that has exited without being told to.
func (f *fleet) failure() (err error) {
	for _, c := range f.serving() {
		if c.hasExited() {
			err = errors.Join(err, fmt.Errorf("server %d exited by itself", c.number), c.exitErr)
		}
	}
	return err
}
