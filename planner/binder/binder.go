// Package binder turns parse trees into query.Statements by PostgreSQL's rules: it resolves names,
// types every expression and checks what the grammar cannot.
//
// It never changes a parse tree. Each field of a node is either bound or refused. A subquery
// appears once in the result: where SQL uses an operand twice, as BETWEEN does, the operand is
// bound twice. Nesting and such copying are both bounded, so later stages may recurse freely.
//
// This package is internal to pgcalf; its API may change.
package binder

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// Context is what binding depends on, besides the parse tree. Binding does not change it.
type Context struct {
	// Context, if not nil, cancels a long binding with its cause.
	Context  context.Context
	Catalog  Resolver
	Registry *expr.Registry
	Style    *types.Style
	// Warn, unless nil, sends the client a warning.
	Warn func(*pgerr.Error)
	// Database is the current database, which may qualify a name.
	Database string
	// Params are the types of $1 and on. With InferParams, those that are nil or missing are inferred.
	Params      []*types.Type
	InferParams bool
	// Lift binds plain values as parameters and lists them in Statement.Literals. They are the
	// cells of INSERT's VALUES, the values of SET, and what WHERE requires a column to compare
	// with. It is for statements that have no parameters of their own.
	Lift bool
	// SearchPath is where to look for functions.
	SearchPath []string
	// Routine, unless nil, is the function that the statement is part of: its arguments are the
	// parameters. With Returns, the statement gives its result.
	Routine *expr.Func
	Returns bool
	// Variables, unless nil, is what the names and parameters may mean in a procedural language.
	Variables Variables
	// Firing has the transition tables that a statement with Variables may read.
	Firing Firing
	// Refreshed, unless 0, is a materialized view that the statement may write.
	Refreshed types.OID
	// Stored says that the catalog printed the statement, whose names then need no USAGE on their schemas.
	Stored bool
	// BindAhead, unless nil, lets the bodies of functions be bound with their calls, and readies those
	// that workers may run.
	BindAhead func(*query.Statement) expr.BoundBody

	printedIn *catalog.Snapshot // whose names stored SQL gets, if not those of Catalog
}

// Resolver is the binder's view of the catalog.
type Resolver interface {
	// Relation looks a relation up and locks it. It returns nil if there is none.
	Relation(name *pg.RangeVar, mode storage.LockMode) (*catalog.Relation, error)
	Snapshot() *catalog.Snapshot
}

// Bind binds a SELECT, VALUES, INSERT, UPDATE, DELETE, MERGE or CALL.
func Bind(c *Context, stmt *pg.Node) (*query.Statement, error) {
	b := newBinder(c)
	command, outputs, err := b.whole(stmt)
	for b.missedRename() {
		b = newBinder(c)
		command, outputs, err = b.whole(stmt)
	}
	if err != nil {
		return nil, err
	}
	if err := b.applyPolicies(); err != nil {
		return nil, err
	}
	params, err := b.coerce.Params()
	if err != nil {
		return nil, err
	}
	if c.Variables != nil {
		params = c.Variables.Types()
	}
	for i, literal := range b.literals {
		if params = append(params, literal.Typ); b.comparedText {
			b.literals[i].Location = -1
		}
	}
	return &query.Statement{
		Command: command, Call: b.call, Columns: b.columns, Params: params, Result: b.describe(outputs), Writes: b.writes,
		Literals: b.literals, Transient: b.coerce.Transient() || b.calls.transient, NamesObjects: b.coerce.NamesObjects() || b.calls.namesObjects,
		Functions: b.calls.lookups, RowLock: b.rowLock, Affected: b.affected, RowComparisons: b.rowComparisons, Needs: b.calls.needs,
	}, nil
}

// missedRename reports whether a view's text changed while it was being read. A rename does that
// without keeping out the view's readers, who may have waited for the table under its old names.
func (b *binder) missedRename() bool {
	return slices.ContainsFunc(b.views, func(view *catalog.Relation) bool {
		newest := b.Catalog.Snapshot().Relation(view.OID)
		return newest != nil && newest.Query != view.Query
	})
}

// The limits on what one statement may make the binder do.
const (
	maxDepth   = 4096
	maxCopied  = 1 << 18
	maxTargets = 1664
	maxArgs    = 100
)

// value is a bound expression with its place in the text.
type value = coerce.Value

