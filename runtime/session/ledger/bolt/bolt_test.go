package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var books = [...]string{"small", "large", "match-logs"}

// sample returns the bytes of a store file with two books. The small book fits in an inline bucket. The large book has
// a branch page, and a record that spans several pages.
func sample(t testing.TB) []byte {
	path := filepath.Join(t.TempDir(), "server.db")
	s, err := Open(path)
	must(t, err)
	s.db.NoSync = true
	add := func(book, id, value string) {
		_, err := s.Add(t.Context(), book, id, []byte(value))
		must(t, err)
	}
	add("small", "empty", "")
	add("small", "coins", "10")
	add("large", "long", strings.Repeat("x", 5000))
	for i := range 12 {
		add("large", fmt.Sprint(i), strings.Repeat(fmt.Sprint(i%10), 400))
	}
	must(t, s.Close())
	return readFile(t, path)
}

func readFile(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// contents writes data to path, opens the file as a store, adds a record to each book, and returns every record as
// text. If Open refuses the file, contents checks that the error names the file and that the file is unchanged.
func contents(t testing.TB, path string, data []byte) (string, error) {
	must(t, os.WriteFile(path, data, 0o600))
	s, err := Open(path)
	if err != nil {
		if !strings.Contains(err.Error(), path) || !bytes.Equal(readFile(t, path), data) {
			t.Fatalf("the file was changed, or is not named in %q", err)
		}
		return "", err
	}
	defer func() { must(t, s.Close()) }()
	s.db.NoSync = true
	var all strings.Builder
	for _, book := range books {
		_, err := s.Add(t.Context(), book, "added", []byte("new"))
		must(t, err)
		must(t, s.Each(t.Context(), book, func(id string, value []byte) error {
			_, err := fmt.Fprintf(&all, "%s/%s=%s\n", book, id, value)
			return err
		}))
	}
	return all.String(), nil
}

func TestDamageIsAnErrorOrIsHarmless(t *testing.T) {
	whole := sample(t)
	path := filepath.Join(t.TempDir(), "server.db")
	want, err := contents(t, path, whole)
	must(t, err)
	refused := 0
	try := func(what string, data []byte) {
		got, err := contents(t, path, data)
		if err != nil {
			refused++
		} else if got != want {
			t.Fatalf("%s gave other records and no error", what)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	pageSize := os.Getpagesize()
	for start := 0; start < len(whole); start += pageSize {
		try(fmt.Sprint("a cut after ", start), whole[:start+100])
		blanked := bytes.Clone(whole)
		clear(blanked[start : start+pageSize])
		try(fmt.Sprint("a blank page at ", start), blanked)
		// Flip a bit in each byte of the page's header and first elements, and in a sample of the other bytes. An empty
		// page is skipped.
		isEmpty := bytes.Equal(blanked, whole)
		for i := 0; i < pageSize && !isEmpty; i++ {
			if i < 48 || random.IntN(200) == 0 {
				flipped := bytes.Clone(whole)
				flipped[start+i] ^= 1 << random.IntN(8)
				try(fmt.Sprint("a flip at ", start+i), flipped)
			}
		}
	}
	if refused < 200 {
		t.Errorf("only %d were refused, so the damage missed what matters", refused)
	}
}

func TestEachStoredFormatOpensAndIsCheckedOnceItIsAddedTo(t *testing.T) {
	for file, record := range map[string]string{"server.db": "match-logs/final={", "format2.db": "small/coins=10\n"} {
		path := filepath.Join(t.TempDir(), file)
		got, err := contents(t, path, readFile(t, "../../../../golden/session/"+file))
		if err != nil || !strings.Contains(got, record) {
			t.Fatalf("%s: %v\n%s", file, err, got)
		}
		added := readFile(t, path)
		if again, err := contents(t, path, added); err != nil || again != got {
			t.Errorf("%s, opened again: %v\n%s", file, err, again)
		}
		changed := bytes.ReplaceAll(added, []byte("addednew"), []byte("addedold"))
		if _, err := contents(t, path, changed); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s with a changed value: %v", file, err)
		}
	}
}

func TestAFileThatBboltHasGrownAndReusedPasses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.db")
	random := rand.New(rand.NewPCG(2, 2))
	for range 5 {
		s, err := Open(path)
		must(t, err)
		s.db.NoSync = true
		for range 400 {
			id := fmt.Sprintf("%d%0*d", random.Uint32(), random.IntN(500), 0)
			_, err := s.Add(t.Context(), books[random.IntN(2)], id, make([]byte, 1<<random.IntN(14)))
			must(t, err)
		}
		must(t, s.db.View(func(tx *bbolt.Tx) error { return <-tx.Check() }))
		must(t, s.Close())
	}
	must(t, checkFile(path))
}

func FuzzDamage(f *testing.F) {
	whole := sample(f)
	want, err := contents(f, filepath.Join(f.TempDir(), "server.db"), whole)
	must(f, err)
	f.Add(uint32(8202), []byte{0xFF, 0xFF})
	f.Fuzz(func(t *testing.T, at uint32, damage []byte) {
		data := bytes.Clone(whole)
		copy(data[int(at%uint32(len(data))):], damage)
		got, err := contents(t, filepath.Join(t.TempDir(), "server.db"), data)
		if err == nil && got != want {
			t.Error("it gave other records and no error")
		}
	})
}

func BenchmarkOpen(b *testing.B) {
	path := filepath.Join(b.TempDir(), "server.db")
	s, err := Open(path)
	must(b, err)
	s.db.NoSync = true
	for i := range 10_000 {
		_, err := s.Add(b.Context(), "match-logs", fmt.Sprint(i), make([]byte, 1000))
		must(b, err)
	}
	must(b, s.Close())
	for b.Loop() {
		s, err := Open(path)
		must(b, err)
		must(b, s.Close())
	}
}
