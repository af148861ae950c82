package room_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	v1 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v1"
	. "github.com/netgen-go/netgen/runtime/internal/testing/harness"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestADeployMovesALiveRoom(t *testing.T) {
	simulate(t, func(s *site) {
		old := s.start()
		settings := room.Settings{Name: "ours", Private: true, Metadata: map[string]string{"map": "ice"}}
		ada := old.join("ada", room.Create("match", settings))
		bo := old.join("bo", room.ByCode(ada.Room().Code))
		away := old.join("away", room.ByCode(ada.Room().Code))
		bo.line.lag.Set(lag.Conditions{Lag: 100 * time.Millisecond})
		s.must(bo.Session().SetReady(true))
		ada.do(earnAndSave)
		ada.do(earn)
		inFlight := ada.order(neverAnswer)
		before := []identity{ada.identity(), bo.identity(), away.identity()}
		info := ada.Room()

		next := s.start()
		away.line.cut()
		away.isPaused = true
		s.advance(5 * time.Second)
		old.retire()
		s.until("the move begins", time.Second, func() bool { return !bo.Playing() })
		pause := s.until("the move ends", 5*time.Second, bo.Playing)
		Expect(s.t, fmt.Sprint("a pause of ", pause, " at 100 ms is short"), pause < 300*time.Millisecond, true)
		s.advance(3 * time.Second)
		Expect(s.t, "the old process has stopped before every player has followed", old.hasStopped(), false)
		old.cancel()
		s.until("the old process stops", 3*time.Second, old.hasStopped)
		s.must(old.runErr)

		for i, p := range []*player{ada, bo} {
			p.expectToRun()
			Expect(s.t, "the player", p.identity(), before[i])
			Expect(s.t, "the moves", p.Moves(), 1)
			Expect(s.t, "the blank frames", p.blankFrames, 0)
			Expect(s.t, "the events of the log", p.digs, 3)
		}
		_, err := inFlight.Result()
		ExpectError(s.t, "the call in flight", err, room.Moved)
		Expect(s.t, "the coins", ada.do(countCoins), 2)
		Expect(s.t, "the unsaved coin is stored", strings.Contains(s.adasRecord(), `"Coins":2`), false)
		Expect(s.t, "the player is still ready", ada.member(before[1].peer).Ready, true)
		Expect(s.t, "the calls of OnLeave", old.game.leaveCount()+next.game.leaveCount(), 0)

		late := next.join("late", room.ByCode(info.Code))
		Expect(s.t, "the room's name", late.Room().Name, "ours")
		Expect(s.t, "the room's map", late.Room().Metadata["map"], "ice")
		next.ask("fifth", room.ByCode(info.Code)).expectEnd(room.Full)
		// This player never heard of the move, and their old server has gone.
		restarted := next.join("away", room.Rejoin(away.Seat()))
		Expect(s.t, "the player who was away", restarted.identity(), before[2])
	})
}

func TestTheGameWaitsForItsPlayersToFollow(t *testing.T) {
	simulate(t, func(s *site) {
		old := s.start()
		quick := old.join("quick", quickMatch())
		slow := old.join("slow", quickMatch())
		next := s.start()
		slow.isPaused = true
		old.retire()

		s.until("the room moves", time.Second, func() bool { return quick.Moves() == 1 && quick.Playing() })
		hasStepped := func() bool { return next.game.stepsOf(quick.Room().ID) > 0 }
		took := s.until("the game goes on", 2*time.Second, hasStepped)
		Expect(s.t, "the wait", took.Round(time.Second/4), time.Second)
		slow.isPaused = false
		slow.expectToRun()
	})
}

