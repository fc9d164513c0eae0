// Package crash runs random SQL histories on the simulated disk, breaks the disk under them, and
// compares what recovery finds with a model.
//
// Several workers run at once. Each has its own tables and databases, its own rows of a shared
// table, and its own column of a few contended rows, so what it may find after a crash does not
// depend on how they interleaved: its last acknowledged state, or one that it was committing.
//
// A history is a series of lives of one directory, each from Open to Close. At random calls of a
// life, recovery and shutdown included, the disk is copied as a power cut or a kill would leave it.
// Every copy is recovered and checked, and one of them begins the next life.
//
//	go test ./tests/crash                                       # a few seeds
//	go test ./tests/crash -timeout 0 -seed 100 -histories 500   # many
//	go test ./tests/crash -timeout 0 -lives 20 -steps 200       # long ones
//
// A seed fixes each worker's choices, but not how the workers interleave.
//
// This package is internal to pgcalf; its API may change.
package crash
