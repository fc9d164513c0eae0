// Package btree is an ordered set of (key, row id) entries, with keys ordered by bytes.Compare.
//
// A node is about 16 KiB: an array of 16-byte entries, each with the first eight bytes of its key
// as an integer, and an arena with the rest. A leaf keeps the prefix that its keys share only once,
// and its entries begin after that. Most comparisons therefore touch only the array. An inner
// node's entry is the least that its child may have, cut as short as it can be; that of its first
// child is not compared.
//
// Invariants:
//   - Inner nodes change only under the tree's write lock, so a descent under its read lock
//     latches just the leaf. Splits and removals, which are rare, take the write lock.
//   - A separator between different keys has row id -1, so all entries of a key lie in one leaf
//     unless a separator beside that leaf has the same key and a real row id.
//   - No node is empty, unless it is the root. One that a removal leaves under a third full is
//     merged with a sibling, if the two fill no more than three quarters.
//   - A Cursor holds no latch between calls: it resumes by searching for its last entry.
//
// A node on disk is its prefix, its number of entries, the size of its arena, the entries, and a
// list of children. An entry is the length of its key, the differences of its head (without the
// padding) and of its row id from those before, and the rest of its key.
//
// Lock order: the tree's lock, then one node's latch.
//
// This package is internal to pgcalf; its API may change.
package btree
