package ledger_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/session/ledger"
	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *bolt.Store {
	store, err := bolt.Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func contents(t *testing.T, book ledger.Book[int]) (all []string) {
	must(t, book.Each(t.Context(), func(id string, n int) { all = append(all, fmt.Sprint(id, "=", n)) }))
	return all
}

func TestEachIDIsWrittenOnceAndBooksAreApart(t *testing.T) {
	for name, store := range map[string]ledger.Store{"memory": &ledger.Memory{}, "bolt": open(t, filepath.Join(t.TempDir(), "db"))} {
		state, _ := ledger.ServerState[int](store, session.CommunityDedicated())
		logs, _ := ledger.MatchLogs[int](store, session.CompetitiveDedicated())
		var outcomes []bool
		for i, id := range []string{"b", "a", "b"} {
			added, err := state.Commit(t.Context(), id, i)
			must(t, err)
			outcomes = append(outcomes, added)
		}
		_, inOther, err := logs.Get(t.Context(), "a")
		must(t, err)
		if got := fmt.Sprint(outcomes, contents(t, state), inOther, contents(t, logs)); got != "[true true false] [b=0 a=1] false []" {
			t.Errorf("%s: %s", name, got)
		}
		canceled, cancel := context.WithCancel(t.Context())
		cancel()
		_, noID := state.Commit(t.Context(), "", 1)
		if _, err := state.Commit(canceled, "c", 1); noID == nil || !errors.Is(err, context.Canceled) || len(contents(t, state)) != 2 {
			t.Errorf("%s: with no ID %v, and canceled %v", name, noID, err)
		}
	}
}

func TestEachBookRefusesTheWrongTopology(t *testing.T) {
	_, progression := ledger.Progression[int](nil, session.CommunityDedicated())
	_, state := ledger.ServerState[int](nil, session.FreeHost())
	_, logs := ledger.MatchLogs[int](nil, session.FreeHost())
	for _, err := range []error{progression, state, logs} {
		if !errors.Is(err, ledger.ErrWrongTopology) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFileThatIsNotOursIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "text"), []byte(strings.Repeat("not a database\n", 2000)), 0o600))
	for name, bucket := range map[string]string{"foreign": "theirs", "newer": "netgen"} {
		db, err := bbolt.Open(filepath.Join(dir, name), 0o600, nil)
		must(t, err)
		must(t, errors.Join(db.Update(func(tx *bbolt.Tx) error {
			b, _ := tx.CreateBucket([]byte(bucket))
			return b.Put([]byte("format"), []byte("2"))
		}), db.Close()))
	}
	open(t, filepath.Join(dir, "busy"))
	for name, want := range map[string]error{"text": bolt.ErrFormat, "foreign": bolt.ErrFormat, "newer": bolt.ErrFormat, "busy": bolt.ErrInUse} {
		if _, err := bolt.Open(filepath.Join(dir, name)); !errors.Is(err, want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

const writerVariable = "LEDGER_TEST_WRITER"

// TestWriter is the other process of the next test. It commits from the first award on, and says which it has added.
func TestWriter(t *testing.T) {
	if os.Getenv(writerVariable) == "" {
		t.Skip("it runs only as a child process")
	}
	book, _ := ledger.Progression[int](open(t, os.Getenv(writerVariable)), session.FreeHost())
	for n := range 100_000 {
		added, err := book.Commit(t.Context(), strconv.Itoa(n), n)
		if must(t, err); added {
			fmt.Println(n)
		}
	}
}

func TestAKillInMidCommitLosesAndDoublesNothing(t *testing.T) {
	path, random, acknowledged := filepath.Join(t.TempDir(), "db"), rand.New(rand.NewPCG(1, 1)), map[int]bool{}
	for range 15 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWriter$")
		writer.Env = append(os.Environ(), writerVariable+"="+path)
		out, err := writer.StdoutPipe()
		must(t, errors.Join(err, writer.Start()))
		for lines, left := bufio.NewScanner(out), 1+random.IntN(20); lines.Scan(); {
			n, err := strconv.Atoi(lines.Text())
			if err != nil || acknowledged[n] {
				t.Fatalf("the writer said %q, which is no new award", lines.Text())
			}
			acknowledged[n] = true
			if left--; left == 0 {
				must(t, writer.Process.Kill())
			}
		}
		if writer.Wait() == nil {
			t.Fatal("the writer was not killed")
		}
	}
	book, _ := ledger.Progression[int](open(t, path), session.FreeHost())
	for n, record := range contents(t, book) {
		if delete(acknowledged, n); record != fmt.Sprint(n, "=", n) {
			t.Fatalf("record %d is %s", n, record)
		}
	}
	if len(acknowledged) > 0 {
		t.Errorf("lost: %v", acknowledged)
	}
}

func TestOnlyAPlayersOwnFilesAreSynced(t *testing.T) {
	for file, want := range map[string]bool{
		"saves/slot1.sav": true, `Saves\Deep\Slot2.SAV`: true, "./settings": true, "savesbackup/a": false, "other/saves/a": false,
		"saves/debug.LOG": false, "saves/server/state.db": false, "saves/../server.db": false, "../saves/a": false, "/saves/a": false, `C:\saves\a`: false, "": false,
	} {
		if ledger.DefaultCloudPolicy().Eligible(file) != want {
			t.Errorf("%q: want %v", file, want)
		}
	}
	if (ledger.CloudPolicy{Allow: []string{"*"}, Exclude: []string{"[secret"}}).Eligible("secret") {
		t.Error("a malformed exclusion let a file through")
	}
}
