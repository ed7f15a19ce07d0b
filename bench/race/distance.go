package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"net/http/httptest"
	"os"
	"time"
)

// startFarAway serves over TLS as if from rtt away. The authority that signed for
// it is written to bundle, after the system's own, so that clients load as many
// certificates as they do in real use.
func startFarAway(server *httptest.Server, rtt time.Duration, bundle string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "race"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	host := &x509.Certificate{NotBefore: from, NotAfter: until, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	root, rootErr := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	leaf, leafErr := x509.CreateCertificate(rand.Reader, host, authority, key.Public(), key)
	system, systemErr := os.ReadFile("/etc/ssl/certs/ca-certificates.crt")
	if err := errors.Join(rootErr, leafErr, systemErr); err != nil {
		return err
	}
	server.Listener = distantListener{server.Listener, rtt}
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leaf}, PrivateKey: key}}, NextProtos: []string{"h2", "http/1.1"}}
	server.EnableHTTP2 = true
	server.StartTLS()
	return os.WriteFile(bundle, append(system, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root})...), 0o600)
}

// A distantListener's connections hear everything one round trip late, and
// nothing before TCP's own handshake would have ended.
type distantListener struct {
	net.Listener
	rtt time.Duration
}

func (l distantListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	type packet struct {
		due  time.Time
		data []byte
	}
	inFlight := make(chan packet, 4096)
	go func() {
		defer close(inFlight)
		time.Sleep(l.rtt)
		for {
			data := make([]byte, 32<<10)
			n, err := conn.Read(data)
			if err != nil {
				return
			}
			inFlight <- packet{time.Now().Add(l.rtt), data[:n]}
		}
	}()
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			_, _ = far.Write(p.data) // a closed connection loses it, as a real one would
		}
	}()
	return distantConn{conn, near}, nil
}

type distantConn struct {
	net.Conn
	delayed net.Conn
}

func (c distantConn) Read(p []byte) (int, error)        { return c.delayed.Read(p) }
func (c distantConn) SetReadDeadline(t time.Time) error { return c.delayed.SetReadDeadline(t) }
func (c distantConn) Close() error                      { return errors.Join(c.delayed.Close(), c.Conn.Close()) }
