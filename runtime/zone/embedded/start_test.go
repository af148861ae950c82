package embedded_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

func TestAWorldOutlastsItsServerAndIsItsOwn(t *testing.T) {
	dir := t.TempDir()
	first := start(t, embedded.Options{Dir: dir})
	c := connect(t, nats.Options{URL: first.URL()})
	must(await(t, c, func(done func(uint64, error)) { c.Put("k", []byte("kept"), 0, 0, done) }))(t)
	_, err := embedded.Start(t.Context(), embedded.Options{Dir: dir})
	expectError(t, err, "another server is using")
	check(t, first.Close())
	url := start(t, embedded.Options{Dir: dir}).URL()
	for world, want := range map[string]string{"": "kept", "other": ""} {
		c := connect(t, nats.Options{URL: url, World: world})
		if got := getKey(t, c, "k"); string(got.Value) != want {
			t.Errorf("world %q has %q", world, got.Value)
		}
	}
}

func TestABadStartNamesItsCause(t *testing.T) {
	url := start(t, embedded.Options{Token: "s3/cret"}).URL()
	connect(t, nats.Options{URL: url})
	_, address, _ := strings.Cut(url, "@")
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	cases := map[string]embedded.Options{
		"needs a Token":   {Address: "0.0.0.0:0"},
		"must be such as": {Address: "4222"},
		"in use":          {Address: address},
		"director":        {Dir: file},
	}
	for text, o := range cases {
		o.Logger = quiet()
		_, err := embedded.Start(t.Context(), o)
		expectError(t, err, text)
	}
	plain := startWith(t, &server.Options{})
	badConnections := map[string]nats.Options{
		"Authorization": {URL: address},
		"no URL":        {},
		"hyphens":       {URL: url, World: "a.b"},
		"JetStream":     {URL: plain.ClientURL()},
		"-1 Replicas":   {URL: url, Replicas: -1},
	}
	for text, o := range badConnections {
		_, err := nats.Connect(t.Context(), o)
		expectError(t, err, text)
	}
}
