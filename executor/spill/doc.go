// Package spill keeps a statement within its memory, by moving rows and keys to a temporary file.
//
// A statement has one Space: a budget and at most one file. Each operator of each goroutine has an
// Account in it, through which it reports what it holds, and writes and reads Tapes.
//
// Invariants:
//   - The budget never fails a statement, and an account may always hold a batch and a sixteenth of it.
//   - Without a directory there is no budget, and everything fits.
//   - A tape is a list of extents of the file. Their places and checksums are kept only in memory.
//   - A finished tape never changes, and any number of goroutines may read it until it is freed.
//   - Closing the space removes the file, so a tape needs freeing only to make room for others.
//
// This package is internal to pgcalf; its API may change.
package spill
