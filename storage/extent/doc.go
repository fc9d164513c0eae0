// Package extent keeps blocks on disk, in one file of extents.
//
// The file begins with "pgcalf data\n" and the format version (4 bytes). Each extent starts at a
// multiple of 4 KiB and holds a block's parts, which can be read one by one:
//
//	directory | parts
//
// The directory gives each part's size, its stored size and its CRC. A stored part is pieces of up
// to 4 MiB, each a length and an lz4 block, or a zero and the bytes themselves. The directory's
// size and CRC are kept with the extent's address, so a lost write is caught as well as a damaged
// one.
//
// Invariants:
//   - An extent is never overwritten before it is freed, and shares no 4 KiB with another.
//   - Free space is not stored: whoever opens the file claims the extents in use.
//   - An extent goes to the lowest place that fits, so that the file's end tends to empty.
//
// This package is internal to pgcalf; its API may change.
package extent
