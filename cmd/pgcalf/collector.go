package main

import "os"

// heapFloor is the garbage that may gather before Go collects it, however small the database.
const heapFloor = 32 << 20

// newBallast spares a small database the many collections a second that Go's 4 MB floor would
// cause, unless the user has tuned the collector. While it is kept alive it counts as live heap,
// but it is never touched and so takes no memory.
func newBallast() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, heapFloor)
}
