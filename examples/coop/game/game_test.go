package game

import (
	"errors"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/world"
)

func TestWeaponIDs(t *testing.T) {
	const hashesToZero = "\xcc\x24\x31\xc4"
	for name, want := range map[string]uint32{"": 0, "a": 0xe40c292c, "foobar": 0xbf9cf968, hashesToZero: 1} {
		if got := uint32(WeaponIDOf(name)); got != want {
			t.Errorf("%q: got %#x, want %#x", name, got, want)
		}
	}
}

func TestTheCommandsTextForm(t *testing.T) {
	var in Player
	err := PlayerCommand.ParseText(&in, []byte("1|0|0|512|41|7|4|0.5|-1|132.5|-8|False|False|True|True|0|1"))
	if err != nil || in.LookYaw != 132.5 || PlayerCommand.Validate(&in) == nil {
		t.Errorf("an interaction with no target: %+v, %v", in, err)
	}
}

// solo is a single-player match.
type solo struct {
	server   *server.Server
	survivor world.Entity
	// kickReason is empty until the match kicks the player.
	kickReason string
}

func newSolo(t *testing.T) *solo {
	s := &solo{}
	match := &Match{
		Kick:   func(_ world.Peer, reason string) { s.kickReason = reason },
		Report: func(err error) { t.Error(err) },
	}
	config := server.Config{Setup: match.Setup, OnJoin: match.Join, Step: match.Step, OnError: match.Report}
	var err error
	s.server, err = server.New(Protocol, config)
	if err != nil {
		t.Fatal(err)
	}
	DamageRPC.Handle(s.server.World(), func(world.Call, Damage) {})
	player, err := s.server.Local("")
	if err != nil {
		t.Fatal(err)
	}
	s.survivor = SurvivorOf(s.server.World(), player)
	return s
}

func (s *solo) wait(ticks int) {
	for range ticks {
		s.server.Tick()
	}
}

func TestImpossibleShotsDoNoDamageAndEndInAKick(t *testing.T) {
	for reason, shot := range map[string]struct{ from, target Vec3 }{
		"from further than anyone can move": {from: Vec3{X: 20}, target: Vec3{X: 25}},
		"beyond its range":                  {target: Vec3{X: 90}},
	} {
		s := newSolo(t)
		target, _ := Walker.Spawn(s.server.World(), world.Server, TransformChannel.With(Transform{Pos: shot.target}))
		for range maxStrikes {
			err := HitRPC.SendAbout(s.survivor, Hit{Target: target.ID(), From: shot.from})
			if err != nil || s.kickReason != "" {
				t.Fatalf("%v, or kicked early for %q", err, s.kickReason)
			}
			s.wait(20)
		}
		if !strings.HasSuffix(s.kickReason, reason) || HealthChannel.Get(target).Points != 100 {
			t.Errorf("kicked for %q, want %q", s.kickReason, reason)
		}
	}
}

func TestCrafting(t *testing.T) {
	s := newSolo(t)
	w := s.server.World()
	var doneAt world.Tick
	CraftRPC.Call(w, Craft{Item: "grip"}).Then(func(promise Promise, err error) {
		if err != nil {
			t.Error(err)
		}
		doneAt = promise.DoneAt
	})
	second := CraftRPC.Call(w, Craft{Item: "stock"})
	s.wait(200)

	if items := InventoryChannel.Get(s.survivor).Items; doneAt != 181 || items[0] != "grip" {
		t.Errorf("done at %d with %v", doneAt, items)
	}
	if _, err := second.Result(); !errors.Is(err, protocol.Refused) {
		t.Errorf("the second request got %v", err)
	}
}
