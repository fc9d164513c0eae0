package lock

import "slices"

// Blocking reports whether another owner waits for a lock that o holds in the table.
func (o *Owner) Blocking() bool {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	return slices.ContainsFunc(o.held, func(r request) bool {
		return slices.ContainsFunc(o.manager.locks[r.tag].queue, func(w *Owner) bool { return w.wait.mode.conflicts()&r.mode.set() != 0 })
	})
}
