//go:build unix

package main

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/netgen-go/netgen/bench/load/steer"
	"github.com/netgen-go/netgen/bench/scale"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/world"
)

// runBots plays until standard input ends, which it does even if the server is killed.
func runBots(ctx context.Context, address string, count int) error {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	var bots sync.WaitGroup
	failures := make([]error, count)
	for i := range count {
		bots.Go(func() { failures[i] = runBot(ctx, address) })
		// Apart, so that their frames are spread over a tick as real players' are.
		time.Sleep(tick + tick/time.Duration(count))
	}
	bots.Wait()
	return errors.Join(failures...)
}

func runBot(ctx context.Context, address string) (failure error) {
	c, err := client.New(world.Compose(scale.Protocol, steer.Protocol), client.Config{Input: func(w *world.World) {
		for e := range steer.SteerCommand.Each(w) {
			t := w.Tick()
			failure = errors.Join(failure, steer.SteerCommand.Set(e, steer.Steer{
				Forward: float32(t/40%3) - 1, Yaw: float32(t % 720), Pitch: float32(t%50) / 4, Buttons: uint8(t / 20 % 4), Tick: uint16(t),
			}))
		}
	}})
	if err != nil {
		return err
	}
	c.Connect(quic.Dialer{Address: address})
	for frames := time.Tick(tick); ctx.Err() == nil && c.Err() == nil; <-frames {
		c.Update(time.Now())
	}
	return errors.Join(failure, c.Err(), c.Close())
}