func TestAClientsOwnWritesGoOnAfterAMove(t *testing.T) {
	simulate(t, func(s *site) {
		old := s.start()
		writer := old.join("writer", quickMatch())
		reader := old.join("reader", quickMatch())
		writer.line.lag.Set(lag.Conditions{Lag: 200 * time.Millisecond})
		s.start()
		old.retire()

		// The game writes in every frame, whether or not it is connected.
		var written float32
		for range 120 {
			written++
			_, cursor := CursorChannel.OwnedBy(writer.World(), writer.World().Local())
			cursor.X = written
			s.advance(frame)
		}
		s.advance(time.Second)
		_, seen := CursorChannel.OwnedBy(reader.World(), writer.World().Local())
		Expect(s.t, "the moves", writer.Moves(), 1)
		ExpectNear(s.t, "the cursor", seen.X, written, 0.1)
	})
}

func TestALargeRoomMovesInPieces(t *testing.T) {
	const bags = 400
	simulate(t, func(s *site) {
		old := s.start()
		ada := old.join("ada", quickMatch())
		w := old.Rooms()[0].World
		w.Post(func() {
			for range bags {
				_, err := w.Spawn(world.Server, BagChannel.With(Bag{Items: UpTo(2000)}))
				if err != nil {
					s.t.Error(err)
				}
			}
		})
		countBags := func() (n int) {
			for e := range BagChannel.All(ada.World()) {
				if e.Owner() == world.Server {
					n++
				}
			}
			return n
		}
		s.until("the bags arrive", time.Minute, func() bool { return countBags() == bags })

		s.start()
		pieces := 0
		old.intercept.Store(new(func(name string, deliver func() ([]byte, error)) ([]byte, error) {
			if name == "transfer" {
				pieces++
			}
			return deliver()
		}))
		old.retire()
		s.until("the room moves", time.Minute, func() bool { return ada.Moves() == 1 && ada.Playing() })
		s.until("the old process stops", 3*time.Second, old.hasStopped)
		Expect(s.t, "the room took several pieces", pieces > 1, true)
		Expect(s.t, "the bags", countBags(), bags)
	})
}

func TestARoomThatCannotMoveDrains(t *testing.T) {
	simulate(t, func(s *site) {
		old := s.start()
		ada := old.join("ada", room.QuickPlay("fixed", nil))
		next := s.start()
		old.retire()
		s.advance(time.Second)
		Expect(s.t, "the old process is ready", old.CheckReady() == nil, false)

		old.ask("friend", room.ByCode(ada.Room().Code)).expectEnd(room.Locked)
		newcomer := old.join("newcomer", room.QuickPlay("fixed", nil))
		Expect(s.t, "the newcomer's process", s.hostOf(newcomer), next)
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		ExpectError(s.t, "a drain that runs out of time", old.Drain(ctx), context.DeadlineExceeded)

		ada.line.cut()
		ada.line.mend()
		s.advance(5 * time.Second)
		ada.expectToRun()
		s.must(ada.Close())
		s.until("the old process stops", time.Second, old.hasStopped)
	})
}

func TestARoomStaysIfTheNewBuildCannotTakeIt(t *testing.T) {
	for want, spoil := range map[string]func(*room.Config){
		"has no OnMoved":    func(c *room.Config) { c.Kinds[0].OnMoved = nil },
		"later minor":       func(c *room.Config) { c.Kinds[0].Game.Protocol = ProtocolWithEdges() },
		"another product":   func(c *room.Config) { c.Kinds[0].Game.Manifest.Content = "other files" },
		"this build does n": func(c *room.Config) { c.Data, c.Store = nil, nil },
		"cannot rebuild": func(c *room.Config) {
			c.Kinds[0].OnMoved = func(*session.Session) error { return errors.New("it cannot rebuild") }
		},
		"a bug in OnMoved": func(c *room.Config) {
			c.Kinds[0].OnMoved = func(*session.Session) error { panic("a bug in OnMoved") }
		},
	} {
		t.Run(want, func(t *testing.T) {
			simulate(t, func(s *site) {
				old := s.start()
				ada := old.join("ada", quickMatch())
				ada.do(earn)
				spoilt := s.start(spoil)
				old.retire()
				s.advance(5 * time.Second)
				ada.expectToRun()
				Expect(s.t, "the moves", ada.Moves(), 0)
				Expect(s.t, "the calls of OnLeave", spoilt.game.leaveCount(), 0)
				s.expectLog(want)

				sound := s.start()
				s.until("the old process stops", 2*time.Minute, old.hasStopped)
				Expect(s.t, "the process", s.hostOf(ada.awaitPlaying()), sound)
				Expect(s.t, "the coins", ada.do(countCoins), 1)
			})
		})
	}
}

