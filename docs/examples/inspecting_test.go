package examples

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect"
	"github.com/netgen-go/netgen/runtime/inspect/metrics"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	"github.com/netgen-go/netgen/runtime/server"
)

func Example_inspector() {
	s, err := server.New(Protocol, server.Config{OnJoin: Join, Step: Step})
	check(err)
	var inspector inspect.Inspector
	inspector.Watch(s.World())

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	pageURL, err := inspector.Serve(ctx, 0) // open it while the server runs
	check(err)
	fmt.Println(strings.HasPrefix(pageURL, "http://127.0.0.1:"))
	// Output: true
}

func Example_recording() {
	_, c, network := connect(server.Config{OnJoin: Join, Step: Step}, client.Config{Input: runRight})
	var saved bytes.Buffer // or a file
	recorder, err := recording.Start(c.World(), &saved)
	check(err)
	network.Advance(3 * time.Second)
	check(recorder.Close())

	file, err := recording.Open(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	check(err)
	playback, err := file.Play(Protocol, client.Config{})
	check(err)
	check(playback.SeekTo(2 * time.Second))
	for _, runner := range RunnerChannel.All(playback.Client().World()) {
		fmt.Printf("after two seconds the runner is at %.0f\n", runner.X)
	}
	// Output: after two seconds the runner is at 16
}

func Example_metrics() {
	s, err := server.New(Protocol, server.Config{})
	check(err)
	var collector metrics.Collector
	collector.Watch(s.World())

	registry := prometheus.NewRegistry() // serve it with promhttp.HandlerFor
	fmt.Println(registry.Register(&collector))
	// Output: <nil>
}
