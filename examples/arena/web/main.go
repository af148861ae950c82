//go:build js

// Command web is the arena's client in a browser. It runs the game and its netcode,
// and gives the page's JavaScript a scene to draw on each frame.
package main

import (
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/examples/arena/explain"
	"github.com/netgen-go/netgen/examples/arena/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/browser"
	"github.com/netgen-go/netgen/runtime/transport/lag"
	"github.com/netgen-go/netgen/runtime/transport/websocket"
	"github.com/netgen-go/netgen/runtime/world"
)

// app connects the game's client to the page.
type app struct {
	// page is the JavaScript object window.arena. The page and this program each put their functions on that object.
	page   js.Value
	client *client.Client
	// network adds the lag and the loss that the page's sliders ask for.
	network lag.Network
	scene   scene
	name    pilotName
}

func main() {
	a := &app{page: js.Global().Get("arena")}
	var err error
	a.client, err = client.New(game.Protocol, client.Config{
		Setup:   a.scene.listen,
		Input:   a.input,
		Step:    game.NewMatch(a.report).Step,
		OnError: a.report,
	})
	if err != nil {
		panic(err)
	}
	level, err := json.Marshal(newLevel())
	if err != nil {
		panic(err)
	}
	a.page.Set("level", string(level))
	a.exportFunctions()
	select {} // The page can call the exported functions only while main is running.
}

// exportFunctions lets the page call this program.
func (a *app) exportFunctions() {
	a.export("frame", func([]js.Value) string {
		return a.frame()
	})
	a.export("connect", func(args []js.Value) string {
		a.connect(args[0].String(), args[1].String())
		return ""
	})
	a.export("say", func(args []js.Value) string {
		return a.say(args[0].String())
	})
	a.export("rename", func(args []js.Value) string {
		a.name = pilotName{wanted: strings.TrimSpace(args[0].String())}
		return ""
	})
	a.export("worsen", func(args []js.Value) string {
		addedLag := time.Duration(args[0].Int()) * time.Millisecond
		lossPercent := args[1].Float()
		a.network.Set(lag.Conditions{Lag: addedLag, Loss: lossPercent / 100})
		return ""
	})
}

func (a *app) export(name string, call func(args []js.Value) string) {
	a.page.Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return call(args) }))
}

// report logs an error to the browser's console. It also tells the player if the error is a rate limit, which is
// the only error that the player can do something about.
func (a *app) report(err error) {
	if err == nil {
		return
	}
	slog.Warn("arena", "error", err)
	if errors.Is(err, protocol.RateLimited) {
		a.scene.notify(explain.Unsent(err))
	}
}

// say sends a line of chat. It returns "", or the reason why the line was not sent.
func (a *app) say(text string) string {
	if a.client.State() != client.Connected {
		return explain.Unsent(protocol.NotConnected)
	}
	return explain.Unsent(game.SayRPC.Send(a.client.World(), game.Say{Text: text}))
}

// connect tries WebTransport at joinAddress, and falls back to a WebSocket.
// If joinAddress is empty, it goes straight to the WebSocket.
func (a *app) connect(joinAddress, socketURL string) {
	var dialer transport.Dialer = websocket.Dialer{URL: socketURL}
	a.scene.Transport = "WebSocket"
	if joinAddress != "" {
		a.scene.Transport = "WebTransport"
		dialer = transport.Fallback{
			First:      browser.Dialer{Address: joinAddress},
			Second:     dialer,
			OnFallback: a.noteFallback,
		}
	}
	a.client.Connect(a.network.Dialer(dialer))
}

func (a *app) noteFallback(cause error) {
	a.scene.Transport = "WebSocket"
	slog.Info("arena: using a WebSocket, since WebTransport failed", "cause", cause)
}

// input is the client's Input callback. It turns the controls that the page reads into the ship's command.
func (a *app) input(w *world.World) {
	controls := a.page.Call("controls")
	move := vecOf(controls.Get("move"))
	aim := controls.Get("aim")
	for e := range game.ControlsCommand.Each(w) {
		// A mouse aims at a point on the floor, and a touch stick aims in a direction.
		aimFrom := game.ShipChannel.Get(e).Pos
		if aim.Get("isDirection").Bool() {
			aimFrom = game.Vec{}
		}
		a.report(game.ControlsCommand.Set(e, game.Controls{
			MoveX:  int8(move.X),
			MoveY:  int8(move.Y),
			Aim:    aimFrom.Bearing(vecOf(aim)),
			Laser:  controls.Get("laser").Bool(),
			Rocket: controls.Get("rocket").Bool(),
			Dash:   controls.Get("dash").Bool(),
		}))
	}
}

func vecOf(v js.Value) game.Vec {
	return game.Vec{X: float32(v.Get("x").Float()), Y: float32(v.Get("y").Float())}
}

// frame updates the client, and returns the scene to draw as JSON.
func (a *app) frame() string {
	now := time.Now()
	stateBefore := a.client.State()
	a.client.Update(now)
	switch state := a.client.State(); {
	case state == client.Connected:
		err := a.name.update(a.client.World(), now)
		a.scene.notify(explain.Unsent(err))
	case state == client.Disconnected && stateBefore != state:
		slog.Warn("arena: disconnected", "error", a.client.Err())
	}

	a.scene.update(a.client)
	text, err := json.Marshal(&a.scene)
	a.scene.Events = a.scene.Events[:0]
	a.report(err)
	return string(text)
}
