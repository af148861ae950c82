package main

import (
	"testing"

	"github.com/netgen-go/netgen/internal/dotnettest"
)

func TestTheCSharpClientPlaysAsTheGoClientDoes(t *testing.T) {
	dotnettest.Require(t)
	matches := options{Out: t.TempDir(), Matches: *matchCount, First: *firstSeed}
	if testing.Short() {
		matches.Matches = 2
	}
	if err := matches.run(); err != nil {
		t.Fatal(err)
	}
	client := t.TempDir()
	dotnettest.GenerateClient(t, client, "Matches", "./game")
	program := dotnettest.Build(t, "csharp/Matches.csproj", "Client="+client)
	t.Log(dotnettest.Run(t, program, matches.Out))
}
