package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// A reprinter binds stored SQL in one snapshot, and prints it with the names of a later one.
// It keeps the first error.
type reprinter struct {
	before  *Context
	after   *catalog.Snapshot
	changed bool
	err     error
}

// Reprint returns an object of after, whose SQL still has the names of before, as it must read now.
// It returns nil if it reads the same. Every text that the catalog stores is listed here.
func Reprint(c *Context, before, after *catalog.Snapshot, oid types.OID) (object catalog.Object, err error) {
	r := &reprinter{after: after, before: &Context{
		Context: c.Context, Catalog: Unlocked(before), Registry: c.Registry, Style: c.Style, Database: c.Database, printedIn: after,
	}}
	style := *c.Style
	style.Names = namesIn{style.Names, before}
	r.before.Style = &style
	switch current := after.Object(oid).(type) {
	case *catalog.Relation:
		object = r.relation(before.Relation(oid), current.Clone())
	case *catalog.Type:
		object = r.domain(before.Definition(oid), current.Clone())
	case *catalog.Listing:
		object = r.listing(*current)
	case *catalog.Function:
		object = r.function(before.Function(oid), *current)
	}
	if r.err != nil || !r.changed {
		return nil, unplaced(r.err)
	}
	return object, nil
}

// namesIn reads the constants of stored SQL as of a snapshot. They were checked when it was stored.
type namesIn struct {
	types.ObjectNames
	snapshot *catalog.Snapshot
}

func (n namesIn) ObjectOID(regType *types.Type, written string) (types.OID, error) {
	if node, err := parser.ParseExpr("NULL::" + written); regType == types.Regtype && err == nil {
		t, err := BindType(&Context{Catalog: Unlocked(n.snapshot)}, node.GetTypeCast().TypeName)
		if err != nil {
			return 0, err
		}
		return t.Typ.OID, nil
	}
	return n.ObjectNames.ObjectOID(regType, written)
}

func (n namesIn) Type(oid types.OID) *types.Type           { return n.snapshot.Type(oid) }
func (namesIn) CheckDomain(*types.Type, types.Value) error { return nil }
func (namesIn) CheckLabel(*types.Type, types.Label) error  { return nil }

func (r *reprinter) text(sql *string, print func() (string, error)) {
	if *sql == "" || r.err != nil {
		return
	}
	printed, err := print()
	r.changed, r.err, *sql = r.changed || printed != *sql, err, printed
}

func (r *reprinter) expression(sql *string, bind func(*pg.Node) (Definition, error)) {
	r.text(sql, func() (string, error) {
		node, err := parser.ParseExpr(*sql)
		if err != nil {
			return "", err
		}
		definition, err := bind(node)
		return definition.SQL, err
	})
}

// value reprints an expression that reads no column.
func (r *reprinter) value(sql *string) {
	r.expression(sql, func(node *pg.Node) (Definition, error) {
		b := newBinder(r.before)
		v, err := b.exprIn(inDefault, node)
		if err != nil {
			return Definition{}, err
		}
		return b.define(v.Expr, nil), nil
	})
}

func (r *reprinter) relation(old, rel *catalog.Relation) *catalog.Relation {
	r.text(&rel.Query, func() (string, error) { return r.query(r.before, rel.Query) })
	for i := range rel.Columns {
		if column := &rel.Columns[i]; column.Generated {
			r.expression(&column.Default, func(node *pg.Node) (Definition, error) {
				return newBinder(r.before).reprintedGeneration(node, old, rel)
			})
		} else {
			r.value(&column.Default)
		}
	}
	r.index(rel)
	r.partitionKeys(old, rel)
	for i := range rel.Constraints {
		r.expression(&rel.Constraints[i].Check, func(node *pg.Node) (Definition, error) { return newBinder(r.before).check(node, old, rel) })
	}
	r.triggers(old, rel)
	r.policies(rel)
	return rel
}

func (r *reprinter) domain(old, t *catalog.Type) *catalog.Type {
	if t.Domain == nil {
		return t
	}
	r.value(&t.Domain.Default)
	for i := range t.Domain.Checks {
		r.expression(&t.Domain.Checks[i].Check, func(node *pg.Node) (Definition, error) { return BindDomainCheck(r.before, node, old.Domain) })
	}
	return t
}

func (r *reprinter) function(old *catalog.Function, f catalog.Function) *catalog.Function {
	f.Params = slices.Clone(f.Params)
	for i := range f.Params {
		r.value(&f.Params[i].Default)
	}
	if f.Form != catalog.StringBody {
		r.text(&f.Body, func() (string, error) { return r.body(old, &f) })
	}
	return &f
}

func (r *reprinter) body(old, f *catalog.Function) (string, error) {
	before, statements, err := storedBody(r.before, r.before.Catalog.Snapshot(), old)
	if err != nil {
		return "", err
	}
	after, _, err := storedBody(r.before, r.after, f)
	if err != nil {
		return "", err
	}
	texts, err := mapEach(statements, func(stmt parser.Statement) (string, error) {
		if stmt.Node.GetSelectStmt() != nil {
			return r.query(before, stmt.Text)
		}
		return respell(before, after, stmt.Node)
	})
	return strings.Join(texts, statementSeparator), err
}

func (r *reprinter) query(c *Context, sql string) (string, error) {
	stmt, err := ExamineView(c, &catalog.Relation{Query: sql})
	if err != nil {
		return "", err
	}
	replace := func(rel **catalog.Relation, schema, alias *string) {
		if *rel == nil {
			return
		}
		renamed := r.after.Relation((*rel).OID)
		if *alias == (*rel).Name {
			*alias = renamed.Name
		}
		if len(renamed.Columns) > len((*rel).Columns) { // The query knows nothing of new columns.
			renamed = renamed.Clone()
			renamed.Columns = renamed.Columns[:len((*rel).Columns)]
		}
		*rel, *schema = renamed, r.after.Schema(renamed.Schema).Name
	}
	query.Visitor{VisitFrom: func(item query.FromItem) {
		switch item := item.(type) {
		case *query.Table:
			replace(&item.Relation, &item.Schema, &item.Alias)
		case *query.Derived:
			replace(&item.View, &item.Schema, &item.Alias)
		}
	}}.Select(stmt.Command.(*query.Select))
	return query.Print(r.after, stmt), nil
}

// namedTypes adds to uses the types that the text of a node may name, or whose labels or fields it may.
func (c *Context) namedTypes(e expr.Expr, uses *[]types.OID) {
	add := func(t *types.Type) (found bool) {
		if t != nil && t.Definer != 0 && !slices.Contains(*uses, t.Definer) {
			*uses = append(*uses, t.Definer)
		}
		return false
	}
	if call, ok := e.(*expr.Call); ok && call.Func.Expected != nil {
		for _, field := range call.Func.Expected.Fields {
			add(field.Type)
		}
	}
	switch e := e.(type) {
	case *expr.Column, *expr.Param:
		if t := e.Type().Underlying(); t.Form == types.Composite || t.OfExtension() {
			add(t)
		}
	case *expr.Const:
		if e.Typ.Contains(add); e.Typ == types.Regtype {
			add(c.Catalog.Snapshot().Type(types.OID(e.Value.Int)))
		}
	default:
		add(e.Type())
	}
}
