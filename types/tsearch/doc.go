// Package tsearch holds the values of full-text search, and matches, ranks and quotes documents.
//
// A Vector is stored as follows, with every number big-endian:
//
//	count of lexemes (4 bytes) | where each entry ends, from the start of the first (4 each) | entries
//	entry: length of the lexeme (2) | lexeme | each Position (2)
//
// A Query is stored in PostgreSQL's binary form: a count of nodes, and then each node before its
// right operand and its left one.
//
// Invariants:
//   - A Vector's lexemes are distinct and in byte order, and so are the positions of each.
//   - No stored Query is deeper than maxDepth, so code that reads one recurses freely.
//
// This package is internal to pgcalf; its API may change.
package tsearch
