// Package wal is the write-ahead log: a sequence of records, which it does not interpret, flushed
// in groups.
//
// An LSN is a byte offset in the log. The log is cut into 16 MiB segment files, named as
// PostgreSQL names them, and consists of frames, which may span segments. A frame is what one
// flush wrote:
//
//	format version (2) | payload size (6) | payload CRC (4) | header CRC (4) | payload
//
// The payload is records, each a varint length and its bytes. The header's CRC also covers the
// frame's LSN and the database's random salt, so a frame is valid only where it was written and a
// user's value cannot pass for one.
//
// Invariants:
//   - A frame is written only after all before it are synced, so its own position is the position
//     last synced. A bad frame is a torn tail if no frame follows it and a sector of it is blank or
//     past the end of the file. Any other is damage.
//   - Disk space is allocated before a frame is written, through the header of the next, and with
//     it the segments are created. So the lack of a segment is damage, even of the last.
//   - A small flush that would lengthen its segment first lengthens it by many zeros, so nearly
//     every commit is one pwrite and one fdatasync that change no metadata. Segments are never
//     recycled, so nothing but zeros lies past the end of the log.
//   - The goroutine that needs a flush leads it. Those that arrive meanwhile share the next one.
//   - A Reader sees only what is flushed. Nothing is removed that a Hold keeps; Open removes only what a gap
//     cuts off, so that holds can be taken again.
//   - The mutex of the space comes before that of the log.
//   - A standby's log is written only by its Follower. Each segment is named by its timeline (timeline.go).
//   - The first failed write or sync is the log's last: it is never retried.
//
// This package is internal to pgcalf; its API may change.
package wal
