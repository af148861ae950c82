// Package certificate serves a TLS certificate from files that are renewed while the server runs.
package certificate

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/netgen-go/netgen/internal/textfile"
	"github.com/netgen-go/netgen/runtime/transport/internal/tlscert"
)

// Files is a certificate chain and its private key, in PEM files. Use [Load] to make one.
type Files struct {
	chainPath string
	keyPath   string
	logger    *slog.Logger

	mu sync.Mutex
	// current is the most recent valid certificate that was read from the files.
	current *tls.Certificate
	// currentText is what current was parsed from.
	currentText fileContents
	// lastProblem is the problem that was logged last, so that it is not logged at every handshake. It is empty while
	// the files are valid.
	lastProblem string
}

// fileContents is the PEM text of the two files.
type fileContents struct {
	chain string
	key   string
}

// Load reads a certificate chain and its key. The two paths may name the same file. Load fails if the certificate has
// expired. Each later renewal, or failure to renew, is reported to logger, or to [slog.Default] if logger is nil.
func Load(chainPath, keyPath string, logger *slog.Logger) (*Files, error) {
	if chainPath == "" || keyPath == "" {
		return nil, errors.New("a certificate needs both the file of its chain and the file of its key")
	}
	f := &Files{chainPath: chainPath, keyPath: keyPath, logger: cmp.Or(logger, slog.Default())}
	if err := f.reload(); err != nil {
		return nil, err
	}
	return f, nil
}

// GetCertificate is meant for the GetCertificate field of a listener's options or of a [tls.Config]. It reads the files
// again at each handshake, which costs far less than the handshake itself. While the files are missing, half written or
// expired, it returns the last valid certificate.
func (f *Files) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if f == nil || f.logger == nil {
		return nil, errors.New("certificate.Files must come from certificate.Load")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.current
	err := f.reload()
	if err == nil {
		f.lastProblem = ""
	} else if problem := problemOf(err); problem != f.lastProblem {
		f.lastProblem = problem
		f.logger.Warn("the certificate's files cannot be used, so the old certificate is kept",
			"error", err, "expires", before.Leaf.NotAfter)
	}
	if f.current != before {
		f.logger.Info("the certificate was renewed", "file", f.chainPath, "expires", f.current.Leaf.NotAfter)
	}
	return f.current, nil
}

// problemOf returns an error's text without the advice after the semicolon. The advice can include the current time,
// which would make the same problem look new at each handshake.
func problemOf(err error) string {
	problem, _, _ := strings.Cut(err.Error(), ";")
	return problem
}

// reload reads the files, and replaces f.current if they hold a new, valid certificate.
func (f *Files) reload() error {
	chain, err := textfile.Read(f.chainPath)
	if err != nil {
		return fmt.Errorf("read the certificate: %w", err)
	}
	key, err := textfile.Read(f.keyPath)
	if err != nil {
		return fmt.Errorf("read the certificate's key: %w", err)
	}
	text := fileContents{chain: chain, key: key}
	if f.current != nil && text == f.currentText {
		return nil
	}
	certificate, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s with the key %s: %w", f.chainPath, f.keyPath, err)
	}
	f.current = certificate
	f.currentText = text
	return nil
}

func parse(text fileContents) (*tls.Certificate, error) {
	// tls.X509KeyPair silently skips a PEM block that it cannot decode, so a half-written file would give a partial
	// chain.
	if !allBlocksDecode(text.chain) {
		return nil, errors.New("the chain is cut short or damaged")
	}
	certificate, err := tls.X509KeyPair([]byte(text.chain), []byte(text.key))
	if err != nil {
		return nil, err
	}
	chain := make([]*x509.Certificate, len(certificate.Certificate))
	for i, der := range certificate.Certificate {
		chain[i], err = x509.ParseCertificate(der)
		if err != nil {
			return nil, fmt.Errorf("certificate %d of the chain: %w", i+1, err)
		}
	}
	certificate.Leaf = chain[0]
	return &certificate, tlscert.CheckDates(certificate.Leaf)
}

// allBlocksDecode reports whether every PEM block that begins in text is complete and can be decoded.
func allBlocksDecode(text string) bool {
	blocks := 0
	block, rest := pem.Decode([]byte(text))
	for block != nil {
		blocks++
		block, rest = pem.Decode(rest)
	}
	const begin = "-----BEGIN"
	tail := strings.TrimSpace(string(rest))
	cutInFirstLine := tail != "" && strings.HasPrefix(begin, tail)
	return blocks == strings.Count(text, begin) && !cutInFirstLine
}
