package security

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"flag"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf"
	"github.com/pgcalf/pgcalf/pgcalftest"
	"github.com/pgcalf/pgcalf/tests/fixture"
)

var psql = flag.String("psql", "", "the psql to try too")

func run(t *testing.T, db *pgcalf.DB, sql string) {
	t.Helper()
	_, err := db.SQL().Exec(sql)
	fixture.Must(t, err)
}

func listen(t *testing.T, db *pgcalf.DB, address string) string {
	t.Helper()
	url, err := db.Listen(address)
	fixture.Must(t, err)
	return url
}

// as returns a URL for another user, with more parameters.
func as(t *testing.T, address, user, password string, parameters ...string) string {
	u, err := url.Parse(address)
	fixture.Must(t, err)
	u.User = url.UserPassword(user, password)
	query := u.Query()
	for _, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		query.Set(name, value)
	}
	u.RawQuery = query.Encode()
	return u.String()
}

// outcome is the user that a connection gets, or the SQLSTATE that refuses it. The connection lasts as long as the test.
func outcome(t *testing.T, url string) string {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	fixture.Must(t, err)
	return outcomeOf(t, config)
}

func outcomeOf(t *testing.T, config *pgx.ConnConfig) (user string) {
	t.Helper()
	conn, err := pgx.ConnectConfig(t.Context(), config)
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	fixture.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	fixture.Must(t, conn.QueryRow(t.Context(), "SELECT current_user").Scan(&user))
	return user
}

func expect(t *testing.T, url, want string) {
	t.Helper()
	if got := outcome(t, url); got != want {
		t.Errorf("%s: got %s, want %s", url, got, want)
	}
}

// certificate writes a self-signed certificate for 127.0.0.1, and returns its file and the options that use it.
func certificate(t *testing.T) (string, []pgcalf.Option) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	fixture.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName, template.NotBefore = "127.0.0.1", time.Now().Add(-time.Hour)
	public, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	fixture.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	fixture.Must(t, err)
	write := func(kind string, data []byte) string {
		name := filepath.Join(t.TempDir(), "pem")
		fixture.Must(t, os.WriteFile(name, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return name
	}
	file := write("CERTIFICATE", public)
	return file, []pgcalf.Option{pgcalf.Set("ssl", "on"), pgcalf.Set("ssl_cert_file", file), pgcalf.Set("ssl_key_file", write("PRIVATE KEY", private))}
}

func TestSCRAMOverTLS(t *testing.T) {
	file, options := certificate(t)
	var log strings.Builder
	db := pgcalftest.New(t, append(options, pgcalf.Logger(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))))...)
	run(t, db, "CREATE USER daisy PASSWORD 'clöver field'")
	address := listen(t, db, "127.0.0.1:0")
	for password, want := range map[string]string{"clöver field": "daisy", "thistle": "28P01"} {
		for _, binding := range []string{"require", "disable"} {
			url := as(t, address, "daisy", password, "sslmode=verify-full", "sslrootcert="+file, "channel_binding="+binding)
			if expect(t, url, want); *psql == "" {
				continue
			}
			out, err := exec.CommandContext(t.Context(), *psql, "-XAtw", "-c", "SELECT current_user", url).CombinedOutput()
			if refused := strings.Contains(string(out), `password authentication failed for user "daisy"`); refused != (want == "28P01") || !refused && string(out) != "daisy\n" {
				t.Errorf("psql with %q: %s %v", password, out, err)
			}
		}
		expect(t, as(t, address, "daisy", password, "sslmode=disable"), want)
	}
	fixture.Must(t, db.Close())
	if text := log.String(); !strings.Contains(text, "password authentication failed") || strings.Contains(text, "thistle") || strings.Contains(text, "field") {
		t.Errorf("the log is %s", text)
	}
}

func TestWhoNeedsAPassword(t *testing.T) {
	db := pgcalftest.New(t)
	run(t, db, `CREATE USER open; CREATE USER shut PASSWORD 'hay'; CREATE USER old PASSWORD 'hay' VALID UNTIL '2001-01-01';
		CREATE ROLE herd; ALTER ROLE postgres PASSWORD 'straw'`)
	dir, err := os.MkdirTemp("", "socket") // t.TempDir may be too long for one
	fixture.Must(t, err)
	defer os.RemoveAll(dir)
	for _, address := range []string{listen(t, db, "127.0.0.1:0"), listen(t, db, dir)} {
		for _, c := range [][3]string{
			{"open", "", "open"}, {"shut", "hay", "shut"}, {"shut", "", "28P01"}, {"old", "hay", "28P01"},
			{"herd", "", "28000"}, {"nobody", "", "28000"}, {"postgres", "", "28P01"}, {"postgres", "straw", "postgres"},
		} {
			expect(t, as(t, address, c[0], c[1]), c[2])
		}
	}
	if _, err := pgcalftest.New(t).Listen(dir); err == nil {
		t.Error("a socket in use was taken over")
	}
	for _, c := range [][3]string{{"postgres", "", "postgres"}, {"open", "", "open"}, {"shut", "", "28P01"}, {"shut", "hay", "shut"}} {
		config := db.Config("postgres").ConnConfig
		if config.User, config.Password = c[0], c[1]; outcomeOf(t, config) != c[2] {
			t.Errorf("in process: %q", c)
		}
	}
}

func TestLimitsOnConnections(t *testing.T) {
	db := pgcalftest.New(t, pgcalf.Set("max_connections", "6"), pgcalf.Set("superuser_reserved_connections", "1"))
	run(t, db, "CREATE USER one CONNECTION LIMIT 1; CREATE USER many")
	run(t, db, "CREATE DATABASE small CONNECTION LIMIT 1")
	run(t, db, "CREATE DATABASE private")
	run(t, db, "REVOKE CONNECT ON DATABASE private FROM PUBLIC")
	address := listen(t, db, "127.0.0.1:0")
	for _, c := range [][3]string{ // db.SQL has a connection already
		{"one", "postgres", "one"}, {"one", "postgres", "53300"}, {"many", "private", "42501"},
		{"many", "small", "many"}, {"many", "small", "53300"}, {"postgres", "small", "postgres"},
		{"many", "postgres", "many"}, {"many", "postgres", "53300"},
		{"postgres", "postgres", "postgres"}, {"postgres", "postgres", "53300"},
	} {
		expect(t, as(t, address, c[0], "", "dbname="+c[1]), c[2])
	}
}

func TestASilentClientIsDropped(t *testing.T) {
	u, err := url.Parse(listen(t, pgcalftest.New(t, pgcalf.Set("authentication_timeout", "1s")), "127.0.0.1:0"))
	fixture.Must(t, err)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", u.Host)
	fixture.Must(t, err)
	defer conn.Close()
	fixture.Must(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	if _, err := io.ReadAll(conn); err != nil {
		t.Errorf("the server did not hang up: %v", err)
	}
}

func TestListeningNeedsItsCertificate(t *testing.T) {
	if _, err := pgcalftest.New(t, pgcalf.Set("ssl", "on")).Listen("127.0.0.1:0"); err == nil || !strings.Contains(err.Error(), "server.crt") {
		t.Errorf("got %v", err)
	}
}
