package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/internal/load"
)

// manyTypes returns the source of a package with n structs. Equal numbers of them are channels of fixed
// size, channels with blobs, requests and commands.
func manyTypes(n int) string {
	var source strings.Builder
	source.WriteString("package game\n\ntype Vec struct{ X, Y, Z float32 }\n")
	for i := range n {
		fmt.Fprintf(&source, [...]string{
			"//net:channel\ntype T%d struct {\n Pos, Vel Vec `net:\"step=0.01,min=-512,max=512\"`\n" +
				" Yaw float32 `net:\"angle=360,step=0.1\"`\n Health uint8\n Alive bool\n}\n",
			"//net:channel\ntype T%d struct {\n Items []uint16\n Name string\n Ammo uint8 `net:\"owner\"`\n}\n",
			"//net:rpc reply=Vec\ntype T%d struct {\n Item uint16\n Count int32 `net:\"min=1,max=99\"`\n}\n",
			"//net:rpc command\ntype T%d struct {\n Move [2]float32 `net:\"step=0.01,min=-1,max=1\"`\n Fire bool\n}\n",
		}[i%4], i)
	}
	return source.String()
}

// BenchmarkGenerate compares the time that generating takes with the time that loading the package takes.
func BenchmarkGenerate(b *testing.B) {
	for _, types := range []int{200, 2000} {
		b.Run(fmt.Sprint(types), func(b *testing.B) {
			root, _ := filepath.Abs("../..")
			dir := b.TempDir()
			check := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			check(makeModule(root, dir))
			check(os.WriteFile(filepath.Join(dir, "game.go"), []byte(manyTypes(types)), 0o600))
			var loading, running time.Duration
			for b.Loop() {
				start := time.Now()
				_, err := load.Packages(b.Context(), dir, ".")
				check(err)
				loaded := time.Now()
				if run(&env{ctx: b.Context(), dir: dir, stdout: io.Discard, stderr: os.Stderr}, nil) != 0 {
					b.FailNow()
				}
				loading += loaded.Sub(start)
				running += time.Since(loaded)
				check(os.Remove(filepath.Join(dir, "net_gen.go")))
			}
			b.ReportMetric(float64(loading.Milliseconds())/float64(b.N), "ms/load")
			b.ReportMetric(float64(running.Milliseconds())/float64(b.N), "ms/run")
			b.ReportMetric(float64(running-loading)/float64(loading), "generating/loading")
		})
	}
}
