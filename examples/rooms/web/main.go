//go:build js

// Command web is the game's client in a browser. It asks for rooms and runs the netcode, and gives the page's
// JavaScript a scene to draw on each frame.
package main

import (
	"encoding/json"
	"errors"
	"log/slog"
	"syscall/js"
	"time"

	"github.com/netgen-go/netgen/examples/rooms/game"
	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
	"github.com/netgen-go/netgen/runtime/session"
	"github.com/netgen-go/netgen/runtime/world"
)

// app connects the game's client to the page.
type app struct {
	// page is the JavaScript object window.rooms. The page and this program each put their functions on that object.
	page js.Value
	// client is nil while the player is in the lobby.
	client *room.Client
	// notice is what the player is told in the next scene, such as why a request was refused.
	notice string
}

func main() {
	a := &app{page: js.Global().Get("rooms")}
	a.export("frame", func([]js.Value) any { return a.frame() })
	a.export("join", func(args []js.Value) any {
		a.join(args[0].String())
		return nil
	})
	a.export("leave", func([]js.Value) any {
		a.leave()
		return nil
	})
	a.export("bank", func([]js.Value) any {
		a.bank()
		return nil
	})
	a.export("list", func(args []js.Value) any {
		// A function that JavaScript calls must not wait, so the page is called back.
		go func() { args[1].Invoke(encode(list(args[0].String()))) }()
		return nil
	})
	select {} // The page can call the exported functions only while main is running.
}

func (a *app) export(name string, call func(args []js.Value) any) {
	a.page.Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return call(args) }))
}

// join asks for the room that a [wish] in JSON describes.
func (a *app) join(text string) {
	a.leave()
	var asked wish
	err := json.Unmarshal([]byte(text), &asked)
	if err == nil {
		coins := session.Game{Protocol: game.Protocol, Client: client.Config{Input: a.input, Step: game.Step}}
		options := session.Options{PlayerName: asked.Player, Credential: asked.Device}
		a.client, err = room.Join(coins, asked.Address, asked.request(), options)
	}
	a.notice = explain(err)
}

func (a *app) leave() {
	if a.client != nil {
		report(a.client.Close())
	}
	a.client = nil
}

// bank asks the server to save the coins that the player carries. The new total arrives in the player's Purse.
func (a *app) bank() {
	if a.client != nil && a.client.Playing() {
		game.BankRPC.Call(a.client.World(), game.Bank{}).Then(func(_ game.Banked, err error) {
			// A server that the room has left sends no reply, but the coins have gone with the room.
			if !errors.Is(err, room.Moved) {
				a.notice = explain(err)
			}
		})
	}
}

// input is the client's Input callback. It turns the keys that the page reads into the runner's command.
func (a *app) input(w *world.World) {
	stick := a.page.Call("stick")
	for e := range game.StickCommand.Each(w) {
		report(game.StickCommand.Set(e, game.Stick{X: int8(stick.Get("x").Int()), Y: int8(stick.Get("y").Int())}))
	}
}

// frame updates the client, and returns the scene to draw as JSON.
func (a *app) frame() string {
	if a.client != nil {
		a.client.Update(time.Now())
		if err := a.client.Err(); err != nil {
			a.leave()
			a.notice = explain(err)
		}
	}
	s := sceneOf(a.client)
	s.Notice = a.notice
	a.notice = ""
	return encode(s)
}

// explain returns the words in which a player is told of an error, or "" if err is nil.
func explain(err error) string {
	refusal, isRefusal := errors.AsType[*protocol.Refusal](err)
	switch {
	case err == nil:
		return ""
	case errors.Is(err, protocol.ConnectionLost) || errors.Is(err, protocol.TimedOut):
		return "the server is not answering"
	case isRefusal && refusal.Reason != "":
		return refusal.Reason
	default:
		report(err)
		return "something has gone wrong; try again"
	}
}

// report logs an error to the browser's console, unless err is nil.
func report(err error) {
	if err != nil {
		slog.Warn("rooms", "error", err)
	}
}

func encode(v any) string {
	text, err := json.Marshal(v)
	report(err)
	return string(text)
}
