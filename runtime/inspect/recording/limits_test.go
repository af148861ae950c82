package recording_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/internal/message"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/server"
	"github.com/netgen-go/netgen/runtime/wire"
	"github.com/netgen-go/netgen/runtime/world"
)

// chunkBuilder writes a chunk body by hand. Its event methods assume the header that buildFile writes.
type chunkBuilder struct{ wire.Writer }

// These are the event codes of the file format.
const (
	peersEvent = iota + 1
	openEvent
	changeEvent
	_ // The close event is not used here.
	rpcEvent
)

func (s *chunkBuilder) counts(numbers ...uint64) {
	for _, n := range numbers {
		s.Count(n)
	}
}

// value writes a delta. If flip is true, the delta flips the first element of a layout that is one long array of bools.
// Otherwise the delta leaves the value unchanged.
func (s *chunkBuilder) value(flip bool) {
	s.Bool(flip)
	if flip {
		s.Count(1)
		s.Bool(true)
		s.Count(0)
	}
}

// spawn writes an open event for the next entity ID.
func (s *chunkBuilder) spawn(flip bool) {
	s.Count(openEvent)
	s.Int(1)
	s.counts(0, 0)
	s.Bool(false)
	s.Count(1)
	s.value(flip)
	s.Count(0)
}

func (s *chunkBuilder) change(flip bool) {
	s.Count(changeEvent)
	s.Int(0)
	s.Count(0)
	s.value(flip)
}

func (s *chunkBuilder) rpc(kind message.Kind, method uint64, payload ...byte) {
	s.Count(rpcEvent)
	s.Int(0)
	s.counts(uint64(kind), method, 0)
	s.Bool(false)
	s.Count(uint64(len(payload)))
	s.Raw(payload)
}

// buildFile returns a file with one channel and two RPCs. The channel and the first RPC are structs with the given
// fields. The file's start chunk is written by calling first once, and then step the given number of times.
func buildFile(name, fields string, first func(*chunkBuilder), times int, step func(*chunkBuilder)) []byte {
	layout := `{"kind":"struct","fields":[` + fields + `]}`
	header := fmt.Sprintf(`H{"channels":[{"name":%q,"fields":%s}],"rpcs":[{"fields":%[2]s},{}]}`, name, layout)
	var s chunkBuilder
	s.counts(0, 1, 1, 59, 2)
	first(&s)
	for range times {
		step(&s)
	}
	s.Count(0)
	return joinChunks([][]byte{[]byte(header), append([]byte("S"), s.Bytes()...), []byte("E")})
}

const boolField = `{"name":"B","kind":"bool","span":"1"}`

func arrayOf(n int, element string) string {
	return fmt.Sprintf(`{"name":"A","kind":"array","len":%d,"elem":%s}`, n, element)
}

func structOf(name, fields string) string {
	return fmt.Sprintf(`{"name":%q,"kind":"struct","fields":[%s]}`, name, fields)
}

func nothing(*chunkBuilder)       {}
func spawnZero(s *chunkBuilder)   { s.spawn(false) }
func spawnSparse(s *chunkBuilder) { s.spawn(true) }
func flip(s *chunkBuilder)        { s.change(true) }

// lineCounter is a writer that counts lines and bytes, and keeps only the last byte.
type lineCounter struct {
	lines, bytes int
	last         byte
}

func (c *lineCounter) Write(p []byte) (int, error) {
	c.lines += bytes.Count(p, []byte("\n"))
	c.bytes += len(p)
	c.last = p[len(p)-1]
	return len(p), nil
}

// costlyFile is a small file that would take a reader without limits a great deal of time or memory.
type costlyFile struct {
	data []byte
	// refusal is part of the error that WriteJSON must return. It is empty if WriteJSON must succeed.
	refusal string
}

