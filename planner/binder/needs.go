package binder

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// A guard is a column of a relation, whose every mention adds to a need.
type guard struct {
	need   *query.Need
	attnum int16
}

var writePrivileges = map[catalog.TriggerEvent]acl.Privileges{catalog.OnInsert: acl.Insert, catalog.OnUpdate: acl.Update, catalog.OnDelete: acl.Delete}

// need records a mention of a relation by a view's query or, given nil, by the statement.
func (b *binder) need(rel, view *catalog.Relation, privileges acl.Privileges) *query.Need {
	n, needs := &query.Need{Relation: rel, Privileges: privileges}, &b.calls.needs
	if view != nil && !view.IsSecurityInvoker() {
		n.As = view.Owner
		needs.Delegated = needs.Delegated || n.As != catalog.SuperuserOID
	}
	needs.Relations = append(needs.Relations, n)
	return n
}

// needless forgets, when done is called, what has been needed since: that part is bound but never run.
func (b *binder) needless() (done func()) { return swap(&b.calls.needs, b.calls.needs) }

// guardColumns has the mentions of a relation's columns, given in their order, need SELECT from now on.
func (b *binder) guardColumns(n *query.Need, columns []expr.ColumnID) {
	for i, id := range columns {
		b.origins[id].guard = guard{n, int16(i + 1)}
	}
}

func (b *binder) guardTable(n *query.Need, table *query.Table) {
	table.Need = n
	b.guardColumns(n, table.Columns)
	for _, id := range table.SystemColumns() {
		column, _ := catalog.FindSystemColumn(b.columns[id].Name)
		b.origins[id].guard = guard{n, column.Attnum}
	}
}

// noteRead records a use of a FROM item's column.
func (b *binder) noteRead(e expr.Expr) {
	g, ofWrittenView := b.viewColumns[e]
	if column, ok := e.(*expr.Column); ok && !ofWrittenView {
		g = b.origins[column.ID].guard
	}
	if g.need != nil {
		g.need.Add(acl.Select, g.attnum)
	}
}

// noteWrite records that the statement's target, and each relation beneath it, has a column used in some way.
func (b *binder) noteWrite(privilege acl.Privileges, dest *query.Destination, column int) {
	for v := b.scope.through; v != nil; v = v.below {
		v.need.Add(privilege, int16(column+1))
		if column = v.Updatable.Columns[column].Place; column < 0 { // The statement is refused.
			return
		}
	}
	dest.Need.Add(privilege, int16(column+1))
}

// needWrite records the target of a statement, with the views through which it is written.
func (b *binder) needWrite(top *writtenView, dest *query.Destination, event catalog.TriggerEvent) {
	var above *catalog.Relation
	var through *query.Need
	for v := top; v != nil; v = v.below {
		v.need = b.need(v.Relation, above, writePrivileges[event])
		v.need.Through, above, through = through, v.Relation, top.need
	}
	b.guardTable(b.need(dest.Relation, above, writePrivileges[event]), dest.Table)
	dest.Need.Through = through
}

// noteCall records a call, with those of the body that may take its place.
func (b *binder) noteCall(f *expr.Func) {
	needs := &b.calls.needs
	note := func(called query.Called) {
		if !slices.Contains(needs.Functions, called) {
			needs.Functions = append(needs.Functions, called)
		}
	}
	note(query.Called{OID: f.OID, Name: f.Name})
	for _, called := range b.calls.inlined[f] {
		note(called)
	}
}

// useSchema checks the schema that qualifies a name, unless the catalog printed that. It cannot wait for an
// execution, since a definition has none.
func (b *binder) useSchema(qualifier string, at int32) error {
	if _, examined := b.Catalog.(unlocked); qualifier == "" || examined || b.calls.stored || b.scope.ownTable != nil || b.hasOneMeaning() {
		return nil
	}
	snapshot := b.Catalog.Snapshot()
	schema := snapshot.SchemaByName(qualifier)
	if schema != nil && !snapshot.MayUse(schema) {
		return catalog.SecurableOf(schema).Denied().At(at)
	}
	if needs := &b.calls.needs; schema != nil && !slices.Contains(needs.Schemas, schema.OID) {
		needs.Schemas = append(needs.Schemas, schema.OID)
	}
	return nil
}

func (b *binder) noteSet(dest *query.Destination, set []query.Assignment) {
	for _, assignment := range set {
		b.noteWrite(acl.Update, dest, assignment.Column)
	}
}

// asIdentity makes a call of nextval that of an identity column, which needs no privilege.
func asIdentity(call *expr.Call) {
	call.Func = new(*call.Func)
	call.Func.Kernel = expr.Drawing(expr.Sequences.NextIdentity)
}
