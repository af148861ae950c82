package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/netgen-go/netgen/runtime/session/ledger"
)

func TestOfRacingReplacementsExactlyOneWinsAndLasts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "players.db")
	var revision uint64
	for round := range 3 {
		store, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var winners atomic.Int32
		var racers sync.WaitGroup
		for range 20 {
			racers.Go(func() {
				_, err := store.Replace(t.Context(), "ada", fmt.Appendf(nil, "coins of round %d", round), revision)
				if err == nil {
					winners.Add(1)
				} else if !errors.Is(err, ledger.ErrConflict) {
					t.Error(err)
				}
			})
		}
		racers.Wait()

		_, addErr := store.Add(t.Context(), "book", fmt.Sprint(round), []byte("written once"))
		var value []byte
		value, revision, err = store.Load(t.Context(), "ada")
		err = errors.Join(err, addErr, store.Close())
		if winners.Load() != 1 || string(value) != fmt.Sprint("coins of round ", round) || err != nil {
			t.Fatalf("round %d had %d winners, and left %q and %v", round, winners.Load(), value, err)
		}
	}

	file, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.ReplaceAll(file, []byte("coins of round 2"), []byte("coins of round 9")), 0o600)
	}
	if _, openErr := Open(path); err != nil || !errors.Is(openErr, ErrDamaged) {
		t.Errorf("a changed record gave %v and %v", err, openErr)
	}
}

func TestTheGoldenStoreOfPlayersOpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "players.db")
	must(t, os.WriteFile(path, readFile(t, "../../../../golden/rooms/players.db"), 0o600))
	store, err := Open(path)
	must(t, err)
	value, revision, err := store.Load(t.Context(), "player/ada")
	must(t, errors.Join(err, store.Close()))
	if string(value) != `{"format":1,"data":{"Coins":2}}` || revision != 2 {
		t.Errorf("got %s at revision %d", value, revision)
	}
}
