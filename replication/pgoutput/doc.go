// Package pgoutput is the logical replication protocol, versions 1 to 4: its messages, their
// parser, and the output plugin that sends a publication's changes.
//
// Invariants:
//   - A Relation precedes the first change to a table, and the first after its definition changes.
//   - Between a StreamStart and a StreamStop, and only there, messages name their transaction.
//   - The parser trusts no count or length, and allocates nothing for a row.
//
// This package is internal to pgcalf; its API may change.
package pgoutput
