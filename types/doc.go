// Package types defines SQL types, single values and vectors of them, with their text, binary
// and key forms.
//
// Invariants:
//   - A Type is immutable and compared by pointer.
//   - Every variable-length value is a Go string and is never overwritten, so it may be kept for
//     as long as it is needed, whether it points into a block, an Arena or a message.
//   - A Vector belongs to whoever filled it, and is valid until that producer is called again.
//     Consumers read it, and copy what they keep.
//   - Rows outside a Selection, and NULL rows, hold arbitrary values.
//
// This package is internal to pgcalf; its API may change.
package types
