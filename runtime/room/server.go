package room

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room/internal/cluster"
	"github.com/netgen-go/netgen/runtime/room/internal/directory"
	"github.com/netgen-go/netgen/runtime/room/internal/pool"
	"github.com/netgen-go/netgen/runtime/transport"
)

const (
	// lastSavesTimeout is how long a server that is stopping waits for its players' data to be saved.
	lastSavesTimeout = 10 * time.Second
)

// Server runs the rooms of one process. Any goroutine may call its methods.
//
// It reads the real clock and starts goroutines, so test it under [testing/synctest], with package transport/memory.
type Server struct {
	config Config
	// id names this process in the cluster. A process that restarts gets a new ID.
	id     string
	kinds  map[string]*kind
	logger *slog.Logger
	pool   *pool.Pool
	// ctx is done once the rooms have ended and their saves have been written or given up.
	ctx    context.Context
	cancel context.CancelFunc

	// mu guards the parts below, and the fields of each room and each seat that say so. It is never held while the
	// game's code runs, or while anything waits.
	mu sync.Mutex
	// stage is how far the server has got in its life.
	stage     stage
	directory *directory.Directory

	door       door
	guard      guard
	matchmaker matchmaker
	queue      queue
	rooms      localRooms
	arrivals   arrivals
	members    members
	counters   serverCounters
}

// stage is a part of a server's life. A server goes through the stages in order, and may skip draining.
type stage uint8

const (
	serving stage = iota
	draining
	stopping
)

// NewServer checks a config, and returns a server that does nothing until [Server.Run] is called.
func NewServer(config Config) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, fmt.Errorf("room config: %w", err)
	}
	kinds, err := newKinds(config.Kinds)
	if err != nil {
		return nil, fmt.Errorf("room config: %w", err)
	}

	s := &Server{
		config:    config,
		id:        directory.NewID(time.Now()),
		kinds:     kinds,
		logger:    config.Logger,
		directory: directory.New(),
		guard:     newGuard(config.Limits),
		pool: pool.New(pool.Config{
			Workers:  config.Workers,
			MaxTasks: config.Limits.Rooms,
			Overrun:  config.Limits.Overrun,
			Hang:     config.Limits.Hang,
		}),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.door = door{server: s, silent: map[string]int{}}
	s.matchmaker = matchmaker{server: s}
	s.queue = newQueue(s)
	s.rooms = newLocalRooms(s)
	s.arrivals = arrivals{server: s, byProof: map[string]*arrival{}}
	s.members = newMembers(s, cmp.Or[Cluster](config.Cluster, new(cluster.Memory)))
	s.counters.refusals = map[protocol.Code]uint64{}
	return s, nil
}

// Run serves the players who connect to the listeners, until ctx is done. It then ends every room, saves the players'
// data, and closes the listeners. To stop without ending anyone's match, call [Server.Drain] first.
func (s *Server) Run(ctx context.Context, listeners ...transport.Listener) (err error) {
	if slices.Contains(listeners, nil) {
		return errors.New("run rooms: a listener is nil")
	}
	if s.door.wasOpened.Swap(true) {
		return errors.New("run rooms: the server has been run already")
	}
	defer s.cancel()
	defer func() {
		for _, listener := range listeners {
			err = errors.Join(err, listener.Close())
		}
	}()
	ownStore, err := s.openDefaultStore()
	if err != nil {
		return fmt.Errorf("run rooms: %w", err)
	}
	if ownStore != nil {
		defer func() { err = errors.Join(err, ownStore.Close()) }()
	}

	s.warnOfMissingLocks()

	var background sync.WaitGroup
	background.Go(func() { s.pool.Run(s.ctx) })
	background.Go(func() { s.members.run(s.ctx) })
	background.Go(func() { s.queue.run(ctx) })
	s.door.run(ctx, listeners)

	err = s.endAllRooms()
	s.cancel()
	background.Wait()
	return err
}

// endAllRooms ends every room, and waits for the players' data to be saved.
func (s *Server) endAllRooms() error {
	s.mu.Lock()
	s.advanceTo(stopping)
	s.arrivals.discardAll()
	for _, r := range s.rooms.byID {
		r.end(refuse(protocol.ServerClosed, "the server has closed"), endedInOrder)
	}
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(s.ctx, s.config.Limits.Hang+lastSavesTimeout)
	defer cancel()
	if s.await(ctx, s.rooms.isEmpty) {
		return nil
	}
	return fmt.Errorf("the store did not take the last save of %d players", s.Stats().OpenClaims)
}

// advanceTo moves the server on to a stage, unless it has got there already. The caller must hold the mutex.
func (s *Server) advanceTo(next stage) {
	if s.stage >= next {
		return
	}
	s.stage = next
	s.members.announce()
}

// await polls a condition, with the mutex held, until it is true or ctx is done. It reports whether it became true.
func (s *Server) await(ctx context.Context, condition func() bool) bool {
	const pollInterval = 10 * time.Millisecond
	for {
		s.mu.Lock()
		isMet := condition()
		s.mu.Unlock()
		if isMet || !cluster.Sleep(ctx, pollInterval) {
			return isMet
		}
	}
}
