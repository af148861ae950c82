package certificate_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/certificate"
	"github.com/netgen-go/netgen/runtime/transport/quic"
)

func listen(chainPath, keyPath string) (transport.Listener, error) {
	files, err := certificate.Load(chainPath, keyPath, slog.Default())
	if err != nil {
		return nil, err
	}
	return quic.Listen(":7777", quic.Options{
		GetCertificate: files.GetCertificate,
		PublicHost:     "play.example.com",
		Origins:        []string{"https://example.com", "https://*.itch.zone"},
	})
}

// A server does not start without its certificate.
func Example() {
	_, err := listen("fullchain.pem", "privkey.pem")
	fmt.Println(errors.Is(err, fs.ErrNotExist))
	// Output: true
}
