package expr

import "github.com/pgcalf/pgcalf/catalog"

// Safety says where a function may be called in a statement that has workers: anywhere, only in the
// leader, or not at all.
func (f *Func) Safety() catalog.ParallelSafety {
	switch {
	case f.Parallel != 0:
		return f.Parallel
	case !f.LeaderOnly:
		return catalog.ParallelSafe
	case f.Volatility == Volatile && f.Effect != NoEffect:
		return catalog.ParallelUnsafe
	}
	return catalog.ParallelRestricted
}

// Label gives a function the safety that its author has declared.
func (f *Func) Label(safety catalog.ParallelSafety) {
	f.Parallel, f.LeaderOnly = safety, safety != catalog.ParallelSafe
}

// A Crew gives each participant of a Gather a session of its own, which sees what the statement
// does, has the leader's settings and user, and cannot write. Only the leader's goroutine calls it.
type Crew interface {
	// Enlist sets the Session, Caller and Style of a participant's env, whose Context and Process are its own.
	Enlist(env *Env, isLeader bool)
	// Noticed is ready when a worker has sent a notice, which Relay passes on to the client.
	Noticed() <-chan struct{}
	Relay()
	// Disband follows the end of every participant.
	Disband()
}
