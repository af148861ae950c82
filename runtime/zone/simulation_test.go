package zone_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone"
	"github.com/netgen-go/netgen/runtime/zone/zonetest"
)

const (
	// width is the width of each zone.
	width = 100
	// sight is the radius within which a player sees.
	sight = 20
	// speed is how far a runner moves in a second at full stick.
	speed = 15
	ms    = time.Millisecond
)

// zonesInARow returns zones that lie side by side, starting at x = 0. The zones are named z0, z1 and so on.
func zonesInARow(count int) (zones []zone.Zone) {
	for i := range count {
		zones = append(zones, zone.Zone{
			Name: fmt.Sprint("z", i),
			MinX: float32(i * width),
			MaxX: float32((i + 1) * width),
			MinY: -50,
			MaxY: 50,
		})
	}
	return zones
}

// step moves each runner. A runner that has a command takes its speed from the command.
func step(w *world.World) {
	for e, pad := range PadCommand.Each(w) {
		RunnerChannel.Get(e).Speed = pad.X * speed
	}
	for _, runner := range RunnerChannel.Simulated(w) {
		runner.X += runner.Speed * w.Delta()
	}
}

func interest() server.Interest {
	position := RunnerChannel.Position(func(runner *Runner) (x, y float32) { return runner.X, 0 })
	return server.Interest{Radius: sight, Positions: []world.Position{position}}
}

// simulation is a world with zones, in virtual time. It fails the test if two servers ever run one entity in the
// same tick.
type simulation struct {
	*nettest.Net
	t        *testing.T
	nats     *zonetest.NATS
	zones    []zone.Zone
	protocol *world.Protocol
	// configure changes the settings of each server that starts from now on.
	configure func(*node, *zone.Config)
	// configureLobby changes the settings of each lobby that starts from now on.
	configureLobby func(*zone.LobbyConfig)
	// secondZoneLink, if set, is the link that every player has to the second zone.
	secondZoneLink *nettest.Link

	lobby        *zone.Lobby
	lobbyMachine *nettest.Machine
	// lobbyErr is the error from the lobby's last update.
	lobbyErr error
	// lobbySkew is added to the lobby's clock.
	lobbySkew time.Duration
	// nodes lists every server that has been started, including the servers that have ended.
	nodes []*node
	// machines counts the machines, to give each machine a name of its own.
	machines int
	// ran records which server ran each runner in each tick.
	ran map[world.ID]map[world.Tick]*node
	// arrivals collects the calls of OnArrive on every server.
	arrivals []zone.Arrival
	// reports collects the calls of OnError on the lobby, the servers and the clients.
	reports []error
}

// node is a zone server on a machine of its own.
type node struct {
	*zone.Server
	machine *nettest.Machine
	// conn is the server's connection to NATS.
	conn *zonetest.Conn
	// stalled keeps the server from being updated.
	stalled bool
	// dead is true once the server has crashed. Whatever a dead server still does is ignored.
	dead bool
	// skew is added to the server's clock.
	skew time.Duration
	// err is the error from the server's last update.
	err error
}

// newSimulation returns a world with a number of zones in a row. No lobby or server runs yet.
func newSimulation(t *testing.T, seed uint64, zones int) *simulation {
	sim := &simulation{
		Net:      nettest.Open(seed),
		t:        t,
		protocol: Protocol,
		zones:    zonesInARow(zones),
		ran:      map[world.ID]map[world.Tick]*node{},
	}
	sim.nats = zonetest.New(sim.Now)
	sim.nats.Delay = ms / 2
	return sim
}

// eachSeed runs a random test once for each of a number of seeds, in parallel.
func eachSeed(t *testing.T, seeds uint64, play func(t *testing.T, seed uint64)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed)
		})
	}
}

// start starts the lobby, a server for each zone and some spares, and waits until players may join.
func (sim *simulation) start(spares int) *simulation {
	sim.t.Helper()
	sim.startLobby()
	for range len(sim.zones) + spares {
		sim.addNode()
	}
	sim.awaitOpen()
	return sim
}

func (sim *simulation) awaitOpen() {
	sim.t.Helper()
	sim.await("the world to open", 15*time.Second, func() bool {
		lacksServer := func(z zone.Zone) bool { return sim.serverOf(z.Name) == nil }
		return sim.lobby.Status().Open && !slices.ContainsFunc(sim.zones, lacksServer)
	})
}

// await advances time until done returns true, and fails the test if that takes longer than limit.
func (sim *simulation) await(what string, limit time.Duration, done func() bool) {
	sim.t.Helper()
	if err := sim.Until(limit, done); err != nil {
		ended := []error{sim.lobbyErr}
		for _, n := range sim.nodes {
			ended = append(ended, n.err)
		}
		const format = "waiting for %s: %v; reported: %v; the lobby and the servers ended with: %v"
		sim.t.Fatalf(format, what, err, sim.reports, ended)
	}
}

func (sim *simulation) machine(link nettest.Link) *nettest.Machine {
	sim.machines++
	return sim.Machine(fmt.Sprint("m", sim.machines), link)
}

func (sim *simulation) report(err error) { sim.reports = append(sim.reports, err) }

