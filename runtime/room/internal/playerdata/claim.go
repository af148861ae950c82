package playerdata

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/session/ledger"
)

const (
	// writeTimeout is how long one attempt to write a record may take.
	writeTimeout = 5 * time.Second
	// firstRetryWait is the pause after a write has failed. It doubles with each failure, up to maxRetryWait.
	firstRetryWait = 100 * time.Millisecond
	maxRetryWait   = 2 * time.Second
)

var (
	// ErrUnreadable marks the error for a record that is damaged, or has a later format.
	ErrUnreadable = errors.New("the stored record cannot be read")
	// ErrTaken is the result of a save by a seat whose claim another seat has taken over.
	ErrTaken = errors.New("the player's data now belongs to another seat")
)

// State is what a claim takes with it when its room moves.
type State struct {
	// Serial counts the saves that have been asked for.
	Serial uint64 `json:"serial"`
	// Saved is the data that was loaded, or that was last asked to be saved. It is nil for a new player.
	Saved []byte `json:"saved,omitempty"`
}

// Claim is one seat's right to write a player's data. Any goroutine may use it.
type Claim struct {
	// Store, Key and Holder must be set before any method is called.
	Store  ledger.Mutable
	Key    string
	Holder Holder

	// revision is the record's revision after the last write or read. Only one goroutine at a time uses it: first the
	// caller of Acquire, and then the caller of Run.
	revision uint64

	mu    sync.Mutex
	state State
	// waiting holds a channel for each save whose result is not known yet.
	waiting []chan<- error
	// releasing is true once Release has been called.
	releasing bool
	// ended is why Run returned. It is nil while the claim takes saves.
	ended error
	// changed is signalled when there is something to write.
	changed chan struct{}
}

// Acquire claims the player's record, and returns the player's data. If another seat holds the record, Acquire calls
// evict, which should return nil once that seat has saved and let go, or never will. The check function is given the
// data first. An error from either function leaves the record as it was.
func (c *Claim) Acquire(ctx context.Context, evict func(Holder) error, check func(data []byte) error) error {
	var evicted Holder
	for ctx.Err() == nil {
		r, revision, err := load(ctx, c.Store, c.Key)
		if err != nil {
			return err
		}
		isHeldByAnother := r.Holder.Claim != "" && r.Holder.Claim != c.Holder.Claim
		if isHeldByAnother && r.Holder != evicted {
			if err := evict(r.Holder); err != nil {
				return err
			}
			evicted = r.Holder
			continue
		}
		if err := check(r.Data); err != nil {
			return err
		}

		c.revision, err = record{Holder: c.Holder, Data: r.Data}.replace(ctx, c.Store, c.Key, revision)
		if !errors.Is(err, ledger.ErrConflict) {
			c.init(State{Saved: r.Data})
			return err
		}
	}
	return ctx.Err()
}

// Adopt goes on with a claim that another server held, in place of Acquire. It repeats that server's last save, which
// may not have been written, and which also records the claim's new server.
func (c *Claim) Adopt(state State) {
	c.init(state)
	c.Save(state.Saved)
}

func (c *Claim) init(state State) {
	c.state = state
	c.changed = make(chan struct{}, 1)
}

// State returns what another server needs in order to adopt the claim.
func (c *Claim) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// Save asks for data to be written. The channel receives nil once that data, or later data, is durable. If it receives
// an error from the store, the claim still goes on trying.
func (c *Claim) Save(data []byte) <-chan error {
	result := make(chan error, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		result <- c.ended
		return result
	}
	c.state = State{Serial: c.state.Serial + 1, Saved: data}
	c.waiting = append(c.waiting, result)
	c.signal()
	return result
}

// Release makes Run write the last data that Save was given, let go of the record, and return.
func (c *Claim) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.releasing = true
	c.signal()
}

func (c *Claim) signal() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Run writes the saves, and passes the result of each attempt to onWrite. It returns nil after a Release. It returns
// [ErrTaken] if the claim is lost, and the cause of ctx if ctx is done first.
func (c *Claim) Run(ctx context.Context, onWrite func(error)) (err error) {
	defer func() { c.end(err) }()
	wait := firstRetryWait
	for {
		select {
		case <-c.changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}

		released, err := c.writeLatest(ctx)
		if ctx.Err() != nil && err != nil {
			return context.Cause(ctx)
		}
		onWrite(err)
		switch {
		case err == nil && released:
			return nil
		case err == nil:
			wait = firstRetryWait
		case errors.Is(err, ErrTaken) || errors.Is(err, ErrUnreadable):
			return err
		default:
			cluster.Sleep(ctx, wait)
			wait = min(2*wait, maxRetryWait)
			c.signal()
		}
	}
}

// writeLatest makes one attempt to write the latest state, and tells the saves that are waiting of the result.
func (c *Claim) writeLatest(ctx context.Context) (released bool, err error) {
	c.mu.Lock()
	next := record{Holder: c.Holder, Serial: c.state.Serial, Data: c.state.Saved}
	released = c.releasing
	waiting := c.waiting
	c.waiting = nil
	c.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if released {
		next = record{Data: next.Data}
	}
	err = c.write(ctx, next)
	for _, result := range waiting {
		result <- err
	}
	return released, err
}

// write replaces the record, for as long as the record names this claim as its holder.
func (c *Claim) write(ctx context.Context, next record) error {
	isRelease := next.Holder == Holder{}
	for {
		// An adopted claim knows no revision yet, and must not create a record that an operator has since deleted.
		if c.revision != 0 {
			revision, err := next.replace(ctx, c.Store, c.Key, c.revision)
			if err == nil {
				c.revision = revision
			}
			if !errors.Is(err, ledger.ErrConflict) {
				return err
			}
		}

		// The record has changed. Either another seat has taken it, or a write that seemed to fail took effect, or the
		// claim's other server wrote it during a move.
		stored, revision, err := load(ctx, c.Store, c.Key)
		switch {
		case err != nil:
			return err
		case isRelease && stored.Holder.Claim != c.Holder.Claim && string(stored.Data) == string(next.Data):
			return nil // An earlier attempt took effect, or there was nothing to save.
		case stored.Holder.Claim != c.Holder.Claim:
			return ErrTaken
		case !isRelease && stored.Serial > next.Serial:
			return nil
		}
		c.revision = revision
	}
}

// end fails the saves that are waiting, and all later saves.
func (c *Claim) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = ErrTaken
	if cause != nil {
		c.ended = fmt.Errorf("the save was given up: %w", cause)
	}
	for _, result := range c.waiting {
		result <- c.ended
	}
	c.waiting = nil
}
