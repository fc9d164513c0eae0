package binder

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pgcalf/pgcalf/pgerr"
)

// orderRecursive puts the items of WITH RECURSIVE after those that they read, and checks the form of
// those that read themselves. It needs only the parse tree.
func (b *binder) orderRecursive(items []withItem, names map[string]bool) error {
	for i := range items {
		item := &items[i]
		search := nameSearch{binder: b, found: func(name *pg.RangeVar, _ string) error {
			if name.Relname == item.Ctename {
				item.recursive = true
			} else if names[name.Relname] {
				item.needs = append(item.needs, name.Relname)
			}
			return nil
		}}
		if err := search.walk(item.Ctequery, ""); err != nil {
			return err
		}
	}
	placed := map[string]bool{}
	for i := range items {
		if ctx := b.Context.Context; ctx != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		ready := slices.IndexFunc(items[i:], func(item withItem) bool {
			return !slices.ContainsFunc(item.needs, func(name string) bool { return !placed[name] })
		})
		if ready < 0 {
			return pgerr.New(pgerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented").At(items[i].Location)
		}
		items[i], items[i+ready] = items[i+ready], items[i]
		placed[items[i].Ctename] = true
	}
	for _, item := range items {
		if item.recursive {
			if err := b.checkRecursiveForm(item.CommonTableExpr); err != nil {
				return err
			}
		}
	}
	return nil
}

// The places from which a CTE may not read itself, as errors name them.
const (
	withinFirstTerm = "within its non-recursive term"
	withinSubquery  = "within a subquery"
	withinOuterJoin = "within an outer join"
)

func (b *binder) checkRecursiveForm(n *pg.CommonTableExpr) error {
	stmt, references := n.Ctequery.GetSelectStmt(), 0
	switch {
	case stmt == nil:
		return pgerr.New(pgerr.InvalidRecursion, `recursive query "%s" must not contain data-modifying statements`, n.Ctename).At(n.Location)
	case stmt.Op != pg.SetOperation_SETOP_UNION:
		return pgerr.New(pgerr.InvalidRecursion, `recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, n.Ctename).At(n.Location)
	}
	search := nameSearch{binder: b, found: func(name *pg.RangeVar, place string) error {
		if name.Relname != n.Ctename {
			return nil
		}
		if references++; place == "" && references > 1 {
			place = "more than once"
		}
		if place == "" {
			return nil
		}
		return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, n.Ctename, place).At(name.Location)
	}}
	if err := search.enterWith(stmt.WithClause, withinSubquery); err != nil {
		return err
	}
	if err := refuseRecursiveClauses(stmt); err != nil {
		return err
	}
	if err := search.walk(stmt.Larg, withinFirstTerm); err != nil {
		return err
	}
	return search.walk(stmt.Rarg, "")
}

func refuseRecursiveClauses(stmt *pg.SelectStmt) error {
	clause, at := "FOR UPDATE/SHARE", nowhere
	switch {
	case stmt.SortClause != nil:
		clause, at = "ORDER BY", locate(stmt.SortClause[0].GetSortBy().Node)
	case stmt.LimitOffset != nil:
		clause, at = "OFFSET", locate(stmt.LimitOffset)
	case stmt.LimitCount != nil:
		clause, at = "LIMIT", locate(stmt.LimitCount)
	case stmt.LockingClause == nil:
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, "%s in a recursive query is not implemented", clause).At(at)
}

// A nameSearch finds the relation names in a parse tree that no WITH clause within it captures.
// With each goes its place, which is "" if a CTE may read itself from there.
type nameSearch struct {
	*binder
	found    func(name *pg.RangeVar, place string) error
	captured []string
}

func (s *nameSearch) walk(node protoreflect.ProtoMessage, place string) error {
	switch n := node.(type) {
	case *pg.RangeVar:
		if n.Schemaname != "" || slices.Contains(s.captured, n.Relname) {
			return nil
		}
		return s.found(n, place)
	case *pg.A_Const, *pg.ColumnRef, *pg.LockingClause, *pg.WithClause:
		return nil
	case *pg.SubLink:
		place = withinSubquery
	case interface{ GetWithClause() *pg.WithClause }:
		defer swap(&s.captured, s.captured)()
		if err := s.enterWith(n.GetWithClause(), place); err != nil {
			return err
		}
	}
	if n, ok := node.(*pg.Node); ok { // It has hundreds of fields, of which one is set.
		m := n.ProtoReflect()
		if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
			return s.walk(m.Get(field).Message().Interface(), place)
		}
		return nil
	}
	return s.walkFields(node, place)
}

func (s *nameSearch) walkFields(node protoreflect.ProtoMessage, outer string) (err error) {
	defer s.ascend()
	err = s.descend()
	m := node.ProtoReflect()
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len() && err == nil; i++ {
		field, place := fields.Get(i), outer
		if field.Message() == nil || !m.Has(field) {
			continue
		}
		if side := field.Name(); place == "" && (side == "larg" || side == "rarg") {
			place = placeOfSide(node, side == "larg")
		}
		if !field.IsList() {
			err = s.walk(m.Get(field).Message().Interface(), place)
			continue
		}
		for j, list := 0, m.Get(field).List(); j < list.Len() && err == nil; j++ {
			err = s.walk(list.Get(j).Message().Interface(), place)
		}
	}
	return err
}

// placeOfSide names a side of a join or a set operation, if more rows there could take some from the result.
func placeOfSide(node protoreflect.ProtoMessage, left bool) string {
	switch n := node.(type) {
	case *pg.JoinExpr:
		if kind := n.Jointype; kind == pg.JoinType_JOIN_FULL || left && kind == pg.JoinType_JOIN_RIGHT || !left && kind == pg.JoinType_JOIN_LEFT {
			return withinOuterJoin
		}
	case *pg.SelectStmt:
		if n.Op != pg.SetOperation_SETOP_UNION && n.All || n.Op == pg.SetOperation_SETOP_EXCEPT && !left {
			return "within " + setOpKinds[n.Op].String()
		}
	}
	return ""
}

// enterWith walks a WITH clause, which may be nil, and leaves its names captured.
func (s *nameSearch) enterWith(clause *pg.WithClause, place string) error {
	if clause.GetRecursive() {
		for _, node := range clause.Ctes {
			s.captured = append(s.captured, node.GetCommonTableExpr().Ctename)
		}
	}
	for _, node := range clause.GetCtes() {
		n := node.GetCommonTableExpr()
		if err := s.walk(n.Ctequery, place); err != nil {
			return err
		}
		s.captured = append(s.captured, n.Ctename)
	}
	return nil
}
