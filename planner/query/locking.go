package query

import (
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// RowLock is what the locking clauses ask for the rows of a FROM item. The zero RowLock is none.
type RowLock struct {
	Mode storage.RowLockMode
	Wait WaitPolicy
}

// WaitPolicy says what to do about a row that another transaction has locked.
type WaitPolicy uint8

// The policies, of which a later one overrides an earlier.
const (
	Wait WaitPolicy = iota
	SkipLocked
	NoWait
)

// Merge returns the lock that satisfies two clauses.
func (l RowLock) Merge(other RowLock) RowLock {
	return RowLock{max(l.Mode, other.Mode), max(l.Wait, other.Wait)}
}

// String is the start of the clause, by which messages name it.
func (l RowLock) String() string {
	return [...]string{
		storage.ForKeyShare: "FOR KEY SHARE", storage.ForShare: "FOR SHARE",
		storage.ForNoKeyUpdate: "FOR NO KEY UPDATE", storage.ForUpdate: "FOR UPDATE",
	}[l.Mode]
}

// LockedItem is a table, view or subquery that the locking clauses of its own query apply to.
type LockedItem struct {
	Item FromItem
	RowLock
}

func (w *writer) locking(items []LockedItem) (sql string) {
	for _, locked := range items {
		sql += w.line(1) + locked.String() + " OF " + types.QuoteIdentifier(w.ranges[locked.Item].alias) +
			[...]string{SkipLocked: " SKIP LOCKED", NoWait: " NOWAIT"}[locked.Wait]
	}
	return sql
}
