package storage

import "context"

// TryLock is Lock that reports whether it got the lock without a wait.
func (tx *Tx) TryLock(tag LockTag, mode LockMode) bool {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	return tx.Lock(ended, tag, mode) == nil
}

// Blocking reports whether another transaction waits for one of this one's strong locks.
func (tx *Tx) Blocking() bool { return tx.locks.Blocking() }
