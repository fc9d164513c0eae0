package server

import (
	"crypto/tls"
	"crypto/x509"
	"path/filepath"

	"github.com/xdg-go/scram"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
)

// Certificate is the server's side of TLS.
type Certificate struct {
	config  *tls.Config
	binding scram.ChannelBinding // zero if its signature has no hash
}

// LoadCertificate reads the files that the settings name, from the data directory unless their paths
// are absolute. It returns nil if ssl is off.
func LoadCertificate(config session.Config) (*Certificate, error) {
	if !config.Settings.SSL {
		return nil, nil
	}
	place := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(config.Dir, name)
	}
	pair, err := tls.LoadX509KeyPair(place(config.Settings.SSLCertFile), place(config.Settings.SSLKeyFile))
	if err != nil {
		return nil, pgerr.New(pgerr.ConfigFileError, "could not load the server's certificate and key: %v", err)
	}
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{pair.Leaf}})
	return &Certificate{&tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, binding}, nil
}

// startTLS answers an SSLRequest with yes.
func (c *conn) startTLS() error {
	if c.in.Buffered() > 0 { // Anybody on the way could have added it.
		return errProtocol("received unencrypted data after SSL request")
	}
	if c.out = append(c.out, 'S'); c.flush() != nil {
		return c.broken
	}
	secured := tls.Server(c.socket, c.certificate.config)
	c.stream, c.binding = secured, c.certificate.binding
	return secured.Handshake()
}
