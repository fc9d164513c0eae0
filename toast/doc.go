// Package toast compresses large values and stores them outside their rows.
//
// Codec and Options are part of pgcalf's supported API: a program implements Codec to add a
// compression method. The rest of this package is internal to pgcalf; its API may change.
//
// A value above Threshold is packed. Its row then holds
//
//	version (1) | place (1) | size (4) | CRC-32C (4) | name length (1) | handler name | body
//
// where the size and checksum are those of the original value, numbers are little-endian, and an
// empty name means that the value is not compressed. In the place "inline" the body is the data.
// In the place "chunks" it is a list of varints: the data's size, the id of the companion table,
// and the rows of that table that hold the data, each as its difference from the one before.
//
// Invariants:
//   - A packed value never changes, and its chunks are logged before the row that points to them.
//   - A chunk belongs to one row. The transaction that deletes that row or replaces the value
//     deletes the chunk; moving the row does not.
//   - Chunks are read whatever their visibility. Vacuum frees them only when no snapshot can see the
//     pointer, so a packed value must be expanded before its snapshot is released.
package toast
