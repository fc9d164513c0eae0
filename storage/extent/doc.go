// Package extent keeps blocks on disk, in one file of extents, and brings them back on demand.
//
// The file begins with "pgcalf data\n" and the format version (4 bytes). Each extent starts at a
// multiple of 4 KiB and is
//
//	decoded size | pieces
//
// where each piece holds up to 4 MiB as a length and an lz4 block, or as a zero and the bytes
// themselves. An extent's checksum is kept with its address, so a lost write is caught as well as
// a damaged one.
//
// Invariants:
//   - An extent is never overwritten while the durable manifest names it. Free space is not
//     stored: each checkpoint derives it from the extents in use.
//   - A Page is read under its latch, and changed only through Change under its write latch.
//   - A frozen value never changes; Change replaces it with a copy.
//
// This package is internal to pgcalf; its API may change.
package extent