func TestARoomMovesToALaterMinorVersion(t *testing.T) {
	simulate(t, func(s *site) {
		withGame := func(
			p *world.Protocol, config server.Config, onMoved func(*session.Session) error,
		) func(*room.Config) {
			rules := session.Game{Protocol: p, Server: func(*session.Session) server.Config { return config }}
			return func(c *room.Config) { c.Kinds = []room.Kind{{Name: "match", Game: rules, OnMoved: onMoved}} }
		}
		spawn := func(w *world.World, peer world.Peer) error {
			_, err := w.Spawn(peer, v0.BodyChannel.With(v0.Body{X: 3, Secret: 7}))
			return err
		}
		fillNewField := func(moved *session.Session) error {
			for _, body := range v1.BodyChannel.All(moved.World()) {
				body.Y = body.X + 1
			}
			return nil
		}
		old := s.start(withGame(v0.Protocol, server.Config{OnJoin: spawn}, func(*session.Session) error { return nil }))
		join := func(p *process, name string, protocol *world.Protocol) *room.Client {
			game := session.Game{Protocol: protocol, Client: client.Config{}}
			c, err := room.Join(game, p.address, quickMatch(), session.Options{PlayerName: name, Network: s.newLine()})
			s.must(err)
			return c
		}
		play := func(c *room.Client, moves int) {
			s.until("the client plays", 5*time.Second, func() bool {
				c.Update(time.Now())
				s.must(c.Err())
				return c.Playing() && c.Moves() == moves
			})
		}
		veteran := join(old, "veteran", v0.Protocol)
		play(veteran, 0)

		next := s.start(withGame(v1.Protocol, server.Config{}, fillNewField))
		s.advance(time.Second)
		// While both builds run, an updated client is given neither the veteran's open room nor a new one beside it.
		for _, name := range []string{"early", "earlier"} {
			early := join(old, name, v1.Protocol)
			play(early, 0)
			Expect(s.t, "the old server's rooms", old.counts().Rooms, 1)
			s.must(early.Close())
		}
		old.retire()
		play(veteran, 1)
		_, own := v0.BodyChannel.OwnedBy(veteran.World(), veteran.World().Local())
		Expect(s.t, "the veteran's body", *own, v0.Body{X: 3, Secret: 7})

		updated := join(next, "updated", v1.Protocol)
		play(updated, 0)
		_, seen := v1.BodyChannel.OwnedBy(updated.World(), veteran.World().Local())
		Expect(s.t, "the veteran as an updated client sees them", *seen, v1.Body{X: 3, Y: 4})
	})
}

// interruption is one way in which a move can go wrong.
type interruption struct {
	// call is the name of the old server's call at which it happens.
	call string
	// delivered says that it happens after the new server has answered that call.
	delivered bool
	// what is "the message is lost", "the cluster fails", "the old server dies" or "the new server dies".
	what string
}

// survives reports whether the room must outlive the interruption. It need not if the server that has it dies.
func (i interruption) survives() bool {
	isGivenUp := i.call == "commit"
	switch i.what {
	case "the old server dies":
		return isGivenUp
	case "the new server dies":
		return !isGivenUp && (i.call != "transfer" || !i.delivered)
	default:
		return true
	}
}

