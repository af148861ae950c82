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
	"github.com/netgen-go/netgen/runtime/world"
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

// contents returns each record of a book as "id=value", in the order of committing.
func contents(t *testing.T, book ledger.Book[int]) (all []string) {
	must(t, book.Each(t.Context(), func(id string, n int) { all = append(all, fmt.Sprint(id, "=", n)) }))
	return all
}

func TestEachIDIsWrittenOnceAndBooksAreApart(t *testing.T) {
	for name, store := range map[string]ledger.Store{
		"memory": &ledger.Memory{},
		"bolt":   open(t, filepath.Join(t.TempDir(), "db")),
	} {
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
		got := fmt.Sprint(outcomes, contents(t, state), inOther, contents(t, logs))
		if got != "[true true false] [b=0 a=1] false []" {
			t.Errorf("%s: %s", name, got)
		}
		canceled, cancel := context.WithCancel(t.Context())
		cancel()
		_, noID := state.Commit(t.Context(), "", 1)
		_, err = state.Commit(canceled, "c", 1)
		if noID == nil || !errors.Is(err, context.Canceled) || len(contents(t, state)) != 2 {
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
		err = db.Update(func(tx *bbolt.Tx) error {
			b, _ := tx.CreateBucket([]byte(bucket))
			return b.Put([]byte("format"), []byte("3"))
		})
		must(t, errors.Join(err, db.Close()))
	}
	open(t, filepath.Join(dir, "busy"))
	for name, want := range map[string]error{
		"text":    bolt.ErrFormat,
		"foreign": bolt.ErrFormat,
		"newer":   bolt.ErrFormat,
		"busy":    bolt.ErrInUse,
	} {
		if _, err := bolt.Open(filepath.Join(dir, name)); !errors.Is(err, want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMisuseAndPanicsAreErrors(t *testing.T) {
	_, noStore := ledger.ServerState[int](nil, session.CommunityDedicated())
	_, zeroCommit := ledger.Book[int]{}.Commit(t.Context(), "a", 1)
	_, _, zeroGet := ledger.Book[int]{}.Get(t.Context(), "a")
	zeroEach := ledger.Book[int]{}.Each(t.Context(), func(string, int) {})
	for _, err := range []error{noStore, zeroCommit, zeroGet, zeroEach} {
		if !strings.Contains(fmt.Sprint(err), "store") {
			t.Errorf("with no store: %v", err)
		}
	}
	for _, store := range []ledger.Store{&ledger.Memory{}, open(t, filepath.Join(t.TempDir(), "db"))} {
		book, _ := ledger.ServerState[int](store, session.CommunityDedicated())
		if book.Each(t.Context(), nil) == nil || store.Each(t.Context(), "book", nil) == nil {
			t.Errorf("%T took a nil function", store)
		}
		for _, id := range []string{"before a panic", "after one"} {
			_, err := book.Commit(t.Context(), id, 1)
			must(t, err)
			if err := book.Each(t.Context(), func(string, int) { panic("oops") }); !errors.Is(err, world.ErrPanic) {
				t.Errorf("%T: got %v", store, err)
			}
		}
	}
}

// writerVariable is the environment variable that gives TestWriter the path of its store.
const writerVariable = "LEDGER_TEST_WRITER"

// TestWriter is the child process of TestAKillInMidCommitLosesAndDoublesNothing. It commits numbered records, always
// starting from 0, and prints the number of each record that was new.
func TestWriter(t *testing.T) {
	if os.Getenv(writerVariable) == "" {
		t.Skip("it runs only as a child process")
	}
	book, _ := ledger.Progression[int](open(t, os.Getenv(writerVariable)), session.FreeHost())
	for n := range 100_000 {
		added, err := book.Commit(t.Context(), strconv.Itoa(n), n)
		must(t, err)
		if added {
			fmt.Println(n)
		}
	}
}

func TestAKillInMidCommitLosesAndDoublesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	random := rand.New(rand.NewPCG(1, 1))
	acknowledged := map[int]bool{}
	for range 15 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWriter$")
		writer.Env = append(os.Environ(), writerVariable+"="+path)
		out, err := writer.StdoutPipe()
		must(t, errors.Join(err, writer.Start()))
		lines := bufio.NewScanner(out)
		linesUntilKill := 1 + random.IntN(20)
		for lines.Scan() {
			n, err := strconv.Atoi(lines.Text())
			if err != nil || acknowledged[n] {
				t.Fatalf("the writer said %q, which is not a new record", lines.Text())
			}
			acknowledged[n] = true
			linesUntilKill--
			if linesUntilKill == 0 {
				must(t, writer.Process.Kill())
			}
		}
		if writer.Wait() == nil {
			t.Fatal("the writer was not killed")
		}
	}
	book, _ := ledger.Progression[int](open(t, path), session.FreeHost())
	for n, record := range contents(t, book) {
		delete(acknowledged, n)
		if record != fmt.Sprint(n, "=", n) {
			t.Fatalf("record %d is %s", n, record)
		}
	}
	if len(acknowledged) > 0 {
		t.Errorf("lost: %v", acknowledged)
	}
}

func TestOnlyAPlayersOwnFilesAreSynced(t *testing.T) {
	for file, want := range map[string]bool{
		"saves/slot1.sav":       true,
		`Saves\Deep\Slot2.SAV`:  true,
		"./settings":            true,
		"savesbackup/a":         false,
		"other/saves/a":         false,
		"saves/debug.LOG":       false,
		"saves/server/state.db": false,
		"saves/../server.db":    false,
		"../saves/a":            false,
		"/saves/a":              false,
		`C:\saves\a`:            false,
		"":                      false,
	} {
		if ledger.DefaultCloudPolicy().Eligible(file) != want {
			t.Errorf("%q: want %v", file, want)
		}
	}
	if (ledger.CloudPolicy{Allow: []string{"*"}, Exclude: []string{"[secret"}}).Eligible("secret") {
		t.Error("a malformed exclusion let a file through")
	}
}
