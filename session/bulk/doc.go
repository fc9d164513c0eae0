// Package bulk is COPY: it reads and writes rows in PostgreSQL's text, CSV and binary formats.
//
// COPY FROM is a pipeline. The calling goroutine reads the input and cuts it into batches of lines,
// other goroutines turn each batch into vectors, and the caller writes those in their order.
//
// Invariants:
//   - Only the calling goroutine touches the input and the transaction, and no other outlives the call.
//     Checking a domain may need the session, so rows that have one are parsed by the caller too.
//   - Input is never overwritten, so a field that needs no unquoting is not copied.
//   - The result does not depend on how the input is divided into reads.
//   - The rows before a faulty line are written before its error is returned, so that the first
//     fault in the input is the one reported.
//
// This package is internal to pgcalf; its API may change.
package bulk
