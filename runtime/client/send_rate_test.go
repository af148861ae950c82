package client_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

const (
	pacedTickRate  = 60
	pacedTick      = time.Second / pacedTickRate
	pacedRoundTrip = 60 * time.Millisecond
)

// pacedPlayer is a predicting client with a send rate, which is updated at a frame rate of its own.
type pacedPlayer struct {
	*Match
	client *client.Client
	// runner is the server's entity of the player.
	runner world.Entity
	// frameTime is the mean time between two updates of the client.
	frameTime time.Duration
	// random makes each frame up to a millisecond longer or shorter.
	random *rand.Rand
	// eachFrame runs before each update of the client.
	eachFrame func()
	// dropEvery, if it is not zero, loses one of the client's datagrams in so many.
	dropEvery int

	// datagrams counts the client's datagrams.
	datagrams int
	// sentAt lists the times at which the client sent anything, each time once.
	sentAt []time.Time
	// inputAt holds when the client made the command for each tick.
	inputAt map[world.Tick]time.Time
	// delays lists the times from the client's making a command to the server's running it.
	delays []time.Duration
	// missed counts the ticks on which the server did not have that tick's command.
	missed int
}

// newPacedPlayer returns a player whose clock has settled, and whose counters start from zero.
func newPacedPlayer(t *testing.T, sendRate, frameRate int, parts ...world.Part) *pacedPlayer {
	p := &pacedPlayer{
		frameTime: time.Second / time.Duration(frameRate),
		random:    rand.New(rand.NewPCG(1, 2)),
		eachFrame: func() {},
		inputAt:   map[world.Tick]time.Time{},
	}
	p.Match = NewEdgeMatch(t, server.Config{TickRate: pacedTickRate, Step: p.step})
	config := client.Config{SendRate: sendRate, Input: p.input, Step: p.step}
	p.client = p.Dial(nettest.Link{Delay: pacedRoundTrip / 2}, config)
	p.Await(p.client, client.Connected)
	p.Net.Pause(p.client, true)
	p.Net.Intercept(p.notePacket)

	parts = append(parts, PadCommand.Attach(), RunnerChannel.With(Runner{}), TokenChannel.With(Token{}))
	p.runner = p.Spawn(PeerOf(p.client), parts...)
	p.play(6 * time.Second)
	p.resetCounters()
	return p
}

func (p *pacedPlayer) resetCounters() {
	p.datagrams = 0
	p.sentAt = nil
	p.delays = nil
	p.missed = 0
}

func (p *pacedPlayer) input(w *world.World) {
	p.inputAt[w.Tick()] = p.Net.Now()
	for e := range PadCommand.Each(w) {
		p.Must(PadCommand.Set(e, Pad{Tick: uint32(w.Tick()), X: float32(w.Tick()%3) - 1}))
	}
	for e := range edges.OrdersCommand.Each(w) {
		p.Must(edges.OrdersCommand.Set(e, edges.Orders{}))
	}
}

func (p *pacedPlayer) step(w *world.World) {
	for e, pad := range PadCommand.Each(w) {
		RunnerChannel.Get(e).X += pad.X
		switch {
		case !w.IsServer():
		case world.Tick(pad.Tick) == w.Tick():
			p.delays = append(p.delays, p.Net.Now().Sub(p.inputAt[w.Tick()]))
		default:
			p.missed++
		}
	}
}

func (p *pacedPlayer) notePacket(packet *nettest.Packet) (deliver bool) {
	if !packet.ToServer {
		return true
	}
	if now := p.Net.Now(); !slices.Contains(p.sentAt, now) {
		p.sentAt = append(p.sentAt, now)
	}
	if packet.Stream {
		return true
	}
	p.datagrams++
	return p.dropEvery == 0 || p.datagrams%p.dropEvery != 0
}

func (p *pacedPlayer) play(d time.Duration) {
	for range d / p.frameTime {
		jitter := time.Duration(p.random.Int64N(int64(time.Millisecond)))
		p.Net.Advance(jitter)
		p.eachFrame()
		p.client.Update(p.Net.Now())
		p.Net.Advance(p.frameTime - jitter)
	}
}

// busiestSecond returns the most times that the client has sent within any one second.
func (p *pacedPlayer) busiestSecond() (most int) {
	for i, start := range p.sentAt {
		end, _ := slices.BinarySearchFunc(p.sentAt, start.Add(time.Second), time.Time.Compare)
		most = max(most, end-i)
	}
	return most
}

func (p *pacedPlayer) meanDelay() time.Duration {
	var sum time.Duration
	for _, delay := range p.delays {
		sum += delay
	}
	return sum / time.Duration(len(p.delays))
}

// playCleanly plays for ten seconds, and fails the test if any command is lost or late, or causes a rollback.
func (p *pacedPlayer) playCleanly() {
	p.T.Helper()
	lateBefore := p.Server.Stats().LateCommands
	rollbacksBefore := p.client.Stats().Rollbacks
	p.play(10 * time.Second)
	late := p.Server.Stats().LateCommands - lateBefore
	rollbacks := p.client.Stats().Rollbacks - rollbacksBefore
	if p.missed > 0 || late > 0 || rollbacks > 0 {
		p.T.Errorf("%d commands were missed and %d late, with %d rollbacks", p.missed, late, rollbacks)
	}
}

