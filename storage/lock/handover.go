package lock

import (
	"context"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Locks yields the locks of the owner's transaction. TryAcquire takes them again after a restart.
func (o *Owner) Locks(yield func(Tag, Mode) bool) {
	for i := range o.notes {
		if r := o.notes[i].request; !yield(r.tag, r.mode) {
			return
		}
	}
	for _, r := range o.held {
		if !yield(r.tag, r.mode) {
			return
		}
	}
}

// CheckDetach fails if the session and its transaction hold the same tag, and so cannot part.
func (o *Owner) CheckDetach() error {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	for r := range o.kept {
		if o.manager.locks[r.tag].heldBy(o).modes[ForTransaction] != 0 {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE while holding both session-level and transaction-level locks on the same object")
		}
	}
	return nil
}

// Detach follows CheckDetach. It leaves the owner with its transaction's locks and no process, and
// returns a new one that has the process and the session's locks.
func (o *Owner) Detach() *Owner {
	m := o.manager
	successor := m.NewOwner()
	m.mu.Lock()
	defer m.mu.Unlock()
	successor.process.Store(o.process.Swap(nil))
	successor.kept, o.kept = o.kept, nil
	for r := range successor.kept {
		e := m.locks[r.tag]
		if i := e.holderIndex(o); i >= 0 {
			e.holders[i].owner = successor
		}
	}
	return successor
}

// WaitForHolders waits until those who now hold a relation against the mode have let go of it. It
// takes no lock, and keeps nobody else waiting.
func (o *Owner) WaitForHolders(ctx context.Context, tag Tag, mode Mode) error {
	for _, awaited := range o.holdersAgainst(tag, mode) {
		for {
			// Rolling back to a savepoint ends an epoch too, but may keep the lock.
			epoch := awaited.owner.Epoch()
			if !slices.Contains(o.holdersAgainst(tag, mode), awaited) {
				break
			}
			if err := o.waitFor(ctx, awaited.owner, epoch, VirtualTransaction); err != nil {
				return err
			}
		}
	}
	return nil
}

// A tenure is one unbroken holding of a lock.
type tenure struct {
	owner *Owner
	grant uint64
}

func (o *Owner) holdersAgainst(tag Tag, mode Mode) (tenures []tenure) {
	m := o.manager
	m.collectNotes(tag)
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.locks[tag]; e != nil {
		for _, h := range e.holders {
			if h.blocks(o, mode) {
				tenures = append(tenures, tenure{h.owner, h.grant})
			}
		}
	}
	return tenures
}
