// Package cache keeps blocks in memory within a limit, and shares them among relations, forks and
// checkpoints.
//
// A Frame is one version of a block: in memory, in an extent, or both. A Map is a relation's array
// of frames, and a Page is one place in it. Share copies a Map in constant time; after that a writer
// on either side copies the frame that it changes, and the two levels of the array above it.
//
// Invariants:
//   - A frame changes only through the Page that made it, under that page's latch, and only until
//     its Map is next shared.
//   - Frames are counted references. An extent is free only when no Map names its frame, so holding
//     the Maps of the durable manifest is what keeps its extents.
//   - Eviction only forgets a value; whoever holds it goes on using it. It never waits for a latch.
//   - The limit never fails a read, and blocks in use may exceed it.
//   - A Map with no Cache keeps the frames that it makes in memory. Those that it shares with one
//     that has a Cache still come and go.
//
// Eviction is S3-FIFO: a frame starts on probation, and joins the main queue if it is used again
// there or soon after its eviction. Reads in passing do not count as uses, so a big scan only turns
// over the probation queue.
//
// Lock order: a page's latch, a Map's mutex, a frame's mutex, the Cache's mutex.
//
// This package is internal to pgcalf; its API may change.
package cache
