// Package hash is a set of (key, row id) entries whose keys are hash codes of four bytes.
//
// It grows and shrinks by linear hashing, a bucket at a time. A code's leading bits, reversed,
// number its bucket, so a bucket holds one range of codes: a split cuts it in the middle, and a
// merge joins it to its neighbour. A bucket is a chain of pages, usually one, and each page has up
// to 16 KiB of sorted entries. The chains, with the least entry that each page may have, stay in
// memory. A look-up therefore reads one page, in which it guesses the place from the code, and an
// insertion reads one however many rows have its key.
//
// Invariants:
//   - The entries are in order of code and then row id, through the pages of a chain and from the
//     bucket of one range to that of the next.
//   - No page is empty. A bucket without entries has no page.
//   - Chains change only under the table's write lock, so an insertion that fits into its page
//     takes the read lock and latches that page.
//   - Room is made before an entry is added, so an insertion that fails has added nothing.
//   - A Cursor holds no latch between calls: it resumes by searching for its last entry.
//
// A page on disk is its number of entries and, for each, the differences of its code and its row id
// from those before.
//
// Lock order: the table's lock, then one page's latch.
//
// This package is internal to pgcalf; its API may change.
package hash
