package zone_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	v0 "github.com/netgen-go/netgen/runtime/internal/testing/evolution/v0"
	"github.com/netgen-go/netgen/runtime/world"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

// openDamaged starts a stored world in which one record has been changed. It returns the errors with which the
// lobby and the servers have ended.
func openDamaged(t *testing.T, dir, name string, change func([]byte) []byte) (*simulation, error) {
	sim := loadStoredWorld(t, dir, func(file string, data []byte) []byte {
		if file == name {
			return change(data)
		}
		return data
	})
	sim.protocol = v0.Protocol
	sim.configure = asFirstVersion
	sim.startLobby()
	west := sim.addNode()
	east := sim.addNode()
	sim.Advance(2 * time.Second)
	return sim, errors.Join(sim.lobbyErr, west.err, east.err)
}

func TestADamagedRecordIsNamedAndLeftAsItIs(t *testing.T) {
	cases := map[string]string{
		"world":   `key "world"`,
		"players": `key "players"`,
		"0-00":    `journal of zone "z0"`,
		"1-01":    `journal of zone "z1"`,
	}
	for name, named := range cases {
		sound, err := os.ReadFile("../../golden/zones2/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var damaged [][]byte
		for at := range sound {
			flipped := slices.Clone(sound)
			flipped[at] ^= 1 << (at % 8)
			damaged = append(damaged, flipped, sound[:at])
		}
		tooLong := append(slices.Clone(sound), 0)
		relabelledAsFormat1 := append([]byte{1}, sound[1:]...)
		for i, data := range append(damaged, tooLong, relabelledAsFormat1) {
			if i%5 != 0 && i > 8 && i < len(damaged)-8 {
				continue // A checksum treats all bytes in the middle alike, so a sample of them is enough.
			}
			sim, err := openDamaged(t, "zones2", name, func([]byte) []byte { return data })
			expectError(t, err, nil, named)
			if name == "world" || name == "players" {
				conn := sim.nats.Connect()
				var kept broker.Entry
				conn.Get(name, func(e broker.Entry, _ error) { kept = e })
				sim.Advance(10 * ms)
				conn.Poll()
				expect(t, "what is stored", kept.Value, data)
			}
		}
	}
}

func TestAWorldThatHasLostAKeyIsRefused(t *testing.T) {
	for _, key := range []string{"world", "players"} {
		_, err := openDamaged(t, "zones2", key, func([]byte) []byte { return nil })
		expectError(t, err, nil, fmt.Sprintf("the stored key %q has been lost", key))
	}
}

func TestAJournalThatHasLostAnEntryIsRefused(t *testing.T) {
	// The last entry is not tried, because its loss looks the same as a crash just before it was written.
	for i := range 8 {
		_, err := openDamaged(t, "zones", fmt.Sprintf("0-%02d", i), func([]byte) []byte { return nil })
		expectError(t, err, nil, `journal of zone "z0"`)
	}
}

func TestAnOldRecordThatNoServerCouldHaveWrittenIsRefused(t *testing.T) {
	cases := map[string]func(*record.Entry){
		"is to zone 700":       func(e *record.Entry) { e.Changes[0].To = 700 },
		"is to zone 0":         func(e *record.Entry) { e.Changes[0].To = 0 },
		"the world's clock is": func(e *record.Entry) { e.Changes[0].Tick = 1 << 40 },
		"is not of this zone":  func(e *record.Entry) { e.LastID = 1 << 60 },
		"a player numbered 0": func(e *record.Entry) {
			e.Changes[0].Step = record.Joined
			e.Changes[0].Players = []record.Player{{}}
		},
	}
	for want, spoil := range cases {
		sim, err := openDamaged(t, "zones", "0-08", func(data []byte) []byte {
			e, err := record.Decode(record.EntryCodec, data)
			spoil(&e)
			data, encodeErr := record.Encode(record.EntryCodec, e)
			if err != nil || encodeErr != nil {
				t.Fatal(err, encodeErr)
			}
			return data
		})
		expectError(t, err, nil, want)
		expect(t, "the other zone runs", sim.serverOf("z1") != nil, true)
	}
}

// FuzzStoredWorld plays a world of format 1, which has no checksums, with one record replaced.
func FuzzStoredWorld(f *testing.F) {
	files, _ := filepath.Glob("../../golden/zones/*")
	for i, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), data)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		sim, err := openDamaged(t, "zones", filepath.Base(files[int(which)%len(files)]), func([]byte) []byte {
			return data
		})
		for _, reported := range append(sim.reports, err) {
			if errors.Is(reported, world.ErrPanic) {
				t.Error(reported)
			}
		}
	})
}
