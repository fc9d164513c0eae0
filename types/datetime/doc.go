// Package datetime implements dates, times, timestamps and intervals: their text forms, calendar
// arithmetic and time zones.
//
// Invariants:
//   - The calendar is the proleptic Gregorian one. Years are astronomical: year 0 is 1 BC.
//   - A Date or Timestamp is within PostgreSQL's range or infinite. The infinities are the extreme
//     values of the integer type, so values order as integers.
//   - A timestamp with time zone is a Timestamp in UTC. Offsets are in seconds east of Greenwich.
//   - Every error is a *pgerr.Error, in PostgreSQL's words.
//
// This package is internal to pgcalf; its API may change.
package datetime
