package ingest

import "github.com/netgen-go/netgen/internal/limits"

// A value travels as its difference from zero, so a few bytes from a client can stand for a very large struct. A client
// is therefore charged for the lanes that it makes the server decode. One lane is one unit of work.
const (
	// workPerSecond is the work that one client may use in a second, in each of its three [allowances]. It is enough
	// for a struct of 65,536 values, 60 times a second.
	workPerSecond = 4 << 20
	// minTickWork is the least that one client may use in a tick, however high the tick rate.
	minTickWork = 16 << 10
	// maxBusyClients is how many clients may use their whole allowance at once. If more clients try, they share the
	// work that this number of clients would get.
	maxBusyClients = 8
	// lightWork is the most work that a light RPC frame costs. Any other frame is heavy. Only a heavy frame may have to
	// wait for other clients.
	lightWork = 256
	// failureWork is the cost of reporting a frame on which the game's code failed or panicked.
	failureWork = 4 << 10
)

// allowances holds one client's separate allowances for its stream, its datagrams' RPC frames and its commands, so that
// none of the three can starve another.
type allowances struct {
	stream    allowance
	datagrams allowance
	commands  allowance
}

func (a *allowances) renew(work int) {
	a.stream.renew(work)
	a.datagrams.renew(work)
	a.commands.renew(work)
}

func (a *allowances) anyUsedUp() bool {
	return a.stream.work <= 0 || a.datagrams.work <= 0 || a.commands.work <= 0
}

// allowance is how many more RPC frames, and how much more work, the server will accept in this tick from one client's
// stream, datagrams or commands.
type allowance struct {
	frames int
	// work is the work that is left. After a very large frame it may stay negative for several ticks.
	work int
	// waited counts the ticks for which this client's next frame has waited because other clients had used up
	// [workload.heavyLeft].
	waited int
}

func (a *allowance) renew(work int) {
	a.frames = limits.MaxItemsPerTick
	a.work = min(a.work+work, work)
}

func (a *allowance) chargeFailures(failures int) { a.work -= failureWork * failures }

// workload shares each tick's work among the clients.
type workload struct {
	// share is the work that each allowance gains in this tick.
	share int
	// heavyLeft is the work that all clients together may still spend in this tick on frames that cost over lightWork.
	heavyLeft int
	// busyClients counts the clients that have used up an allowance in this tick.
	busyClients int
	// longestWait is the highest [allowance.waited] of any client in the last tick.
	longestWait int
	// longestWaitSoFar is the highest [allowance.waited] of any client in the current tick.
	longestWaitSoFar int
}

func (w *workload) beginTick(tickRate int) {
	total := max(workPerSecond/tickRate, minTickWork) * maxBusyClients
	*w = workload{
		share:       max(total/max(w.busyClients, maxBusyClients), lightWork),
		heavyLeft:   total,
		longestWait: w.longestWaitSoFar,
	}
}

// take charges an allowance for one frame. It reports false if the frame must wait for a later tick.
func (w *workload) take(a *allowance, work int) bool {
	if a.frames <= 0 || a.work <= 0 {
		return false
	}
	if work > lightWork {
		// Whoever has waited longest goes first. Otherwise the clients that are read first could take every tick.
		if w.heavyLeft <= 0 || a.waited < w.longestWait {
			a.waited++
			w.longestWaitSoFar = max(w.longestWaitSoFar, a.waited)
			return false
		}
		a.waited = 0
		w.heavyLeft -= work
	}
	a.frames--
	a.work -= work
	return true
}
