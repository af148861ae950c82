//go:build js

// Command web is the arena's client in a browser. It plays, and the page draws what it says.
package main

import (
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/browser"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
	"github.com/netgen-go/netgen/runtime/world"
)

type app struct {
	// page has the functions that the page offers.
	page    js.Value
	client  *client.Client
	network lag.Network
	scene   scene
}

func main() {
	a := &app{page: js.Global().Get("arena")}
	var err error
	a.client, err = client.New(game.Protocol, client.Config{Setup: a.scene.listen, Input: a.input, Step: game.NewMatch(a.report).Step, OnError: a.report})
	if err != nil {
		panic(err)
	}
	level, err := json.Marshal(newLevel())
	if err != nil {
		panic(err)
	}
	a.page.Set("level", string(level))
	w := a.client.World()
	a.offer("frame", func([]js.Value) string { return a.frame() })
	a.offer("connect", func(args []js.Value) string { return a.connect(args[0].String(), args[1].String()) })
	a.offer("say", func(args []js.Value) string { return problem(game.SayRPC.Send(w, game.Say{Text: args[0].String()})) })
	a.offer("rename", func(args []js.Value) string {
		return problem(game.RenameRPC.Send(w, game.Rename{Name: args[0].String()}))
	})
	a.offer("worsen", func(args []js.Value) string {
		a.network.Set(lag.Conditions{Lag: time.Duration(args[0].Int()) * time.Millisecond, Loss: args[1].Float() / 100})
		return ""
	})
	select {}
}

func (a *app) offer(name string, call func(args []js.Value) string) {
	a.page.Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return call(args) }))
}

func problem(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (a *app) report(err error) {
	if err != nil {
		a.scene.Events = append(a.scene.Events, event{Kind: "notice", Text: err.Error()})
	}
}

// connect tries WebTransport first, unless there is no address for it.
func (a *app) connect(joinAddress, socketURL string) string {
	var dialer transport.Dialer = websocket.Dialer{URL: socketURL}
	if a.scene.Transport = "WebSocket"; joinAddress != "" {
		a.scene.Transport = "WebTransport"
		dialer = transport.Fallback{First: browser.Dialer{Address: joinAddress}, Second: dialer, OnFallback: func(cause error) {
			a.scene.Transport = "WebSocket"
			a.scene.Events = append(a.scene.Events, event{Kind: "notice", Text: "Using a WebSocket: " + cause.Error()})
		}}
	}
	a.client.Connect(a.network.Dialer(dialer))
	return ""
}

func (a *app) input(w *world.World) {
	held := a.page.Call("controls")
	pointer := game.Vec{X: float32(held.Get("x").Float()), Y: float32(held.Get("y").Float())}
	for e := range game.ControlsCommand.Each(w) {
		a.report(game.ControlsCommand.Set(e, game.Controls{
			MoveX: int8(held.Get("moveX").Int()), MoveY: int8(held.Get("moveY").Int()), Aim: game.ShipChannel.Get(e).Pos.Bearing(pointer),
			Laser: held.Get("laser").Bool(), Rocket: held.Get("rocket").Bool(), Dash: held.Get("dash").Bool(),
		}))
	}
}

func (a *app) frame() string {
	a.client.Update(time.Now())
	a.scene.look(a.client)
	text, err := json.Marshal(&a.scene)
	a.scene.Events = a.scene.Events[:0]
	a.report(err)
	return string(text)
}
