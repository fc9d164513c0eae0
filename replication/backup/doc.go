// Package backup copies an instance: to a directory, or to a client of BASE_BACKUP. It also plans the
// recovery of such a copy from the archived log.
//
// A backup is a checkpoint, the log from there to the backup's end, a label that says where that is,
// and the files in the data directory that are not storage's, such as its configuration.
//
// Invariants:
//   - Storage's manifest is written last, and a directory is marked until it has been verified, so a
//     backup that was cut short never opens.
//   - A backup to a directory has its tablespaces in place, and no signal file: it depends on nothing.
//   - Verifying a copy changes nothing in it.
//   - Nothing that a server sends is written outside the directory.
//
// This package is internal to pgcalf; its API may change.
package backup
