package expr

// Backend is a session as a holder of locks and as one among others. It is for LeaderOnly functions.
type Backend interface {
	// TransactionID returns the transaction's id. If it has none, it gets one with assign, or else the answer is 0.
	TransactionID(assign bool) (uint64, error)
}
