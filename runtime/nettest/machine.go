package nettest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/netgen-go/netgen/runtime/transport"
)

// frameTime is the time between two calls of the function that was given to [Machine.Run].
const frameTime = time.Second / 120

// Open returns a network that has no server of its own. Add computers to it with [Net.Machine].
// [Net.Join] and [Net.Settle] do not work on such a network.
func Open(seed uint64) *Net {
	return &Net{seed: seed, random: rand.New(rand.NewPCG(seed, 0)), nextTick: never}
}

// Machine is a simulated computer that can both listen and dial. A player who may become the host needs to do both.
type Machine struct {
	// Link is the quality of the connections that the machine dials, and may be changed at any time.
	// CutUp and CutDown also apply to the connections that the machine accepts, so setting both
	// takes the machine off the network.
	Link Link

	net *Net
	// name is the host part of the machine's address.
	name string
	// backlog holds the machine's ends of the connections that others have dialled and it has not accepted yet.
	backlog []*endpoint
	crashed bool
}

// Machine adds a machine with the given host name to the network.
func (n *Net) Machine(name string, link Link) *Machine {
	m := &Machine{Link: link, net: n, name: name}
	n.machines = append(n.machines, m)
	return m
}

// Run calls frame 120 times in each second of virtual time, until the machine crashes. Run itself returns at once.
func (m *Machine) Run(frame func(now time.Time)) {
	m.net.after(frameTime, func() {
		if !m.crashed {
			frame(m.net.Now())
			m.Run(frame)
		}
	})
}

// Crash stops the machine. Its connections fall silent, and no other machine is told.
func (m *Machine) Crash() { m.crashed = true }

// Listen returns the machine's listener and its address.
func (m *Machine) Listen() (transport.Listener, string, error) {
	return machineListener{m}, m.name + ":1", nil
}

// Dial returns a dialer for another machine's address. If no machine has that address,
// the connection stays silent.
func (m *Machine) Dial(address string) transport.Dialer { return machineDialer{m, address} }

// machineAt returns the newest machine with the host name of an address. If there is none,
// it returns a machine that has crashed and so never answers.
func (n *Net) machineAt(address string) *Machine {
	for _, m := range slices.Backward(n.machines) {
		if strings.HasPrefix(address, m.name+":") {
			return m
		}
	}
	return &Machine{crashed: true}
}

// machineDialer is the [transport.Dialer] from one machine to one address.
type machineDialer struct {
	from    *Machine
	address string
}

func (d machineDialer) Dial() transport.Conn {
	n := d.from.net
	conn := n.newConnection(Link{})
	conn.from = d.from
	conn.to = n.machineAt(d.address)
	conn.to.backlog = append(conn.to.backlog, conn.far)
	return conn.near
}

func (machineDialer) Transports() []string { return []string{"nettest"} }

// machineListener is the [transport.Listener] of a machine.
type machineListener struct{ machine *Machine }

func (machineListener) Transports() []string { return []string{"nettest"} }
func (machineListener) Close() error         { return nil }

// Accept returns the oldest waiting connection on which stream data has arrived, or nil if there is none.
func (l machineListener) Accept() transport.Conn {
	m := l.machine
	for i, e := range m.backlog {
		if len(e.stream) > 0 {
			m.backlog = slices.Delete(m.backlog, i, i+1)
			return e
		}
	}
	return nil
}
