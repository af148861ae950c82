package embedded_test

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/netgen-go/netgen/runtime/zone/embedded"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

// refusal returns the error from Connect. It fails the test if Connect keeps trying instead of failing at once.
func refusal(t *testing.T, o nats.Options) error {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	o.Logger = quiet()
	c, err := nats.Connect(ctx, o)
	if err == nil {
		c.Close()
	}
	check(t, ctx.Err())
	return err
}

// startLeaf runs a leaf node whose hub never answers, and returns the leaf's URL.
func startLeaf(t *testing.T, cluster string, jetStream bool) string {
	hub := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { check(t, hub.Close()) })
	remote := &server.RemoteLeafOpts{URLs: []*url.URL{{Scheme: "nats-leaf", Host: hub.Addr().String()}}}
	return startWith(t, &server.Options{
		ServerName: "edge",
		Cluster:    server.ClusterOpts{Name: cluster},
		JetStream:  jetStream,
		StoreDir:   t.TempDir(),
		LeafNode:   server.LeafNodeOpts{Remotes: []*server.RemoteLeafOpts{remote}},
	}).ClientURL()
}

func TestOneServerWithAClusterNameIsNoCluster(t *testing.T) {
	cases := map[string]string{
		"a leaf":          startLeaf(t, "", true),
		"a leaf with one": startLeaf(t, "site", true),
		"a server with no hub": startWith(t, &server.Options{
			Cluster:   server.ClusterOpts{Name: "alone"},
			JetStream: true,
			StoreDir:  t.TempDir(),
		}).ClientURL(),
	}
	for name, address := range cases {
		t.Run(name, func(t *testing.T) {
			checkLogs(t, connect(t, nats.Options{URL: address}))
			expectError(t, refusal(t, nats.Options{URL: address, World: "three", Replicas: 3}), "replicas > 1")
		})
	}
	expectError(t, refusal(t, nats.Options{URL: startLeaf(t, "", false)}), "JetStream")
}

func TestStorageThatWouldBreakAWorldIsRefused(t *testing.T) {
	address := start(t, embedded.Options{}).URL()
	nc := must(natsgo.Connect(address))(t)
	defer nc.Close()
	js := must(jetstream.New(nc))(t)
	worlds := 0
	newWorld := func() string {
		worlds++
		return fmt.Sprint("w", worlds)
	}
	badBuckets := map[string]jetstream.KeyValueConfig{
		"history of 5 would stretch every lease to 1m0s": {History: 5, LimitMarkerTTL: time.Minute},
		"cannot have a time to live":                     {},
		"older than 1h0m0s":                              {TTL: time.Hour, LimitMarkerTTL: time.Minute},
	}
	for want, config := range badBuckets {
		world := newWorld()
		config.Bucket = "netgen-" + world
		must(js.CreateKeyValue(t.Context(), config))(t)
		err := refusal(t, nats.Options{URL: address, World: world})
		expectError(t, err, "the bucket "+config.Bucket)
		expectError(t, err, want)
	}
	badStreams := map[string]jetstream.StreamConfig{
		"only the last 10 entries": {MaxMsgsPerSubject: 10},
		"entries of 4096 bytes":    {MaxMsgSize: 4096},
		"older than 1h0m0s":        {MaxAge: time.Hour},
		"drops its oldest":         {MaxBytes: 1 << 20},
		"retention":                {Retention: jetstream.InterestPolicy},
		"no_ack":                   {NoAck: true},
	}
	for want, config := range badStreams {
		world := newWorld()
		config.Name = "netgen-" + world
		config.Subjects = []string{"netgen." + world + ".journal.*"}
		must(js.CreateStream(t.Context(), config))(t)
		err := refusal(t, nats.Options{URL: address, World: world})
		expectError(t, err, "the stream "+config.Name)
		expectError(t, err, want)
	}

	// A longer history is accepted if the markers last no longer than the shortest lease.
	must(js.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{
		Bucket:         "netgen-world",
		History:        5,
		LimitMarkerTTL: time.Second,
	}))(t)
	checkKeys(t, connect(t, nats.Options{URL: address}))
}
