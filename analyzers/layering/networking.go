package layering

import (
	"slices"

	"github.com/netgen-go/netgen/analyzers/internal/model"
	"github.com/netgen-go/netgen/schema"
)

const runtime = schema.Module + "/runtime"

// isNetworking reports whether a package opens connections or runs them. The packages net/netip and net/url hold
// only data, so they do not count as networking.
func isNetworking(path string) bool {
	// This package holds helpers for gameplay, and imports only package world.
	if path == runtime+"/session/rules" {
		return false
	}
	roots := []string{
		runtime + "/transport", runtime + "/server", runtime + "/client", runtime + "/nettest",
		runtime + "/session", runtime + "/zone", runtime + "/inspect",
		"net/http", "net/rpc", "net/smtp", "crypto/tls", "golang.org/x/net",
		"github.com/quic-go", "github.com/pion", "github.com/nats-io", "github.com/libp2p",
		"google.golang.org/grpc", "connectrpc.com/connect",
		"github.com/coder/websocket", "nhooyr.io/websocket", "github.com/gorilla/websocket", "github.com/gobwas/ws",
		"github.com/xtaci/kcp-go", "github.com/panjf2000/gnet",
		"github.com/codecat/go-enet", "github.com/valyala/fasthttp",
		"github.com/heroiclabs/nakama-common", "github.com/hajimehoshi/go-steamworks", "agones.dev/agones",
	}
	return path == "net" || slices.ContainsFunc(roots, func(root string) bool { return model.Within(path, root) })
}
