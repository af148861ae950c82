package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/session/direct"
	"github.com/netgen-go/netgen/runtime/transport/quic"
	"github.com/netgen-go/netgen/runtime/zone/nats"
)

// address returns the address to listen on, which is the host from the --bind flag joined with the given port.
func (o *options) address(port uint16) string {
	return net.JoinHostPort(o.Bind, strconv.Itoa(int(port)))
}

// playerNetwork returns the QUIC network on which a lobby or a zone server accepts players.
func (o *options) playerNetwork() (direct.Network, error) {
	network := direct.Network{Address: o.address(o.Port), Options: quic.Options{PublicHost: o.PublicHost}}
	if o.Cert == "" {
		return network, nil
	}
	chain, chainErr := textfile.Read(o.Cert)
	key, keyErr := textfile.Read(o.Key)
	certificate, err := tls.X509KeyPair([]byte(chain), []byte(key))
	network.Options.Certificate = &certificate
	return network, cmp.Or(chainErr, keyErr, err)
}

// connectToNATS connects to the broker through which the lobby and the zone servers talk.
func (o *options) connectToNATS(ctx context.Context) (*nats.Conn, error) {
	settings := nats.Options{URL: o.NATS, Credentials: o.Credentials, World: "plain"}
	if o.CA != "" {
		pem, err := textfile.Read(o.CA)
		authorities := x509.NewCertPool()
		foundCertificate := authorities.AppendCertsFromPEM([]byte(pem))
		if !foundCertificate {
			return nil, errors.Join(fmt.Errorf("%s has no certificate in PEM", o.CA), err)
		}
		settings.TLS = &tls.Config{RootCAs: authorities}
	}
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	return nats.Connect(ctx, settings)
}
