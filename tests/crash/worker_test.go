package crash

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
)

// A worker runs an author's statements, and tells its history what a crash may leave of them.
type worker struct {
	author
	history *history
	client  *client

	committed state
	// lagging says that an asynchronous commit may not be on disk yet.
	lagging bool
}

// stopped reports an error after which only the next Open can tell what has committed.
func stopped(err error) bool {
	return err != nil && strings.Contains(err.Error(), "the database has stopped")
}

// work runs so many transactions, or until the database stops.
func (w *worker) work(in *session.Instance, steps int) error {
	for range steps {
		w.draft, w.database = maps.Clone(w.committed), settings.Database
		if databases := w.databases(); len(databases) > 0 && w.IntN(3) == 0 {
			w.database = pick(w.Rand, databases).database
		}
		err := inSession(in, w.database, func(c *client) error {
			if w.client = c; w.IntN(5) == 0 {
				return w.commit(w.maintenance(), false, false)
			}
			return w.transaction()
		})
		if !w.history.tolerates(err) {
			return fmt.Errorf("worker %d: %w", w.worker, err)
		}
		if stopped(err) {
			break
		}
	}
	return nil
}

func (w *worker) transaction() error {
	if err := w.client.run("begin"); err != nil {
		return w.essential(err)
	}
	for range 1 + w.IntN(5) {
		if err := w.statement(); err != nil {
			return err
		}
	}
	if w.IntN(6) == 0 {
		return w.essential(w.client.run("rollback"))
	}
	// Only a transaction that is sure to have written the log tells how far that is durable.
	logged := w.database == settings.Database && w.IntN(2) == 0
	if logged {
		if err := w.client.run("%s", w.addToTotal()); err != nil {
			return err
		}
	}
	if w.IntN(6) == 0 {
		return w.essential(w.commit("set local synchronous_commit = off; commit", true, false))
	}
	return w.essential(w.commit("commit", false, logged))
}

// essential marks the failure of a statement that must work on a full disk.
func (w *worker) essential(err error) error {
	if pgerr.Is(err, pgerr.DiskFull) {
		return errors.New(err.Error())
	}
	return err
}

func (w *worker) statement() error {
	switch tables := w.tables(); w.IntN(16) {
	case 0:
		return w.client.run("checkpoint")
	case 1, 2:
		return w.subtransaction()
	case 3, 4:
		if w.database == settings.Database {
			return w.nextValue()
		}
	case 5:
		if len(tables) > 0 {
			return w.essential(w.compare(pick(w.Rand, tables)))
		}
	}
	return w.client.run("%s", w.change())
}

// subtransaction rolls back to a savepoint, which also gets the transaction past an error.
func (w *worker) subtransaction() (err error) {
	before := maps.Clone(w.draft)
	if err := w.client.run("savepoint s"); err != nil {
		return w.essential(err)
	}
	for i := 1 + w.IntN(2); i > 0 && err == nil; i-- {
		err = w.statement()
	}
	if stopped(err) || !w.history.tolerates(err) {
		return err
	}
	w.draft = before
	return w.essential(w.client.run("rollback to s; release s"))
}

func (w *worker) nextValue() error {
	floor := w.history.lastValue.Load()
	value, err := nextValue(w.client, pick(w.Rand, []int{1, 100}), floor)
	for ; err == nil && value > floor && !w.history.lastValue.CompareAndSwap(floor, value); floor = w.history.lastValue.Load() {
	}
	return err
}

// nextValue draws so many values, which must be above the floor, and returns the last.
func nextValue(c *client, count int, floor int64) (int64, error) {
	if err := c.run("select nextval('ids') from generate_series(1, %d)", count); err != nil {
		return 0, err
	}
	if first := int64(number(c.rows[0][0])); first <= floor {
		return 0, fmt.Errorf("the sequence gave %d after %d", first, floor)
	}
	return int64(number(c.rows[count-1][0])), nil
}

func (w *worker) compare(p path) error {
	found, err := w.client.read(p, w.worker)
	if err != nil {
		return err
	}
	if d := w.draft[p].difference(found); d != "" {
		return fmt.Errorf("in a transaction, %v: %s", p, d)
	}
	return nil
}

// commit runs the statement that makes the draft last.
func (w *worker) commit(sql string, asynchronous, logged bool) error {
	w.history.revise(w.worker, func(possible []state) []state { return append(slices.Clip(possible), w.draft) })
	err := w.client.run("%s", sql)
	switch {
	case stopped(err):
	case err != nil:
		w.history.revise(w.worker, func(possible []state) []state { return possible[:len(possible)-1] })
	default:
		if w.committed, w.lagging = w.draft, asynchronous || w.lagging && !logged; !w.lagging {
			w.history.revise(w.worker, func([]state) []state { return []state{w.draft} })
		}
	}
	return err
}
