package foreignkey

import (
	"slices"

	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A claim locks or writes rows, given the numbers of their keys, up to the first conflict.
type claim func(snapshot *storage.Snapshot, rows []storage.RowID, numbers []int32) (done int, stop storage.Conflict, err error)

// claimEach claims every match as a snapshot sees it.
func (s *search) claimEach(snapshot *storage.Snapshot, take claim) error {
	return s.each(func() error {
		for rows, numbers := s.rows, s.numbers; len(rows) > 0; rows, numbers = rows[1:], numbers[1:] {
			done, stop, err := take(snapshot, rows, numbers)
			if err != nil || done == len(rows) {
				return err
			}
			rows, numbers = rows[done:], numbers[done:]
			s.rows, s.numbers = nil, nil // resolve finds matches of its own
			if err := s.resolve(stop, snapshot, rows[:1], numbers[:1], take); err != nil {
				return err
			}
		}
		return nil
	})
}

// resolve deals with a row that could not be claimed. Under READ COMMITTED, one that another
// transaction updated is claimed as it is now, if it still matches.
func (s *search) resolve(stop storage.Conflict, snapshot *storage.Snapshot, row []storage.RowID, number []int32, take claim) (err error) {
	if s.repeatableRead && stop.Kind != storage.SelfModified && stop.Kind != storage.ModifiedLater {
		return access.ErrConcurrent("update")
	}
	for stop.Kind == storage.Updated && err == nil {
		newest, at := s.c.Tx.Snapshot(), stop.Row
		switch err = s.fetch(&newest, []storage.RowID{at}); {
		case err != nil:
		case len(s.rows) > 0:
			_, stop, err = take(&newest, s.rows, s.numbers)
		case len(s.found) > 0:
			return nil
		default: // Yet another commit has moved or deleted it. The first attempt finds out where it went.
			if _, stop, err = take(snapshot, row, number); stop.Row == at {
				return err
			}
		}
	}
	return err
}

// lockMatches locks the matches FOR KEY SHARE, and marks the numbers of their keys, which are below n.
func (s *search) lockMatches(marks []bool, n int) ([]bool, error) {
	marks = cleared(marks, n)
	return marks, s.claimEach(&s.snapshot, func(snapshot *storage.Snapshot, rows []storage.RowID, numbers []int32) (int, storage.Conflict, error) {
		done, stop, err := s.table.Lock(s.c.Env.Context, s.c.Tx, snapshot, rows, types.All(len(rows)), storage.ForKeyShare, true)
		mark(marks, numbers[:done])
		return done, stop, err
	})
}

func cleared(marks []bool, n int) []bool {
	marks = slices.Grow(marks[:0], n)[:n]
	clear(marks)
	return marks
}

func mark(marks []bool, numbers []int32) {
	for _, number := range numbers {
		marks[number] = true
	}
}
