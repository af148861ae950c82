package metrics_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/metrics"
	"github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/internal/testing/testgame/edges"
	"github.com/netgen-go/netgen/runtime/nettest"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scrape returns the registry's metrics as text, and checks them with promlint. While the collectors wait for their
// worlds, scrape calls meanwhile repeatedly. It must be called in a synctest bubble.
func scrape(t *testing.T, registry *prometheus.Registry, meanwhile func()) string {
	t.Helper()
	response := httptest.NewRecorder()
	done := make(chan struct{})
	go func() {
		defer close(done)
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest("GET", "/", nil))
	}()
	for {
		synctest.Wait()
		select {
		case <-done:
			problems, err := promlint.New(strings.NewReader(response.Body.String())).Lint()
			if err != nil || problems != nil {
				t.Errorf("%v, %v in\n%s", problems, err, response.Body)
			}
			return response.Body.String()
		default:
			meanwhile()
		}
	}
}

func TestAServerAndAClientAreCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(Protocol, server.Config{
			OnError: func(error) {},
			OnJoin: func(w *world.World, player world.Peer) error {
				_, err := w.Spawn(player, BodyChannel.With(Body{}))
				return err
			},
		})
		must(t, err)
		network := nettest.New(s, 1)
		var c *client.Client
		for _, delay := range []time.Duration{10, 100, 200, 400} {
			c, err = client.New(Protocol, client.Config{OnError: func(error) {}})
			must(t, err)
			network.Join(c, nettest.Link{Delay: delay * time.Millisecond})
		}
		network.Advance(5 * time.Second)
		must(t, MoveRPC.Send(c.World(), Move{}))
		network.Advance(time.Second)
		must(t, s.Kick(1, ""))
		network.Advance(time.Second)

		registry := prometheus.NewPedanticRegistry()
		for role, w := range map[string]*world.World{"server": s.World(), "client": c.World()} {
			var collector metrics.Collector
			collector.Watch(w)
			must(t, prometheus.WrapRegistererWith(prometheus.Labels{"role": role}, registry).Register(&collector))
		}
		text := scrape(t, registry, func() { network.Advance(time.Second / 60) })
		for _, want := range []string{
			`up{role="server"} 1`,
			`players{role="client"} 3`,
			`connections{role="server"} 3`,
			`entities{channel="body",role="server"} 3`,
			`refusals_total{code="NO_HANDLER",role="server"} 1`,
			`ticks_total{role="server"} 42\d`,
			`received_bytes_total{role="client"} \d{3}`,
			`round_trip_seconds{of="min",role="server"} 0.2\d*`,
			`round_trip_seconds{of="median",role="server"} 0.4\d*`,
			`round_trip_seconds{of="max",role="server"} 0.8\d*`,
			fmt.Sprintf(`received_bytes_total{role="server"} %d\d\d`, s.Stats().BytesReceived/100),
		} {
			if !regexp.MustCompile(`(?m)^netgen_` + want + `$`).MatchString(text) {
				t.Errorf("%s is not in\n%s", want, text)
			}
		}
		if strings.Contains(text, "wire_") {
			t.Errorf("the simulator has figures for the wire:\n%s", text)
		}
		var connected uint64
		for _, peer := range s.Stats().Peers {
			connected += peer.BytesReceived
		}
		if s.Stats().BytesReceived <= connected {
			t.Error("a counter went down when a client left")
		}

		stalled := scrape(t, registry, func() { time.Sleep(time.Second) })
		const bothDown = "netgen_up{role=\"client\"} 0\nnetgen_up{role=\"server\"} 0\n"
		if !strings.HasSuffix(stalled, bothDown) || strings.Contains(stalled, "ticks") {
			t.Errorf("once both have stopped:\n%s", stalled)
		}
	})
}

func TestAMatchsCollectorIsUnregisteredAndItsLabelUsedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewPedanticRegistry()
		room := func(name string) prometheus.Registerer {
			return prometheus.WrapRegistererWith(prometheus.Labels{"room": name}, registry)
		}
		var first, other, second metrics.Collector
		must(t, room("1").Register(&first))
		must(t, room("2").Register(&other))
		if room("1").Register(&second) == nil {
			t.Error("two collectors were registered with one label")
		}
		s, err := server.New(Protocol, server.Config{})
		must(t, err)
		first.Watch(s.World()) // Watching must not change the descriptions that identify the collector.
		if !room("1").Unregister(&first) {
			t.Error("Unregister did nothing")
		}
		text := scrape(t, registry, s.Tick)
		if strings.Contains(text, `room="1"`) || !strings.Contains(text, `netgen_up{room="2"} 0`) {
			t.Errorf("after Unregister:\n%s", text)
		}
		second.Watch(s.World())
		must(t, room("1").Register(&second))
		if text := scrape(t, registry, s.Tick); !strings.Contains(text, `netgen_up{room="1"} 1`) {
			t.Errorf("with the label used again:\n%s", text)
		}
	})
}

func TestShortenedRewindsAreCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(Protocol, server.Config{
			OnError: func(error) {}, MaxRewind: 50 * time.Millisecond,
			Step: func(w *world.World) {
				for shooter := range PadCommand.Each(w) {
					if w.Tick() > 200 && w.Tick() <= 203 {
						w.Rewind(shooter, func() {})
					}
				}
			},
			OnJoin: func(w *world.World, player world.Peer) error {
				_, err := w.Spawn(player, PoseChannel.With(Pose{}), PadCommand.Attach())
				return err
			},
		})
		must(t, err)
		c, err := client.New(Protocol, client.Config{Input: func(w *world.World) {
			for e := range PadCommand.Each(w) {
				must(t, PadCommand.Set(e, Pad{Fire: true}))
			}
		}})
		must(t, err)
		network := nettest.New(s, 1)
		network.Join(c, nettest.Link{Delay: 200 * time.Millisecond})
		network.Advance(5 * time.Second)
		var collector metrics.Collector
		collector.Watch(s.World())
		registry := prometheus.NewPedanticRegistry()
		must(t, registry.Register(&collector))
		if text := scrape(t, registry, s.Tick); !strings.Contains(text, "netgen_shortened_rewinds_total 3\n") {
			t.Error(text)
		}
	})
}

func TestACodeThatIsNotTextFailsNoScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(Protocol, server.Config{OnError: func(error) {}})
		must(t, err)
		AskRPC.Handle(s.World(), func(_ world.Call, ask Ask) (Answer, error) {
			return Answer{}, &protocol.Refusal{Code: protocol.Code([]byte{'X', byte(ask.N)})}
		})
		AskRPC.Call(s.World(), Ask{N: 0xfe})
		AskRPC.Call(s.World(), Ask{N: 0xff})
		s.Tick()
		var collector metrics.Collector
		collector.Watch(s.World())
		registry := prometheus.NewPedanticRegistry()
		must(t, registry.Register(&collector))
		if text := scrape(t, registry, s.Tick); !strings.Contains(text, `netgen_refusals_total{code="X?"} 2`) {
			t.Error(text)
		}
	})
}

func TestTheWireIsCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pair := harness.NewMeasuredPair(t)
		registry := prometheus.NewPedanticRegistry()
		for role, w := range map[string]*world.World{"server": pair.Server.World(), "client": pair.Client.World()} {
			var collector metrics.Collector
			collector.Watch(w)
			must(t, prometheus.WrapRegistererWith(prometheus.Labels{"role": role}, registry).Register(&collector))
		}
		text := scrape(t, registry, func() { pair.Play(20 * time.Millisecond) })
		for _, want := range []string{
			`wire_sent_bytes_total{role="server"} 5000`,
			`wire_received_bytes_total{role="server"} 3000`,
			`wire_sent_bytes_total{role="client"} 3000`,
			`rejected_packets_total{role="server"} 2`,
			`path_connections{path="srtp",role="server"} 1`,
			`path_connections{path="srtp",role="client"} 1`,
		} {
			if !strings.Contains(text, "netgen_"+want+"\n") {
				t.Errorf("%s is not in\n%s", want, text)
			}
		}
	})
}

func TestCorrectionsAndUnpredictedEntitiesAreCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := harness.NewEdgeMatch(t, server.Config{Budget: 1_000_000})
		for range limits.MaxPredicted + 2 {
			must(t, m.Spawn(world.Server, edges.CrateChannel.With(edges.Crate{})).PredictForAll(true))
		}
		m.Dial(harness.SteadyLink(), client.Config{Step: edges.Slide})
		c := m.Dial(harness.SteadyLink(), client.Config{Step: edges.Slide})
		m.Await(c, client.Connected)
		crate := m.Spawn(harness.PeerOf(c), edges.CrateChannel.With(edges.Crate{}))
		m.Net.Advance(2 * time.Second)
		for range 2 {
			edges.CrateChannel.Get(crate).Y++
			m.Net.Advance(2 * time.Second)
		}
		harness.ExpectError(t, "the report", errors.Join(m.TakeReports()...), server.ErrTooManyPredicted)
		harness.Expect(t, "the field that the server was told", m.Server.Stats().Peers[1].CorrectionField, "Crate.Y")

		registry := prometheus.NewPedanticRegistry()
		for role, w := range map[string]*world.World{"server": m.World, "client": c.World()} {
			var collector metrics.Collector
			collector.Watch(w)
			must(t, prometheus.WrapRegistererWith(prometheus.Labels{"role": role}, registry).Register(&collector))
		}
		text := scrape(t, registry, func() { m.Net.Advance(time.Second / 60) })
		for _, want := range []string{
			`corrections_total{field="Crate.Y",role="client"} 2`,
			`unpredicted_entities{role="client"} 3`,
			`unpredicted_entities{role="server"} 5`,
		} {
			if !strings.Contains(text, "netgen_"+want+"\n") {
				t.Errorf("%s is not in\n%s", want, text)
			}
		}
		harness.Expect(t, "the series that name the field", strings.Count(text, "Crate.Y"), 1)
	})
}
