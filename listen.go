package pgcalf

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/pgcalf/pgcalf/server"
	"github.com/pgcalf/pgcalf/settings"
)

// socketPrefix and the port make the name of the socket that clients look for in a directory.
const socketPrefix = ".s.PGSQL."

// Listen serves connections until [DB.Close], and returns the URL to connect to, which holds no password.
//
// The address is a TCP one such as "127.0.0.1:5432", in which port 0 picks a free one. It must be a
// loopback address unless the role postgres has a password. An absolute path is a directory in which to
// make a Unix socket, named after the setting port. TLS is offered over TCP if the setting ssl is on.
func (db *DB) Listen(address string) (url string, err error) {
	if filepath.IsAbs(address) {
		url, err = db.listenUnix(address, db.instance.Config().Settings.Port)
	} else {
		url, _, err = db.listenTCP(address)
	}
	return url, cannotListen(address, err)
}

// ListenAsConfigured is [DB.Listen] for each place that the settings listen_addresses, port and
// unix_socket_directories name. After an error it goes on listening at those before.
func (db *DB) ListenAsConfigured() (urls []string, err error) {
	values := db.instance.Config().Settings
	port := values.Port
	for _, host := range splitList(values.ListenAddresses) {
		address := net.JoinHostPort(strings.TrimPrefix(host, "*"), strconv.Itoa(port))
		var url string
		if url, port, err = db.listenTCP(address); err != nil {
			return urls, cannotListen(address, err)
		}
		urls = append(urls, url)
	}
	for _, dir := range splitList(values.UnixSocketDirectories) {
		url, err := db.listenUnix(dir, port)
		if err != nil {
			return urls, cannotListen(dir, err)
		}
		urls = append(urls, url)
	}
	if urls == nil {
		return nil, errors.New("pgcalf: listen_addresses and unix_socket_directories are both empty")
	}
	return urls, nil
}

func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.Trim(item, "\" \t"); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func cannotListen(address string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("pgcalf: cannot listen on %q: %w", address, err)
}

func (db *DB) listenTCP(address string) (url string, port int, err error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return "", 0, err
	}
	if !resolved.IP.IsLoopback() && db.instance.Role(settings.User).Password == "" {
		return "", 0, errors.New("only a loopback address is allowed until the role postgres has a password")
	}
	certificate, err := server.LoadCertificate(db.instance.Config())
	if err != nil {
		return "", 0, err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return "", 0, err
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	query := "sslmode=disable"
	if certificate != nil {
		query = "sslmode=require"
	}
	return connectionURL(bound.String(), query), bound.Port, db.server.Accept(listener, certificate)
}

func (db *DB) listenUnix(dir string, port int) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if port == 0 { // which no client takes, and a socket need not pick
		port = settings.Defaults().Port
	}
	path := filepath.Join(dir, socketPrefix+strconv.Itoa(port))
	removeDeadSocket(path)
	listener, err := net.Listen("unix", path)
	if err != nil {
		return "", err
	}
	query := "host=" + strings.ReplaceAll(url.QueryEscape(dir), "+", "%20") + "&port=" + strconv.Itoa(port)
	return connectionURL("", query), db.server.Accept(listener, nil)
}

// removeDeadSocket removes what a crash has left. If it cannot, listening says why.
func removeDeadSocket(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return
	}
	if conn, err := net.Dial("unix", path); err == nil {
		_ = conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path)
	}
}

func connectionURL(address, query string) string {
	u := url.URL{Scheme: "postgres", User: url.User(settings.User), Host: address, Path: "/" + settings.Database, RawQuery: query}
	return u.String()
}
