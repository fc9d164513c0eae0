package session

import "github.com/pgcalf/pgcalf/expr"

// backend is a session's expr.Backend.
type backend struct{ *Session }

// Backend returns the session as a holder of locks and as one among others.
func (s *Session) Backend() expr.Backend { return backend{s} }

func (b backend) TransactionID(assign bool) (uint64, error) {
	if assign {
		return b.tx.storage.AssignID()
	}
	return b.tx.storage.ID(), nil
}