func costlyFiles() map[string]costlyFile {
	const million = 1 << 20
	longName := strings.Repeat("N", 1000)
	huge := arrayOf(million, boolField)
	var minors []string
	for i := range 20_000 {
		minors = append(minors, fmt.Sprintf(`{"kind":"bool","span":"1","minor":%d}`, i))
	}
	longPaths := arrayOf(16, structOf("", boolField))
	longPaths = structOf(strings.Repeat("P", 100_000), strings.Repeat(longPaths+",", 2000)+boolField)
	peer := uint64(0)
	const floatField = `{"kind":"grid","type":"float64","origin":"1","stepNum":1,"stepDen":3}`
	deepPointers := strings.Repeat(`{"kind":"pointer","elem":`, 500) + boolField + strings.Repeat("}", 500)
	return map[string]costlyFile{
		"more values than a struct may have": {
			buildFile("a", arrayOf(4_000_000, boolField), spawnZero, 0, nothing),
			"the limit is 1048576",
		},
		"spawns of a huge array":  {buildFile("a", huge, nothing, 2000, spawnZero), "more text"},
		"sparse huge arrays":      {buildFile("a", huge, nothing, 1000, spawnSparse), "MiB of values"},
		"changes to a huge array": {buildFile("a", huge, spawnZero, 2000, flip), "more text"},
		"changes that change nothing": {
			buildFile("a", huge, spawnZero, 4000, func(s *chunkBuilder) { s.change(false) }),
			"",
		},
		"messages of a huge array": {
			buildFile("a", huge, nothing, 1000, func(s *chunkBuilder) { s.rpc(message.Call, 0, 3) }),
			"more text",
		},
		"floats": {
			buildFile("a", arrayOf(million, floatField), nothing, 2000, spawnZero),
			"more text",
		},
		"strings": {
			buildFile("a", arrayOf(million, `{"kind":"string"}`), nothing, 2000, spawnZero),
			"more text",
		},
		"empty structs": {
			buildFile("a", arrayOf(4_000_000, structOf("", "")), nothing, 2000, spawnZero),
			"more text",
		},
		"a field's name": {
			buildFile("a", arrayOf(200_000, structOf("", structOf(longName, boolField))), spawnZero, 0, nothing),
			"a line would take over",
		},
		"a channel's name": {
			buildFile(strings.Repeat("N", 50_000), boolField, nothing, 10_000, spawnZero),
			"more text",
		},
		"long paths":          {buildFile("a", longPaths, spawnZero, 0, nothing), ""},
		"many minor versions": {buildFile("a", strings.Join(minors, ","), spawnZero, 0, nothing), ""},
		"deep nesting":        {buildFile("a", deepPointers, spawnZero, 0, nothing), "too deep"},
		"players, one at a time": {buildFile("a", boolField, nothing, 70_000, func(s *chunkBuilder) {
			peer++
			s.counts(peersEvent, 1, peer)
		}), "players"},
		"one log beside another": {buildFile("a", boolField, spawnZero, 50_000, func(s *chunkBuilder) {
			s.rpc(message.LogEvent, 0)
			s.rpc(message.LogBase, 1)
		}), ""},
	}
}

func TestPrintingFollowsAFilesSize(t *testing.T) {
	for name, h := range costlyFiles() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := lineCounter{last: '\n'}
			err := open(t, h.data).WriteJSON(&out)
			if (err == nil) != (h.refusal == "") || err != nil && !strings.Contains(err.Error(), h.refusal) {
				t.Errorf("got %v, want %q", err, h.refusal)
			}
			if out.bytes > 256<<20+4096*len(h.data) || out.last != '\n' {
				t.Errorf("%d bytes printed %d, ending with %q", len(h.data), out.bytes, out.last)
			}
		})
	}
}

func BenchmarkPrintingAHostileFile(b *testing.B) {
	for name, h := range costlyFiles() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_ = open(b, h.data).WriteJSON(io.Discard) // TestPrintingFollowsAFilesSize checks the result.
			}
			b.ReportMetric(float64(len(h.data)), "file-bytes")
		})
	}
}

