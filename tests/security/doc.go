// Package security tests who gets in: passwords, TLS, sockets and the limits on connections.
//
// With -psql PATH, it also runs that psql against the server.
//
// This package is internal to pgcalf; its API may change.
package security
