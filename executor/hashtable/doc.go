// Package hashtable numbers the distinct keys of batches, for grouping and joining.
//
// A key of any columns is first packed into machine words, with long strings replaced by their
// number in a dictionary, so that the tables compare only words and hold no pointer per key.
//
// Invariants:
//   - Key vectors are canonical (types.Canonical) and not packed.
//   - Keys are numbered from 0 in the order in which they first appear.
//   - A table that is no longer changed may be read by many goroutines, each with its own Scratch.
//
// This package is internal to pgcalf; its API may change.
package hashtable

import "slices"

// resized returns a slice of n arbitrary elements, in the memory of s if that is large enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
