package main

import "os"

// heapFloor is the garbage that may gather before Go collects it, however small the database.
const heapFloor = 32 << 20

// ballast counts as live heap, but is never touched and so takes no memory.
var ballast []byte //nolint:unused // only the collector reads it

// tuneCollector spares a small database the many collections a second that Go's 4 MB floor would
// cause, unless the user has tuned the collector.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapFloor)
	}
}
