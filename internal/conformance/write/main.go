// Command write writes the codec vectors of the conformance suite to a folder, for work on a client.
//
// Usage:
//
//	go run ./internal/conformance/write [-seed N] [-schemas N] DIR
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/netgen-go/netgen/internal/conformance"
)

func main() {
	seed := flag.Uint64("seed", 1, "the seed of the schemas and of their values")
	count := flag.Int("schemas", 200, "the number of schemas")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 || *count < 1 {
		log.Fatal("usage: write [-seed N] [-schemas N] DIR")
	}
	dir, err := filepath.Abs(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	// The suite has its own go.mod, which must not replace anybody else's.
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		log.Fatalf("%s is not empty", dir)
	}
	suite := conformance.CodecSuite{Dir: dir, Seed: *seed, Schemas: *count}
	if err := suite.Write(context.Background()); err != nil {
		log.Fatal(err)
	}
}
