package foreignkey

import (
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/types"
)

// checkDoubted is checkRun for a deferrable unique key, whose checks take their turns among those of foreign keys.
func (e *Enforcer) checkDoubted(run *event.Run, before int64) (violation, error) {
	c := e.c
	c.Catalog = e.Session.Catalog()
	for {
		w, err := run.Peek(before, types.BatchSize)
		if err != nil || w.First == w.End {
			return violation{}, err
		}
		row, duplicate, err := access.Recheck(&c, run.Constraint, w)
		if err != nil {
			return violation{}, err
		}
		if duplicate != nil {
			run.Advance(int(row - w.First))
			return violation{w.Serials[row], duplicate}, nil
		}
		run.Advance(int(w.End - w.First))
	}
}