func TestNegativeSendRateIsRefused(t *testing.T) {
	if _, err := client.New(Protocol, client.Config{SendRate: -1}); err == nil {
		t.Error("the config was accepted")
	}
}

// With -v, this test prints the figures in docs/commands.md.
func TestSendRateLimitsPacketsAndKeepsCommandsOnTime(t *testing.T) {
	for _, frameRate := range []int{30, 60, 144} {
		unpaced := newPacedPlayer(t, 0, frameRate)
		unpaced.playCleanly()
		for _, rate := range []int{10, 20, 25, 30, 45, 60, 200} {
			t.Run(fmt.Sprintf("%d packets at %d frames", rate, frameRate), func(t *testing.T) {
				p := newPacedPlayer(t, rate, frameRate)
				p.playCleanly()
				// At a low frame rate, even a client with no send rate is late until its clock has settled.
				if late := p.Server.Stats().LateCommands; late > 0 && frameRate >= pacedTickRate {
					t.Errorf("%d commands were late since the player joined", late)
				}
				least := min(rate, frameRate, pacedTickRate) * 9
				if most := p.busiestSecond(); most > rate || p.datagrams != len(p.sentAt) || p.datagrams < least {
					t.Errorf("%d datagrams went in %d turns, up to %d a second", p.datagrams, len(p.sentAt), most)
				}
				added := p.meanDelay() - unpaced.meanDelay()
				if added > time.Second/time.Duration(rate)+pacedTick {
					t.Errorf("the rate adds %v", added)
				}
				roundTrip := p.client.Stats().RoundTrip
				if usual := unpaced.client.Stats().RoundTrip; (roundTrip - usual).Abs() > pacedTick {
					t.Errorf("the round trip is %v, and %v with no rate", roundTrip, usual)
				}
				t.Logf("%d datagrams in 10 s; %v added to %v; a round trip of %v to the client and %v to the server",
					p.datagrams, added, unpaced.meanDelay(), roundTrip, p.Server.Stats().Peers[0].RoundTrip)
			})
		}
	}
}

func TestWithNoSendRateOneDatagramGoesInEachTick(t *testing.T) {
	p := newPacedPlayer(t, 0, 144)
	p.eachFrame = func() { TokenChannel.Get(CopyOn(p.client, p.runner)).X += 0.01 }
	p.playCleanly()
	if want := 10 * pacedTickRate; p.datagrams < want-2 || p.datagrams > want+2 {
		t.Errorf("%d datagrams went in %d ticks", p.datagrams, want)
	}
}

func TestCallsAndWritesKeepToTheSendRate(t *testing.T) {
	p := newPacedPlayer(t, 20, 144)
	var sent, says, pings int32
	expectWrite := func(n int32) {
		if x := TokenChannel.Get(p.runner).X; x < float32(n)/2 {
			t.Fatalf("call %d overtook its write: the token is at %v", n, x)
		}
	}
	SayRPC.Handle(p.World, func(_ world.Call, say Say) {
		says++
		expectWrite(say.N)
	})
	PingRPC.Handle(p.World, func(_ world.Call, ping Ping) {
		pings++
		expectWrite(ping.N)
	})
	frame := 0
	p.eachFrame = func() {
		frame++
		if frame%5 != 0 {
			return
		}
		sent++
		TokenChannel.Get(CopyOn(p.client, p.runner)).X = float32(sent)/2 + 0.25
		if sent%10 == 0 {
			p.Must(SayRPC.Send(p.client.World(), Say{N: sent}))
		} else {
			p.Must(PingRPC.Send(p.client.World(), Ping{N: sent}))
		}
	}
	p.playCleanly()
	if most := p.busiestSecond(); most > 20 || p.datagrams != len(p.sentAt) {
		t.Errorf("%d datagrams went in %d turns, up to %d a second", p.datagrams, len(p.sentAt), most)
	}

	// Leaving sends whatever is waiting for a turn.
	sent++
	p.Must(SayRPC.Send(p.client.World(), Say{}))
	p.client.Update(p.Net.Now())
	p.Must(p.client.Close())
	p.Net.Advance(time.Second)
	if wantSays := (sent-1)/10 + 1; says != wantSays || says+pings < sent-2 {
		t.Errorf("of %d calls, %d reliable and %d unreliable ones were run", sent, says, pings)
	}
}

func TestAFullRunOfCommandsIsSentEarly(t *testing.T) {
	for _, frameRate := range []int{22, 60, 144} {
		t.Run(fmt.Sprint(frameRate, " frames"), func(t *testing.T) {
			newPacedPlayer(t, 2, frameRate).playCleanly()
			newPacedPlayer(t, 2, frameRate, edges.OrdersCommand.Attach()).playCleanly()
		})
	}
}

func TestOneLostDatagramLosesNoCommand(t *testing.T) {
	for _, rate := range []int{0, 20, 30} {
		p := newPacedPlayer(t, rate, 60)
		p.dropEvery = 5
		p.play(10 * time.Second)
		// A repeated command may come after its tick, until the clock has learnt to allow for the loss.
		if late := p.Server.Stats().LateCommands; uint64(p.missed) != late || late > 10 {
			t.Errorf("at a rate of %d, %d commands were missed and %d of those came late", rate, p.missed, late)
		}
	}
}
