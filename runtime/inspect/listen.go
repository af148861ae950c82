package inspect

import (
	"context"
	"log/slog"
	"net"
	"strconv"
)

const (
	// defaultPort is far from the ports that games use, and below the ephemeral ports that operating systems assign.
	defaultPort = 17777
	// sparePorts is how many ports above a busy defaultPort are tried. They are tried in order, so that several
	// processes on one machine each get the same port every time.
	sparePorts = 15
)

// listen opens a TCP port on loopback only.
func listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// listenNear listens on the wanted port. If that port is busy, it takes the first free spare port, or failing that any
// free port, and logs the change.
func listenNear(ctx context.Context, wanted int, log *slog.Logger) (net.Listener, error) {
	socket, cause := listen(ctx, wanted)
	if cause == nil {
		return socket, nil
	}

	err := cause
	for port := wanted + 1; err != nil && port <= wanted+sparePorts; port++ {
		socket, err = listen(ctx, port)
	}
	if err != nil {
		socket, err = listen(ctx, 0)
	}
	if err != nil {
		return nil, err
	}
	log.Info("netgen inspector: its usual port is taken, so it uses another", "address", socket.Addr(), "cause", cause)
	return socket, nil
}