func (sim *simulation) startLobby() {
	sim.t.Helper()
	m := sim.machine(nettest.Link{})
	config := zone.LobbyConfig{Zones: sim.zones, Broker: sim.nats.Connect(), Network: m, OnError: sim.report}
	if sim.configureLobby != nil {
		sim.configureLobby(&config)
	}
	lobby, err := zone.NewLobby(sim.protocol, config)
	if err != nil {
		sim.t.Fatal(err)
	}
	sim.lobby = lobby
	sim.lobbyMachine = m
	sim.lobbyErr = nil
	m.Run(func(now time.Time) { _, sim.lobbyErr = lobby.Update(now.Add(sim.lobbySkew)) })
}

// spawnAvatar is the default OnJoin. It gives the player a runner in the middle of the first zone.
func spawnAvatar(w *world.World, peer world.Peer) error {
	_, err := w.Spawn(peer, RunnerChannel.With(Runner{X: width / 2}), PadCommand.Attach())
	return err
}

// addNode starts a server, which begins as a spare.
func (sim *simulation) addNode() *node {
	sim.t.Helper()
	n := &node{machine: sim.machine(nettest.Link{}), conn: sim.nats.Connect()}
	config := zone.Config{
		Broker:   n.conn,
		Network:  n.machine,
		Game:     server.Config{Interest: interest(), Workers: 1, OnError: sim.report, Step: step, OnJoin: spawnAvatar},
		OnArrive: func(a zone.Arrival) { sim.arrivals = append(sim.arrivals, a) },
	}
	if sim.configure != nil {
		sim.configure(n, &config)
	}
	if play := config.Game.Step; play != nil {
		config.Game.Step = func(w *world.World) {
			sim.recordTick(n, w)
			play(w)
		}
	}
	var err error
	n.Server, err = zone.NewServer(sim.protocol, config)
	sim.check(err)
	n.machine.Run(func(now time.Time) {
		if !n.stalled {
			_, n.err = n.Update(now.Add(n.skew))
		}
	})
	sim.nodes = append(sim.nodes, n)
	return n
}

// recordTick notes that a server is running its runners in the current tick.
func (sim *simulation) recordTick(n *node, w *world.World) {
	if n.dead {
		return
	}
	for e := range RunnerChannel.All(w) {
		if sim.ran[e.ID()] == nil {
			sim.ran[e.ID()] = map[world.Tick]*node{}
		}
		if sim.ran[e.ID()][w.Tick()] != nil {
			sim.t.Fatalf("two servers ran %v on tick %d", e, w.Tick())
		}
		sim.ran[e.ID()][w.Tick()] = n
	}
}

// missedTicks counts the ticks in which no server ran a runner, between the first and the last tick in which any server
// ran it.
func (sim *simulation) missedTicks(id world.ID) int {
	first := ^world.Tick(0)
	last := world.Tick(0)
	for tick := range sim.ran[id] {
		first = min(first, tick)
		last = max(last, tick)
	}
	return int(last-first+1) - len(sim.ran[id])
}

// crash cuts the server off for good. It may be called during the server's own update, and then nothing that the
// server does in the rest of that update reaches anybody.
func (n *node) crash() {
	n.dead = true
	n.conn.Cut = true
	n.machine.Crash()
}

func (n *node) serving() bool { return !n.dead && n.err == nil && n.Game() != nil }

// zoneName returns the name of the server's zone, or "" for a spare.
func (n *node) zoneName() string {
	z, _ := n.Zone()
	return z.Name
}

func (n *node) world() *world.World { return n.Game().World() }

// serverOf returns the newest server that is running a zone, or nil.
func (sim *simulation) serverOf(name string) *node {
	for _, n := range slices.Backward(sim.nodes) {
		if n.zoneName() == name && n.serving() {
			return n
		}
	}
	return nil
}

// holders returns the names of the zones whose running servers have an entity.
func (sim *simulation) holders(id world.ID) (names []string) {
	for _, n := range sim.nodes {
		if !n.serving() || n.stalled {
			continue
		}
		if _, ok := n.world().Find(id); ok {
			names = append(names, n.zoneName())
		}
	}
	return names
}

// awaitIn waits until only the named zone has an entity, and returns the entity in that zone's world.
func (sim *simulation) awaitIn(name string, id world.ID) world.Entity {
	sim.t.Helper()
	sim.await(fmt.Sprintf("entity %d to be in %s alone", id, name), 20*time.Second, func() bool {
		return slices.Equal(sim.holders(id), []string{name})
	})
	e, _ := sim.serverOf(name).world().Find(id)
	return e
}

// spawn makes a runner, on the server of the zone that contains x.
func (sim *simulation) spawn(x, speed float32, parts ...world.Part) world.Entity {
	sim.t.Helper()
	w := sim.serverOf(sim.zones[int(x)/width].Name).world()
	e, err := w.Spawn(world.Server, append(parts, RunnerChannel.With(Runner{X: x, Speed: speed}))...)
	sim.check(err)
	return e
}

// moveRunner sets a runner's position, and then allows a second for any hand-off.
func (sim *simulation) moveRunner(id world.ID, x float32) {
	sim.t.Helper()
	RunnerChannel.Get(sim.awaitIn(sim.holders(id)[0], id)).X = x
	sim.Advance(time.Second)
}

// shortLease makes the lobby replace a dead server as soon as possible.
func shortLease(c *zone.LobbyConfig) { c.Lease = time.Second }
