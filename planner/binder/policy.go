package binder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/logical"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// Policies are applied once the rest of a statement is bound, since which of them apply depends on
// whether it reads a table's columns, or locks its rows.

// A Securer is a Resolver for statements that are to be run.
type Securer interface{ Viewer() query.Viewer }

// A secured is one mention of a table that has row security enabled.
type secured struct {
	*query.Table
	command query.Command // that writes it, or nil
	within  []types.OID   // the tables whose policies led to it
}

// noteSecured comes after a table's Need is set.
func (b *binder) noteSecured(table *query.Table, command query.Command) {
	if table.Relation.RowSecurity {
		b.secured = append(b.secured, secured{table, command, b.openPolicies})
	}
}

// applyPolicies leaves a refusal to the execution, since a statement may be bound only to define something.
func (b *binder) applyPolicies() error {
	securer, ok := b.Catalog.(Securer)
	if len(b.secured) == 0 || !ok {
		return nil
	}
	needs, viewer := &b.calls.needs, securer.Viewer()
	needs.Viewer = &viewer
	for i := 0; i < len(b.secured) && needs.Refusal == nil; i++ { // The subqueries of policies add to the list.
		s := &securing{binder: b, secured: b.secured[i]}
		switch s.by = s.Need.Of(viewer.Authority); {
		case !s.by.IsBoundBy(s.Relation) || !slices.Contains(needs.Relations, s.Need):
		case !viewer.RowSecurity:
			needs.Refusal = s.by.ErrWouldBeBound(s.Relation)
		default:
			if s.apply(); s.err != nil {
				return unplaced(s.err)
			}
		}
	}
	return nil
}

// A securing applies the policies of one table. It keeps the first error.
type securing struct {
	*binder
	secured
	by  catalog.Authority
	err error
}

func (s *securing) apply() {
	need := *s.Need // What policies read takes no privilege.
	need.Secured = true
	defer func() { *s.Need = need }()
	var reader *catalog.Relation
	if need.As != 0 {
		reader = &catalog.Relation{Owner: need.As}
	}
	defer swap(&s.reader, reader)()
	defer swap(&s.copying, true)()
	defer swap(&s.openPolicies, append(slices.Clip(s.within), s.Relation.OID))()

	reads := cmp.Or(need.Through, &need).Privileges&acl.Select != 0
	and := func(command catalog.PolicyCommand) []catalog.PolicyCommand {
		if reads {
			return []catalog.PolicyCommand{command, catalog.ForSelect}
		}
		return []catalog.PolicyCommand{command}
	}
	switch command := s.secured.command.(type) {
	case nil:
		if s.Lock.Mode != 0 {
			s.Visible = s.visible(catalog.ForUpdate, catalog.ForSelect)
		} else {
			s.Visible = s.visible(catalog.ForSelect)
		}
	case *query.Delete:
		s.Visible = s.visible(and(catalog.ForDelete)...)
	case *query.Update:
		s.Visible, command.Table.Updated = s.visible(and(catalog.ForUpdate)...), s.verdict(storedRow, and(catalog.ForUpdate)...)
	case *query.Insert:
		command.Into.Inserted = s.verdict(storedRow, and(catalog.ForInsert)...)
		if c := command.OnConflict; c != nil && c.Updates() {
			c.Where = s.requiring(c.Where, s.verdict(conflictingRow, and(catalog.ForUpdate)...))
			command.Into.Updated = s.verdict(storedRow, and(catalog.ForUpdate)...)
		}
	case *query.Merge:
		if reads {
			s.Visible = s.visible(catalog.ForSelect)
		}
		s.mergeActions(command, and(catalog.ForUpdate))
	}
}

func (s *securing) mergeActions(merge *query.Merge, updating []catalog.PolicyCommand) {
	for i := range merge.Actions {
		switch action := &merge.Actions[i]; {
		case action.Insert != nil:
			merge.Table.Inserted = s.verdict(storedRow, catalog.ForInsert)
		case action.Set != nil:
			action.Condition = s.requiring(action.Condition, s.verdict(matchedRow, catalog.ForUpdate))
			merge.Table.Updated = s.verdict(storedRow, updating...)
		case action.Deletes:
			action.Condition = s.requiring(action.Condition, s.verdict(matchedRow, catalog.ForDelete))
		}
	}
}

// A rowKind is the use that a row is tested for, as the message of its error. That takes the name of a
// restrictive policy, and the table's.
type rowKind string

const (
	visibleRow     rowKind = ""
	storedRow      rowKind = `new row violates row-level security policy%s for table "%s"`
	conflictingRow rowKind = `new row violates row-level security policy%s (USING expression) for table "%s"`
	matchedRow     rowKind = `target row violates row-level security policy%s (USING expression) for table "%s"`
)

// A requirement is a restrictive policy or, with no name, that some permissive one holds.
type requirement struct {
	name      string
	condition expr.Expr
}

