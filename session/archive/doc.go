// Package archive hands the log to archive_command, and runs the commands that bring it back.
//
// Invariants:
//   - Segments are archived whole and in order, each timeline's history before its segments.
//   - pg_wal/archive_status has NAME.done for the last segment that needs no more archiving, and for
//     each such history. A crash may lose a mark, so a file may be archived twice.
//   - What a server wrote as a primary it archives even as a standby, since no other will.
//   - The archiver holds the log from the first segment that is not done.
//   - Nothing exists with archive_mode off, and no timer runs while nothing is written.
//   - A name that is put into a command means nothing to the shell.
//
// This package is internal to pgcalf; its API may change.
package archive
