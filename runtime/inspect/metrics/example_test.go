package metrics_test

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/netgen-go/netgen/examples/hello/game"
	"github.com/netgen-go/netgen/runtime/inspect/metrics"
	"github.com/netgen-go/netgen/runtime/server"
)

func Example() {
	s, err := server.New(game.Protocol, server.Config{OnJoin: game.Join, Step: game.Step})
	if err != nil {
		panic(err)
	}
	if _, err := s.Local("Ada"); err != nil {
		panic(err)
	}
	var collector metrics.Collector
	collector.Watch(s.World())
	registry := prometheus.NewRegistry() // A real server serves the registry with promhttp.HandlerFor.
	registry.MustRegister(&collector)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Run(ctx) }()
	defer func() {
		stop()
		<-stopped
	}()

	families, err := registry.Gather()
	if err != nil {
		panic(err)
	}
	for _, family := range families {
		if family.GetName() == "netgen_players" {
			fmt.Println(family.GetName(), family.GetMetric()[0].GetGauge().GetValue())
		}
	}
	// Output: netgen_players 1
}