func TestLargeValuesOfRealGamesArePrinted(t *testing.T) {
	for name, c := range map[string]struct {
		data  []byte
		lines int
	}{
		"the largest struct":       {buildFile("a", arrayOf(1<<20, structOf("", boolField)), spawnZero, 0, nothing), 2},
		"a terrain that is dug":    {buildFile("a", arrayOf(256*256, boolField), spawnZero, 200, flip), 202},
		"a world of sparse chunks": {buildFile("a", arrayOf(16*16*16, boolField), nothing, 3000, spawnSparse), 3001},
	} {
		var out lineCounter
		must(t, open(t, c.data).WriteJSON(&out))
		same(t, "the lines of "+name, out.lines, c.lines)
	}
}

func TestAWorldOfManyEntitiesIsRecordedPrintedPlayedAndSought(t *testing.T) {
	const entities = 20_000
	game := server.Config{Budget: 1 << 30, Setup: func(w *world.World) (err error) {
		for i := 0; i < entities && err == nil; i++ {
			_, err = w.Spawn(world.Server, HeavyChannel.With(Heavy{}), ScoreChannel.With(Score{Points: 1}))
		}
		return err
	}}
	data := record(t, 3*time.Second, Protocol, Protocol, game, client.Config{})
	same(t, "the spawns", strings.Count(transcript(t, data), `"Points":1,`), entities)
	s := startPlayback(t, data)
	must(t, s.SeekTo(time.Hour))
	same(t, "the entities, with the root", len(slices.Collect(s.world.Entities())), entities+1)
}

// withChunks returns a file that has the test game's header, followed by the given chunks.
func withChunks(t *testing.T, chunks ...[]byte) []byte {
	valid, _ := splitChunks(newMatch(t, 1, roughLink()).end())
	return joinChunks(append([][]byte{valid[0]}, chunks...))
}

func TestPlayingRefusesMoreEntitiesThanAClientCanHave(t *testing.T) {
	var s chunkBuilder
	s.counts(0, 1, 1, 59, 2)
	for range 1<<20 + 1 {
		s.Count(openEvent)
		s.Int(1)
		s.counts(0, 0)
		s.Bool(false)
		s.Count(0)
	}
	s.Count(0)
	_, err := open(t, withChunks(t, append([]byte("S"), s.Bytes()...))).Play(Protocol, client.Config{})
	same(t, fmt.Sprint(err, " is TOO_LARGE"), errors.Is(err, protocol.TooLarge), true)
}

func TestPlayingLongSilencesRunsFewTicks(t *testing.T) {
	const gaps, rate = 100, 1000
	var first, gap chunkBuilder
	first.counts(0, 1, 1, rate-1, rate-1, openEvent)
	first.Int(1)
	first.counts(0, 0)
	first.Bool(false)
	first.counts(0, 0)
	gap.counts(1<<16-1, 0)
	start := append([]byte("S"), first.Bytes()...)
	tick := append([]byte("T"), gap.Bytes()...)
	chunks := append([][]byte{start}, slices.Repeat([][]byte{tick}, gaps)...)
	file := open(t, withChunks(t, chunks...))
	steps := 0
	play, err := file.Play(Protocol, client.Config{Step: func(*world.World) { steps++ }})
	must(t, err)
	same(t, "the end", errors.Is(play.Advance(file.Duration()), io.EOF), true)
	if file.Duration() < 1000*time.Hour || steps > gaps*rate {
		t.Errorf("%v took %d steps", file.Duration(), steps)
	}
}

func BenchmarkReportingOneLongNameOften(b *testing.B) {
	const mentions = 1 << 20
	var s chunkBuilder
	s.counts(0, mentions+1, 0)
	s.Text(strings.Repeat("N", 1<<16))
	s.Count(0)
	for range mentions {
		s.counts(1, 0)
	}
	s.counts(0, 0)
	file := open(b, joinChunks([][]byte{[]byte("H{}"), append([]byte("B"), s.Bytes()...)}))
	for b.Loop() {
		must(b, file.WriteBandwidth(io.Discard))
	}
}
