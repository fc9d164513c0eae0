// Package slot keeps replication slots: names for how far a consumer has come, which hold back the log.
//
// A slot that is not temporary is one file in pg_replslot/, replaced whole:
//
//	"pgcalf slot\n" | format version (4) | its State | CRC of all before (4)
//
// Once there is any sign of a standby, the state of a logical one also goes into the log, so that standbys keep copies of it and recovery
// finds its progress since the file was written. Such a record is 1 and a State, or for a slot that
// is dropped 0 and a State.
//
// Invariants:
//   - The log is held from the restart position that is in the file, not from the newest. So a crash
//     can only take a slot back, and to a place that is still there.
//   - One holder at a time changes a slot, but for the Store, which may invalidate it.
//   - A new slot's file is written before it is logged, and a drop is logged before the file goes.
//   - A record changes only the slot that has its random id, or a copy. A name may be used again.
//   - The mutex of the files comes before that of the states, which is never held during I/O.
//
// This package is internal to pgcalf; its API may change.
package slot