// requirements lists all that the policies for a command ask of a row, the permissive ones first.
func (s *securing) requirements(kind rowKind, command catalog.PolicyCommand) []requirement {
	var permissive []expr.Expr
	var restrictive []requirement
	for i := range s.Relation.Policies {
		p := &s.Relation.Policies[i]
		sql := p.Using
		if kind == storedRow && command != catalog.ForSelect {
			sql = cmp.Or(p.Check, p.Using)
		}
		switch {
		case sql == "" || !p.AppliesTo(s.by, command):
		case p.Restrictive:
			restrictive = append(restrictive, requirement{p.Name, s.condition(kind, sql)})
		default:
			permissive = append(permissive, s.condition(kind, sql))
		}
	}
	if permissive == nil {
		return []requirement{{condition: expr.NewBool(false)}}
	}
	slices.Reverse(permissive) // PostgreSQL tries them so.
	some := permissive[0]
	if len(permissive) > 1 {
		some = &expr.Or{Args: permissive}
	}
	return append([]requirement{{condition: some}}, restrictive...)
}

// condition binds one of a policy's over the table's columns.
func (s *securing) condition(kind rowKind, sql string) expr.Expr {
	node, err := s.stored.get(sql, parseQuery)
	if s.err = cmp.Or(s.err, err); s.err != nil {
		return expr.NewBool(false)
	}
	stored := node.GetSelectStmt()
	source := stored.FromClause[0].GetRangeVar()
	defer s.enter(&scope{level: s.origins[s.RowID].level + 1})()
	s.scope.show(s.row(kind, aliasOr(source.Alias, source.Relname)))
	condition, err := s.conditionIn(inPolicy, stored.WhereClause)
	if s.err = err; err != nil {
		return expr.NewBool(false)
	}
	if slices.Contains(s.within, s.Relation.OID) && logical.HasSubquery(condition) {
		s.calls.needs.Refusal = pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in policy for relation "%s"`, s.Relation.Name)
	}
	return condition
}

// row is the table as a policy sees it, whatever the statement calls it and its columns.
func (s *securing) row(kind rowKind, name string) *rangeItem {
	item := &rangeItem{name: name, relation: s.Relation, computed: true}
	for _, i := range allColumns(s.Relation) {
		item.columns = append(item.columns, rangeColumn{s.Relation.Columns[i].Name, s.column(s.Columns[i])})
	}
	s.showSystemColumns(item, s.Table)
	for i, column := range item.system {
		if kind == storedRow && column.name != tableOID { // It has no place yet.
			item.system[i].value = expr.NewNull(expr.TypeOf(column.value))
		}
	}
	return item
}

// visible returns the condition on the rows that some commands may all see.
func (s *securing) visible(commands ...catalog.PolicyCommand) expr.Expr {
	var conditions []expr.Expr
	for _, command := range commands {
		list := s.requirements(visibleRow, command)
		for _, r := range append(list[1:], list[0]) {
			if !slices.ContainsFunc(conditions, func(e expr.Expr) bool { return expr.Equal(e, r.condition) }) {
				conditions = append(conditions, r.condition)
			}
		}
	}
	return logical.And(conditions)
}

// verdict returns one of query.Verdicts, for a row that some commands must all allow.
func (s *securing) verdict(kind rowKind, commands ...catalog.PolicyCommand) expr.Expr {
	text := expr.Of(types.Text)
	verdict := &expr.Case{Typed: text, Else: expr.NewNull(text)}
	for _, command := range commands {
		for _, r := range s.requirements(kind, command) {
			if r.name != "" {
				r.name = ` "` + r.name + `"`
			}
			holds := &expr.Coalesce{Typed: expr.Of(types.Bool), Args: []expr.Expr{r.condition, expr.NewBool(false)}}
			message := expr.NewConst(types.Text, types.StringValue(fmt.Sprintf(string(kind), r.name, s.Relation.Name)))
			verdict.Whens = append(verdict.Whens, expr.When{Condition: &expr.Not{Arg: holds}, Result: message})
		}
	}
	return verdict
}

// requiring returns a condition, which may be nil, that fails where it holds but a verdict is against the row.
func (s *securing) requiring(condition, verdict expr.Expr) expr.Expr {
	// The row's id keeps a constant verdict from being enforced before there is a row.
	enforce := &expr.Call{Typed: expr.Of(types.Bool), Args: []expr.Expr{verdict, s.column(s.RowID)}, Func: &expr.Func{
		Name: "check_policy", Args: []*types.Type{types.Text, types.Tid}, Result: types.Bool, Volatility: expr.Stable, Kernel: enforceVerdict,
	}}
	if condition == nil {
		return enforce
	}
	return &expr.Case{Typed: enforce.Typed, Whens: []expr.When{{Condition: condition, Result: enforce}}, Else: expr.NewBool(false)}
}

func enforceVerdict(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	if _, err := query.FirstRefused(args[0], sel); err != nil {
		return err
	}
	out.Fill(types.KindBool, types.BoolValue(true), types.Span(sel))
	return nil
}
