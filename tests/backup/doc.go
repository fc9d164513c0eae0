// Package backup tests backups, tablespaces, archiving and recovery targets. The Go tests run in
// process; the script run beside them uses PostgreSQL's programs.
//
// This package is internal to pgcalf; its API may change.
package backup
