package templates_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netgen-go/netgen/templates"
)

func Example() {
	files, err := templates.Game(templates.Project{Module: "example.com/game", Version: "v1.0.0"})
	if err != nil {
		panic(err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Println(name)
	}
	// Output:
	// client.go
	// draw.go
	// game_test.go
	// go.mod
	// headless.go
	// internal/game/bots.go
	// internal/game/schema.go
	// internal/game/step.go
	// keyboard.go
	// logs.go
	// main.go
	// server.go
	// terminal.go
}
