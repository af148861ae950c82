package message

import (
	"fmt"
	"strings"

	"github.com/netgen-go/netgen/internal/limits"
	"github.com/netgen-go/netgen/runtime/internal/timeline"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// magic starts every hello.
const magic = "netgen"

// The limits on a hello.
const (
	maxPackages       = 1024
	maxPackageName    = 256
	maxPackageVersion = 1 << 16
)

// Hello is a client's first message.
type Hello struct {
	// Version is the wire version that the client speaks.
	Version Version
	// Packages describes the client's build.
	Packages []Offer
	// Token is for the game's admission check.
	Token string
}

// Offer is one package as a client was built with it.
type Offer struct {
	Name    string
	Version protocol.Version
	// Hash identifies the package's declarations at that version.
	Hash uint64
}

// OffersOf returns the offer of each package at its current version.
func OffersOf(packages []protocol.Package) []Offer {
	var offers []Offer
	for _, p := range packages {
		offers = append(offers, Offer{Name: p.Name, Version: p.Version(), Hash: p.Hashes[len(p.Hashes)-1]})
	}
	return offers
}

// Describe names a build by its offers, for people to read.
func Describe(offers []Offer) string {
	var parts []string
	for _, o := range offers {
		parts = append(parts, fmt.Sprintf("%s %v (%016x)", Printable(o.Name), o.Version, o.Hash))
	}
	return strings.Join(parts, ", ")
}

// NewHello returns the hello of a client of this build.
func NewHello(version Version, packages []protocol.Package, token string) *Hello {
	return &Hello{Version: version, Packages: OffersOf(packages), Token: token}
}

// Write writes the hello as a whole message.
func (h *Hello) Write(w *wire.Writer) {
	w.Raw([]byte(magic))
	w.Bits(uint64(h.Version), 8)
	w.Count(uint64(len(h.Packages)))
	for _, p := range h.Packages {
		w.Text(p.Name)
		w.Count(uint64(p.Version.Major))
		w.Count(uint64(p.Version.Minor))
		w.Bits(p.Hash, 64)
	}
	w.Text(h.Token)
}

// ParseHello reads what [Hello.Write] wrote. It refuses a wire version that this build does not speak.
func ParseHello(data []byte) (Hello, error) {
	r := wire.ReaderOn(data)
	if string(r.Raw(uint64(len(magic)))) != magic {
		return Hello{}, Malformed("this is not a netgen client")
	}
	h := Hello{Version: Version(r.Bits(8))}
	if !h.Version.Supported() {
		return Hello{}, refusal(protocol.WireMismatch,
			"the client speaks netgen wire version %d and the server %d", h.Version, NewestVersion)
	}
	for n := r.Below(maxPackages + 1); n > 0 && r.Err() == nil; n-- {
		h.Packages = append(h.Packages, Offer{
			Name:    Printable(r.Text(maxPackageName, "package")),
			Version: protocol.Version{Major: r.Below(maxPackageVersion), Minor: r.Below(maxPackageVersion)},
			Hash:    r.Bits(64),
		})
	}
	h.Token = r.Text(limits.MaxHello, "token")
	if err := r.Finish(); err != nil {
		return Hello{}, Malformed("hello: %v", err)
	}
	return h, nil
}

// Welcome is the server's first message.
type Welcome struct {
	// Peer is the player that the client is.
	Peer protocol.Peer
	// TickRate is the number of ticks in a second.
	TickRate int
	// SnapshotTicks is the number of ticks from one snapshot to the next.
	SnapshotTicks int
	// Snapshot is the last snapshot before the client joined.
	Snapshot timeline.Snapshot
}

// Write writes the welcome as a whole message.
func (m *Welcome) Write(w *wire.Writer) {
	w.Count(uint64(m.Peer))
	w.Count(uint64(m.TickRate - 1))
	w.Count(uint64(m.SnapshotTicks - 1))
	w.Count(uint64(m.Snapshot))
}

// ParseWelcome reads what [Welcome.Write] wrote.
func ParseWelcome(data []byte) (Welcome, error) {
	r := wire.ReaderOn(data)
	m := Welcome{
		Peer:          protocol.Peer(r.Count()),
		TickRate:      r.Below(protocol.MaxTickRate) + 1,
		SnapshotTicks: r.Below(protocol.MaxTickRate) + 1,
		Snapshot:      timeline.Snapshot(r.Count()),
	}
	if err := r.Finish(); err != nil {
		return m, Malformed("welcome: %v", err)
	}
	if m.Peer == 0 || m.Snapshot > MaxSnapshot {
		return m, Malformed("welcome: the peer or the tick is out of range")
	}
	return m, nil
}
