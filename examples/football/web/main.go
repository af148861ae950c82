//go:build js

// Command web is the game's client in a browser. It runs the game and its netcode, and gives the page's JavaScript a
// scene to draw on each frame.
package main

import (
	"encoding/json"
	"log/slog"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/examples/football/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
	"github.com/netgen-go/netgen/runtime/world"
)

func main() {
	// The page and this program each put their half of the interface on the JavaScript object window.football.
	page := js.Global().Get("football")
	c, err := client.New(game.Protocol, client.Config{
		Setup:      game.SetupClient,
		Input:      func(w *world.World) { steer(w, page.Call("controls")) },
		Step:       game.Step,
		InputDelay: page.Get("inputDelay").Int(),
	})
	if err != nil {
		panic(err)
	}
	var network lag.Network
	c.Connect(network.Dialer(websocket.Dialer{URL: page.Get("socketURL").String()}))

	page.Set("sizes", toJSON(newSizes()))
	page.Set("frame", js.FuncOf(func(js.Value, []js.Value) any {
		wasDisconnected := c.State() == client.Disconnected
		c.Update(time.Now())
		if c.State() == client.Disconnected && !wasDisconnected {
			slog.Warn("football: disconnected", "error", c.Err())
		}
		return toJSON(newScene(c))
	}))
	page.Set("worsen", js.FuncOf(func(_ js.Value, args []js.Value) any {
		addedLag := time.Duration(args[0].Int()) * time.Millisecond
		lossPercent := args[1].Float()
		network.Set(lag.Conditions{Lag: addedLag, Loss: lossPercent / 100})
		return nil
	}))
	select {} // The page can call these functions only while main is running.
}

// steer turns the controls that the page has read into the command of the player's car.
func steer(w *world.World, controls js.Value) {
	for car := range game.ControlsCommand.Each(w) {
		err := game.ControlsCommand.Set(car, game.Controls{
			Throttle: int8(controls.Get("throttle").Int()),
			Steer:    float32(controls.Get("steer").Float()),
			Boost:    controls.Get("boost").Bool(),
		})
		if err != nil {
			slog.Warn("football: the controls were refused", "error", err)
		}
	}
}

func toJSON[T sizes | scene](v T) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}
