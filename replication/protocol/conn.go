package protocol

import "github.com/pgcalf/pgcalf/types"

// Conn is the server's end of a replication connection. Its output is buffered, and goes out when
// the buffer is full, at Flush, and when the command ends. Its methods keep none of their arguments.
type Conn interface {
	// Result sends RowDescription and a DataRow for each row. A value is in its text form, and nil is NULL.
	Result(columns []Column, rows ...[]*string)
	// Complete sends CommandComplete.
	Complete(tag string)

	// CopyOut sends CopyOutResponse.
	CopyOut()
	// CopyBoth sends CopyBothResponse. Until stop returns, another goroutine passes the body of each
	// of the client's CopyData messages to receive. Ended then gets nil for the client's CopyDone, or
	// the reason why the connection cannot go on.
	CopyBoth(receive func(data []byte) error) (ended <-chan error, stop func())
	// CopyData sends one message, whose body is the parts.
	CopyData(parts ...[]byte) error
	CopyDone()
	Flush() error

	// ShuttingDown reports whether the whole server is being closed.
	ShuttingDown() bool
}

// Column describes a column of a result.
type Column struct {
	Name string
	Type *types.Type
}

// Option is an option of a command. Its name is in lower case, unless it was quoted.
type Option struct {
	Name  string
	Value *string // nil if it has none
}
