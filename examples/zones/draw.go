package main

import (
	"bytes"
	"fmt"

	"github.com/netgen-go/netgen/examples/zones/game"
	"github.com/netgen-go/netgen/runtime/world"
)

// draw returns one line of text that shows the plain from west to east.
// In it @ is the local player, P is another player, o is a wanderer and | is the border between the zones.
func draw(w *world.World) string {
	const columns = 72
	row := bytes.Repeat([]byte{' '}, columns+1)
	row[columns/2] = '|'
	for e := range game.BodyChannel.All(w) {
		body := game.BodyChannel.View(e)
		if body == nil {
			continue
		}
		column := min(max(int(body.Pos.X*columns/game.Width), 0), columns)
		if row[column] != '@' {
			row[column] = symbolOf(w, e)
		}
	}
	return fmt.Sprintf("[%s]", row)
}

func symbolOf(w *world.World, e world.Entity) byte {
	switch e.Owner() {
	case world.Server:
		return 'o'
	case w.Local():
		return '@'
	default:
		return 'P'
	}
}
