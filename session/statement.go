package session

import (
	"sync/atomic"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// A statement is a parsed statement, with the latest binding of its query. Sessions with the same
// plan key share it.
type statement struct {
	parser.Statement        // its Node is nil if it is empty
	source           string // the text that its locations point into
	planKey          string
	// query is the part that is bound and planned: all of a query or a CALL, the operand of EXPLAIN or DECLARE, or nil.
	query *pg_query.Node

	declared []*types.Type // its parameters' types, as far as the client gave them
	style    parameterStyle
	binding  atomic.Pointer[binding]
	literals literalMap // of a plain text
	normal   atomic.Pointer[normalForm]

	// In the body of a function:
	routine *expr.Func
	returns bool // it gives the result
	next    *statement
	// variables is set in PL/pgSQL, in place of those.
	variables binder.Variables
}

// A parameterStyle says where a statement's parameters come from.
type parameterStyle uint8

const (
	noParameters parameterStyle = iota
	fromClient
	fromLiterals
	fromCall
)

func (s *Session) newStatement(parsed parser.Statement, source string, style parameterStyle) *statement {
	st := &statement{Statement: parsed, source: source, planKey: s.settings.PlanKey(), style: style}
	if binder.IsQuery(parsed.Node) || parsed.Node.GetCallStmt() != nil {
		st.query = parsed.Node
	} else if explained := parsed.Node.GetExplainStmt().GetQuery(); binder.IsQuery(explained) {
		st.query = explained
	} else if declared := parsed.Node.GetDeclareCursorStmt().GetQuery(); binder.IsQuery(declared) {
		st.query = declared
	}
	return st
}

// isUtility reports whether the statement is anything but a query.
func (st *statement) isUtility() bool {
	return st.query == nil || st.query != st.Node || st.Node.GetCallStmt() != nil
}

// worthCaching leaves out the statements that are seldom repeated, or that are large.
func (st *statement) worthCaching() bool {
	return st.variables == nil && len(st.source) <= maxCachedText && (!st.isUtility() || st.Node.GetTransactionStmt() != nil)
}

// startKey begins a cache key in s.key. No pair in a plan key has an empty name, so it ends at the NUL.
func (s *Session) startKey(style parameterStyle) {
	s.key = append(append(s.key[:0], s.settings.PlanKey()...), 0, byte(style))
}
