package embedded_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

func TestADamagedFileOfTheStoreIsNamedAndLeftAsItIs(t *testing.T) {
	dir := t.TempDir()
	first := start(t, embedded.Options{Dir: dir})
	c := connect(t, nats.Options{URL: first.URL()})
	must(await(t, c, func(done func(uint64, error)) { c.Put("k", []byte("kept"), 0, 0, done) }))(t)
	must(await(t, c, func(done func(uint64, error)) { c.Append("0", []byte("kept"), 0, done) }))(t)
	check(t, first.Close())

	files := must(fs.Glob(os.DirFS(dir), "jetstream/*/streams/*/msgs/*.blk"))(t)
	if len(files) != 2 {
		t.Fatalf("the messages are in %v", files)
	}
	for _, name := range append(files, "checksums.json") {
		path := filepath.Join(dir, name)
		sound := string(must(os.ReadFile(path))(t))
		altered := strings.NewReplacer("kept", "kapt", `"version":1`, `"version":3`).Replace(sound)
		for _, damaged := range []string{"", sound[:len(sound)/2], altered} {
			check(t, os.WriteFile(path, []byte(damaged), 0o600))
			_, err := embedded.Start(t.Context(), embedded.Options{Dir: dir, Logger: quiet()})
			expectError(t, err, path)
			if string(must(os.ReadFile(path))(t)) != damaged {
				t.Errorf("%s was changed", name)
			}
		}
		check(t, os.WriteFile(path, []byte(sound), 0o600))
	}

	c = connect(t, nats.Options{URL: start(t, embedded.Options{Dir: dir}).URL()})
	if got := getKey(t, c, "k"); string(got.Value) != "kept" {
		t.Errorf("once it is mended the key has %q", got.Value)
	}
	// A copy of a running server's directory is the same as what a crash leaves behind. It must open.
	must(await(t, c, func(done func(uint64, error)) { c.Put("later", nil, 0, 0, done) }))(t)
	crashed := t.TempDir()
	check(t, os.CopyFS(crashed, os.DirFS(dir)))
	start(t, embedded.Options{Dir: crashed})
}

// storeWith returns a directory that has one NATS file with the given content, and the given checksums file.
func storeWith(t *testing.T, content string, list []byte) string {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "jetstream"), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "jetstream", "note"), []byte(content), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "checksums.json"), list, 0o600))
	return dir
}

func TestVersion1OfTheChecksumsIsRead(t *testing.T) {
	golden := must(os.ReadFile("../../../golden/nats-checksums.json"))(t)
	start(t, embedded.Options{Dir: storeWith(t, "123456789", golden)})
	_, err := embedded.Start(t.Context(), embedded.Options{Dir: storeWith(t, "123456780", golden)})
	expectError(t, err, "note has changed")
}
