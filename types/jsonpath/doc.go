// Package jsonpath is the SQL/JSON path language: it parses and prints paths, and applies them to jsonb.
//
// A value of the type jsonpath is stored as its canonical text. To be used it is parsed to a tree, in
// which each node gives its items, one at a time, to the accessor that follows it. Those that come
// out of the last accessor are kept on a stack, as are the operands of an operator.
//
// A fault is an error that a predicate turns into unknown, and that a silent query hides.
//
// Invariants:
//   - Canonical text parses, and is its own canonical text.
//   - The size and depth of a path, the depth of an evaluation and the memory that it holds are bounded.
//   - All work of an evaluation is counted, and the Interrupter is asked at bounded intervals.
//
// This package is internal to pgcalf; its API may change.
package jsonpath

import (
	"math"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime/template"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/regex"
)

const (
	maxLength = 1 << 20 // of a path's text
	maxDepth  = 1 << 12 // of its tree, where each accessor is a level
)

// Path is a parsed path. It keeps the state of an evaluation, so it serves one goroutine.
type Path struct {
	root   *node
	strict bool
	evaluation
}

type operation uint8

const (
	or operation = iota
	and
	equal
	notEqual
	less
	lessOrEqual
	greater
	greaterOrEqual
	startsWith
	likeRegex
	not
	isUnknown
	exists

	add
	subtract
	multiply
	divide
	modulo
	plus
	minus

	literal
	variable
	root
	current
	last

	member
	anyMember
	elements
	anyElement
	descendants
	filter

	typeMethod
	sizeMethod
	doubleMethod
	absMethod
	floorMethod
	ceilingMethod
	keyValueMethod
	datetimeMethod
)

var spellings = [...]string{
	or: "||", and: "&&", equal: "==", notEqual: "!=", less: "<", lessOrEqual: "<=", greater: ">", greaterOrEqual: ">=",
	startsWith: "starts with", add: "+", subtract: "-", multiply: "*", divide: "/", modulo: "%", plus: "+", minus: "-",
	root: "$", current: "@", last: "last", anyMember: ".*", anyElement: "[*]",
	typeMethod: "type", sizeMethod: "size", doubleMethod: "double", absMethod: "abs", floorMethod: "floor",
	ceilingMethod: "ceiling", keyValueMethod: "keyvalue", datetimeMethod: "datetime",
}

func (op operation) String() string { return spellings[op] }

type node struct {
	op          operation
	left, right *node       // the operands; left is also a filter's predicate, and the template of .datetime()
	next        *node       // the accessor that follows
	value       json.Binary // of a literal
	text        string      // a key, a variable's name or a pattern
	flags       string      // of a pattern, in canonical order
	subscripts  []subscript
	from, to    int // the levels of descendants

	// These are compiled when first used.
	regexp   *regex.Regexp
	template *template.Template
}

type subscript struct{ from, to *node } // to may be nil

// lastLevel stands for LAST as a level.
const lastLevel = math.MaxInt

// isPredicate reports whether n gives a truth value, not a sequence of items.
func (n *node) isPredicate() bool { return n.op <= exists && n.next == nil }

func (n *node) isNumber() bool { return n.op == literal && n.value.Kind() == json.Number }

func errTooDeep() error {
	return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
}

func errTooLong() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "jsonpath is too long").WithDetail("It may have at most %d bytes.", maxLength)
}
