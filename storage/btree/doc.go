// Package btree is an ordered set of (key, row id) entries, with keys ordered by bytes.Compare.
//
// A node is about 16 KiB and holds no pointers: an array of fixed-size entries, each with the first
// eight bytes of its key as an integer, and an arena with the rest. Most comparisons therefore
// touch only the array. An inner node's entry holds a child's number and the least entry that the
// child may have; that of its first child is not compared.
//
// Invariants:
//   - Inner nodes change only under the tree's write lock, so a descent under its read lock
//     latches just the leaf. Splits and removals, which are rare, take the write lock.
//   - A separator between different keys has row id -1, so all entries of a key lie in one leaf
//     unless a separator beside that leaf has the same key and a real row id.
//   - No leaf is empty, unless it is the root. Nodes are not merged.
//   - A Cursor holds no latch between calls: it resumes by searching for its last entry.
//
// Sorted entries are encoded as a run: for each, the length of the prefix that its key shares with
// the one before, the rest of the key, and the difference of their row ids. A node on disk is a
// run and then each entry's child.
//
// Lock order: the tree's lock, then one leaf's latch.
//
// This package is internal to pgcalf; its API may change.
package btree
