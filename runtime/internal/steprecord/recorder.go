// Package steprecord records what a client's Step is given and what it produces, so that a port of Step to another
// language can be checked against it.
package steprecord

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/netgen-go/netgen/runtime/internal/core"
	"github.com/netgen-go/netgen/runtime/internal/tap"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Recorder records each tick that one client steps. It leaves out replays, which only repeat those ticks.
type Recorder struct {
	world     *core.World
	camera    camera
	removeTap func()

	// last is the world as the recording last showed it.
	last picture
	// running is the step that is running. It is nil between steps, and in a replay.
	running *step
	steps   int

	text     bytes.Buffer
	checksum hash.Hash32
	// err is the first error in encoding a line.
	err error
}

// Start starts to record a client's world.
func Start(w *core.World) *Recorder {
	r := &Recorder{world: w, camera: camera{world: w}, checksum: fnv.New32a()}
	first := header{Format: formatName, Version: formatVersion}
	for _, p := range w.Protocol.Identities() {
		newest := p.Hashes[len(p.Hashes)-1]
		first.Packages = append(first.Packages, packageHash{Name: p.Name, Hash: fmt.Sprintf("%016x", newest)})
	}
	r.writeLine(json.Marshal(first))
	r.removeTap = w.Taps.Add(&tap.Tap{Stepping: r.beginStep, Rewound: r.noteRewind, Stepped: r.endStep})
	return r
}

func (r *Recorder) beginStep() {
	w := r.world
	if w.Prediction.Replaying {
		return
	}
	before := r.camera.takePicture()
	r.running = &step{
		Tick:     w.Clock.Tick,
		TickRate: w.Clock.TickRate,
		Local:    w.Roster.Local,
		Peers:    append([]protocol.Peer{}, w.Roster.Peers...),
		Before:   before.changesSince(r.last),
	}
	r.last = before
}

// noteRewind records the first rewind of a step. Any later rewind in that step goes back to the same moment.
func (r *Recorder) noteRewind() {
	if r.running != nil && r.running.Rewound == nil {
		r.running.Rewound = r.camera.rewoundValues()
	}
}

func (r *Recorder) endStep() {
	if r.running == nil {
		return
	}
	after := r.camera.takePicture()
	r.running.After = after.changesSince(r.last)
	r.running.Teleported = after.teleportedSince(r.last)
	r.writeLine(json.Marshal(r.running))
	r.last = after
	r.running = nil
	r.steps++
}

// writeLine takes the results of [json.Marshal].
func (r *Recorder) writeLine(line []byte, err error) {
	r.err = cmp.Or(r.err, err)
	line = append(line, '\n')
	r.checksum.Write(line)
	r.text.Write(line)
}

// Finish stops recording, and returns the whole recording.
func (r *Recorder) Finish() ([]byte, error) {
	r.removeTap()
	if r.steps == 0 {
		return nil, errors.New("the client ran no Step; it needs a Step in its config, and time to join and play")
	}
	r.writeLine(json.Marshal(trailer{Checksum: r.checksum.Sum32()}))
	return r.text.Bytes(), cmp.Or(r.err, r.camera.err)
}
