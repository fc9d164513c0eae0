// Package random runs seeded random queries under settings that force different plans, all of
// which must give the same rows. Given a server, they must also be PostgreSQL's rows:
//
//	go test ./tests/random -queries 5000 -seed 7 -verify postgres://postgres@127.0.0.1:5432/postgres
//
// This package is internal to pgcalf; its API may change.
package random