func TestAMoveIsInterruptedAtEachStepOnEachSide(t *testing.T) {
	faults := []string{"the message is lost", "the cluster fails", "the old server dies", "the new server dies"}
	for _, call := range []string{"offer", "transfer", "commit"} {
		for _, delivered := range []bool{false, true} {
			for _, what := range faults {
				i := interruption{call: call, delivered: delivered, what: what}
				t.Run(fmt.Sprintf("%+v", i), func(t *testing.T) { simulate(t, i.test) })
			}
		}
	}
}

func (i interruption) test(s *site) {
	old := s.start()
	players := []*player{old.join("ada", quickMatch()), old.join("bo", quickMatch())}
	id := players[0].Room().ID
	before := []identity{players[0].identity(), players[1].identity()}
	players[0].do(earnAndSave)
	players[0].do(earn)
	next := s.start()
	// The third server is too loaded to be chosen first. It tells the players if their room is lost.
	spare := s.start(oneWorker)
	for n := 0; len(spare.Rooms()) == 0; n++ {
		spare.join(fmt.Sprint("ballast", n), room.Create("fixed", room.Settings{}))
	}
	for _, p := range players {
		p.line.cut() // Reconnecting tells the players of the other servers.
		p.line.mend()
	}
	s.advance(6 * time.Second)

	var once sync.Once
	interrupted := make(chan struct{})
	old.intercept.Store(new(func(name string, deliver func() ([]byte, error)) (answer []byte, err error) {
		isFirst := false
		if name == i.call {
			once.Do(func() { isFirst = true })
		}
		if !isFirst {
			return deliver()
		}
		defer close(interrupted)
		return i.interrupt(s, old, next, deliver)
	}))
	old.retire()
	s.expectOneCopyFor(id, 8*time.Second)
	<-interrupted
	s.outage.Store(false)
	s.expectOneCopyFor(id, 40*time.Second)

	if !i.survives() {
		for _, p := range players {
			p.expectEnd(room.Lost)
		}
		Expect(s.t, "the saved coins", spare.join("ada", quickMatch()).do(countCoins), 1)
		return
	}
	for n, p := range players {
		p.expectToRun()
		Expect(s.t, "the player", p.identity(), before[n])
	}
	Expect(s.t, "the room has left the old server", s.hostOf(players[0]) != old, true)
	Expect(s.t, "the old server has stopped", old.hasStopped() || old.dead.Load(), true)
	Expect(s.t, "the coins", players[0].do(earnAndSave), 3)
}

// interrupt carries one call of the old server, and causes the fault.
func (i interruption) interrupt(
	s *site, old, next *process, deliver func() ([]byte, error),
) (answer []byte, err error) {
	if i.delivered {
		answer, err = deliver()
	} else if i.call == "commit" {
		time.Sleep(time.Millisecond) // The players are told of the move on another goroutine.
	}
	switch i.what {
	case "the message is lost":
		return nil, nil
	case "the cluster fails":
		s.outage.Store(true)
	case "the old server dies":
		old.dead.Store(true)
	case "the new server dies":
		next.dead.Store(true)
	}
	if i.delivered {
		return answer, err
	}
	return deliver()
}

// expectOneCopyFor lets time pass, and checks that a room never steps on two processes. A process that has died counts
// too, because a process that seems dead may only be cut off.
func (s *site) expectOneCopyFor(id string, d time.Duration) {
	s.t.Helper()
	steps := make([]int, len(s.processes))
	// order lists the processes in the order in which they have stepped the room.
	var order []int
	for end := time.Now().Add(d); time.Now().Before(end); s.advance(frame) {
		for n, p := range s.processes {
			before := steps[n]
			steps[n] = p.game.stepsOf(id)
			switch {
			case before == 0 || steps[n] == before || slices.Index(order, n) == len(order)-1 && len(order) > 0:
			case slices.Contains(order, n):
				s.t.Fatalf("%s stepped the room after %s had", p.address, s.processes[order[len(order)-1]].address)
			default:
				order = append(order, n)
			}
		}
	}
}
