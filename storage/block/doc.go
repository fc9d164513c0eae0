// Package block is a table block: up to 2,048 rows, column by column, with no pointer per row. It
// knows widths and bytes, not transactions; its user holds a latch and keeps old values as Cells.
//
// A column is a slice of fixed-width values, or of (offset, length) spans into an append-only
// arena. A very long value is a string of its own, so that an arena is cheap to grow.
//
// Invariants:
//   - Whatever Share has handed out never changes: a writer copies a shared column before it
//     changes an existing row. Appending writes only past the end of what was shared.
//   - Bytes in an arena are never overwritten. A half-garbage arena is replaced by a new one.
//   - A column's minimum and maximum cover every value that it has held since it was last empty,
//     so they also cover the versions in undo.
//   - Changing a row never fails for want of room; the size limit only stops insertions.
//   - Only a Whole block is changed or encoded.
//
// On disk a block is a head, and a part for each column that is loaded only when it is needed. The
// head has a State byte for each row; each column's layout, minimum, maximum and bytes of strings;
// and as differences the rows' xmins, unless all are the same, and their undo positions, unless all
// are below the horizon. A column is a vector:
//
//	flags (1: has NULLs, 2: has packed values) | a byte a row for each flag set | values
//
// where values are little-endian if fixed-width, and otherwise all the lengths and then all the
// bytes. The log encodes inserted rows in the same way.
//
// This package is internal to pgcalf; its API may change.
package block
