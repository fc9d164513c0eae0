// Package pgerr holds the errors that clients see: a SQLSTATE, a short message, and optional
// detail, hint and position. The code is set where the error arises, never mapped afterwards.
//
// This package is internal to pgcalf; its API may change.
package pgerr

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Error is an error or a notice, with the fields of the wire protocol's ErrorResponse.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	Where   string // the CONTEXT lines
	// Position is one more than the byte offset in the statement's text, or 0 if unknown.
	Position int
	// InternalPosition is Position in InternalQuery, a text that the client did not send.
	InternalQuery    string
	InternalPosition int

	Schema, Table, Column, DataType, Constraint string

	Backtrace string // of a panic: for the log, never for the client
	stack     *stack
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return (&Error{Code: code, Message: fmt.Sprintf(format, args...)}).traced()
}

// Unsupported names a feature that pgcalf does not have.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// From returns the *Error in err's chain, or wraps err as an internal error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(InternalError, "%v", err)
}

// Is reports whether err has the given SQLSTATE.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

func (e *Error) Error() string { return e.Message + " (SQLSTATE " + string(e.Code) + ")" }

// WithDetail adds the facts behind the message.
func (e *Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return e
}

// WithHint adds advice.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithContext adds a CONTEXT line below those that the error has.
func (e *Error) WithContext(format string, args ...any) *Error {
	if e.Where != "" {
		e.Where += "\n"
	}
	e.Where += fmt.Sprintf(format, args...)
	return e
}

// At points the error at a parse tree location, unless it points somewhere already.
// A negative location is unknown.
func (e *Error) At(location int32) *Error {
	if e.Position == 0 && location >= 0 {
		e.Position = int(location) + 1
	}
	return e
}

// FromPanic turns what recover returned into an internal error. Call it while still deferred, so
// that it records the stack of the panic.
func FromPanic(cause any) *Error {
	e := New(InternalError, "internal error: %v", cause)
	e.Backtrace = string(debug.Stack())
	return e
}