// binder holds the state of one statement's binding.
type binder struct {
	*Context
	coerce *coerce.Coercer
	scope  *scope
	collations

	columns    []query.ColumnInfo // by expr.ColumnID
	origins    []origin           // by expr.ColumnID
	references []value            // where columns were named, for errors
	literals   []query.Literal

	topWith  *pg.WithClause // the statement's own, in which alone a CTE may write
	writes   []*query.CTE
	rowLock  query.RowLock
	affected []*catalog.Relation

	secured      []secured
	openPolicies []types.OID // the tables whose policies are being bound

	views          []*catalog.Relation                     // all that were expanded
	openViews      []types.OID                             // those being expanded
	bindAgain      map[expr.Expr]func() (expr.Expr, error) // for each computed column of a written view
	viewColumns    map[expr.Expr]guard                     // for each column of a written view
	reader         *catalog.Relation                       // the view whose query is being bound, or nil
	stored         storedTrees
	subqueryNames  map[*pg.SubLink]string
	subLinks       map[expr.SubqueryBody]*pg.SubLink // how each subquery was written
	rowComparisons map[expr.Expr]*expr.RowComparison
	// comparedText says that subqueries were found to be written alike, which other literals would not be.
	comparedText bool

	calls     *calls
	call      *query.Call // if that is the statement
	routine   *expr.Func  // whose body is being bound
	homeLevel int         // of the outermost scope of that body, or of the statement

	// cteHeights has how far below each CTE it reads others, and deepestRead that depth so far for the one being bound.
	cteHeights  map[*query.CTE]int
	deepestRead int

	depth, steps int
	copying      bool // the current node is in a view or a repeated operand
	copied       int  // the nodes bound inside those
}

func newBinder(c *Context) *binder {
	params := c.Params
	if c.Routine != nil {
		params = c.Routine.Args
	}
	b := &binder{
		Context: c, scope: &scope{level: 1},
		calls: newCalls(), routine: c.Routine, homeLevel: 1,
		stored: storedTrees{}, subqueryNames: map[*pg.SubLink]string{}, subLinks: map[expr.SubqueryBody]*pg.SubLink{},
	}
	b.collated = c.Catalog.Snapshot().DefaultLocale() != collation.Locale{}
	b.calls.stored = c.Stored
	b.coerce = b.newCoercer(params, c.InferParams)
	return b
}

func (b *binder) command(stmt *pg.Node) (query.Command, []query.Target, error) {
	switch n := stmt.GetNode().(type) {
	case *pg.Node_SelectStmt:
		if n.SelectStmt.IntoClause != nil {
			return nil, nil, pgerr.Unsupported("SELECT INTO")
		}
		sel, err := b.query(n.SelectStmt)
		if err != nil {
			return nil, nil, err
		}
		return sel, sel.Outputs(), nil
	case *pg.Node_InsertStmt:
		insert := &query.Insert{}
		err := b.insert(n.InsertStmt, insert)
		return insert, insert.Returning, err
	case *pg.Node_UpdateStmt:
		update := &query.Update{}
		err := b.update(n.UpdateStmt, update)
		return update, update.Returning, err
	case *pg.Node_MergeStmt:
		merge, err := b.mergeInto(n.MergeStmt)
		return merge, nil, err
	case *pg.Node_DeleteStmt:
		del := &query.Delete{}
		err := b.delete(n.DeleteStmt, del)
		return del, del.Returning, err
	}
	return nil, nil, unsupportedNode(stmt)
}

func (b *binder) describe(outputs []query.Target) []query.ResultColumn {
	var result []query.ResultColumn
	for _, target := range outputs {
		source := b.origins[target.ID].source
		result = append(result, query.ResultColumn{
			Typed: expr.TypeOf(target.Expr), Name: target.Name, Table: source.relation, Attnum: source.attnum,
			Collation: b.outputCollation(target),
		})
	}
	return result
}

func errTooDeep() error { return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded") }

// descend accounts for one more level of recursion, which ascend ends.
func (b *binder) descend() error {
	b.depth++
	b.steps++
	if b.copying {
		b.copied++
	}
	switch {
	case b.depth > maxDepth:
		return errTooDeep()
	case b.steps%1024 == 0:
		return b.interrupted()
	}
	return b.checkCopied()
}

func (b *binder) checkCopied() error {
	if b.copied > maxCopied {
		return pgerr.New(pgerr.StatementTooComplex, "statement is too complex").
			WithDetail("Its views and repeated operands expand to more than %d nodes.", maxCopied)
	}
	return nil
}

func (b *binder) interrupted() error {
	if ctx := b.Context.Context; ctx != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (b *binder) ascend() { b.depth-- }
