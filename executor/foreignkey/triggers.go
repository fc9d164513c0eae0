package foreignkey

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/storage"
)

// Handle handles the events of some runs that are due, and have serial numbers below before. If a trigger
// would see the order of their actions, it takes one row at a time.
func (e *Enforcer) Handle(c *access.Context, repeatableRead bool, runs []*event.Run, before int64) error {
	e.begin(c, repeatableRead)
	defer e.search.release()
	switch watched, err := e.watched(runs); {
	case err != nil:
		return err
	case !watched:
		return e.handle(runs, before)
	}
	for {
		next, err := event.NextSerial(runs)
		if err != nil || next >= before {
			return err
		}
		if err := e.handle(runs, next+1); err != nil {
			return err
		}
	}
}

func (e *Enforcer) watched(runs []*event.Run) (bool, error) {
	for _, run := range runs {
		if !run.Due() || run.Kind != event.KeyDeleted && run.Kind != event.KeyUpdated {
			continue
		}
		switch k, err := e.key(run.Constraint); {
		case err != nil:
			return false, err
		case k != nil && writes(event.Action(run.Kind, k.Reference)) && e.c.Triggers.HasRowTriggers(k.From):
			return true, nil
		}
	}
	return false, nil
}

func writes(action catalog.Action) bool {
	return action != catalog.NoAction && action != catalog.Restrict
}

// beginAction fires the BEFORE STATEMENT triggers of an action, which has been prepared.
func (e *Enforcer) beginAction(k *key, kind event.Kind) (*trigger.Target, error) {
	if u := k.updates[kind]; u != nil {
		return e.c.Triggers.Begin(k.From, catalog.OnUpdate, u.columns)
	}
	return e.c.Triggers.Begin(k.From, catalog.OnDelete, nil)
}

// refusing fails an action on a row that a trigger has changed since the action began.
func refusing(change string) func(int, storage.Conflict, error) (int, storage.Conflict, error) {
	return func(done int, stop storage.Conflict, err error) (int, storage.Conflict, error) {
		if err == nil && stop.Kind == storage.ModifiedLater {
			err = access.ErrModifiedLater(change)
		}
		return done, stop, err
	}
}
