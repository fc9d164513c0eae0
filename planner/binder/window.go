package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/planner/query"
)

// writtenWindow is a window of the current query. Calls refer to it before it is bound.
type writtenWindow struct {
	*query.Window
	syntax *pg.WindowDef
	shared bool // it stands for others that were written alike
}

func (s *scope) declareWindows(clause []*pg.Node) {
	for _, node := range clause {
		def := node.GetWindowDef()
		s.windows = append(s.windows, writtenWindow{Window: &query.Window{Name: def.Name}, syntax: def})
	}
}

func findWindow(among []writtenWindow, name string, at int32) (*query.Window, error) {
	if i := slices.IndexFunc(among, func(w writtenWindow) bool { return w.Name == name }); i >= 0 {
		return among[i].Window, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `window "%s" does not exist`, name).At(at)
}

// windowOver returns the window that an OVER clause means.
func (s *scope) windowOver(over *pg.WindowDef) (*query.Window, error) {
	if over.Name != "" {
		return findWindow(s.windows, over.Name, over.Location)
	}
	for i, w := range s.windows {
		unnamed := &pg.WindowDef{
			Refname: w.syntax.Refname, PartitionClause: w.syntax.PartitionClause, OrderClause: w.syntax.OrderClause,
			FrameOptions: w.syntax.FrameOptions, StartOffset: w.syntax.StartOffset, EndOffset: w.syntax.EndOffset,
		}
		if sameSyntax(unnamed.ProtoReflect(), over.ProtoReflect()) {
			s.windows[i].shared = true
			return w.Window, nil
		}
	}
	window := &query.Window{}
	s.windows = append(s.windows, writtenWindow{Window: window, syntax: over})
	return window, s.checkWindowCount()
}

func (s *scope) checkWindowCount() error {
	if len(s.windows) > maxTargets {
		return pgerr.New(pgerr.StatementTooComplex, "a query can have at most %d windows", maxTargets)
	}
	return nil
}

// orWindow makes one clause of all the parts of a window.
func (c clause) orWindow() clause {
	if c == inWindowRange || c == inWindowRows || c == inWindowGroups {
		return inWindowKeys
	}
	return c
}

func errWindowIn(c clause, at int32) error {
	return pgerr.New(pgerr.WindowingError, "window functions are not allowed in %s", c.orWindow()).At(at)
}

// findWindowResult returns the first result of a window call of this query in an expression, or nil.
func (b *binder) findWindowResult(e expr.Expr) *expr.Column {
	if len(b.scope.windowCalls) == 0 {
		return nil
	}
	return b.findColumn(e, func(o origin) bool { return o.kind == windowResult && b.isLocal(o) })
}

func checkWindowSyntax(n *pg.FuncCall, name coerce.Name, f *expr.Func) error {
	var err *pgerr.Error
	switch {
	case n.Over == nil:
		err = pgerr.New(pgerr.WrongObjectType, "window function %s requires an OVER clause", name.Written)
	case n.AggWithinGroup:
		err = pgerr.New(pgerr.WrongObjectType, "window function %s cannot have WITHIN GROUP", name.Written)
	case n.AggDistinct:
		err = pgerr.New(pgerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case n.AggOrder != nil:
		err = pgerr.New(pgerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case f.Aggregate == nil && n.AggFilter != nil:
		err = pgerr.New(pgerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	default:
		return nil
	}
	return err.At(n.Location)
}

// windowCall lists a call with OVER in its query, and returns the column of its result.
func (b *binder) windowCall(n *pg.FuncCall, name coerce.Name, m coerce.Match, args []value) (expr.Expr, error) {
	if m.Func.Aggregate != nil {
		if err := b.matchWithinGroup(n, name, m, args); err != nil {
			return nil, err
		}
	}
	if err := checkWindowSyntax(n, name, m.Func); err != nil {
		return nil, err
	}
	bound, result, err := b.aggregateCall(n, name, m, args)
	if err != nil {
		return nil, err
	}
	s, call := b.scope, &query.WindowCall{Typed: bound.Typed, Func: bound.Func, Args: bound.Args}
	if call.Filter, err = b.conditionIn(inFilter, n.AggFilter); err != nil {
		return nil, err
	}
	for _, arg := range call.Args {
		if nested := b.findWindowResult(arg); nested != nil {
			return nil, pgerr.New(pgerr.WindowingError, "window function calls cannot be nested").At(b.placeOf(nested))
		}
		if err := b.refuseSets(arg, "window function calls cannot contain set-returning function calls"); err != nil {
			return nil, err
		}
	}
	if !s.clause.isOutput() {
		return nil, errWindowIn(s.clause, n.Location)
	}
	if err := b.interrupted(); err != nil { // Each window is compared with all before it.
		return nil, err
	}
	if call.Window, err = s.windowOver(n.Over); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(s.windowCalls, func(other *query.WindowCall) bool {
		return other.Func.Same(call.Func) && other.Window == call.Window && len(other.Args) == len(call.Args) &&
			slices.EqualFunc(other.Inputs(), call.Inputs(), b.same)
	})
	if i < 0 {
		call.ID = b.newColumn(call.Typed, call.Func.Name, "", origin{kind: windowResult, collation: result}).ID
		i, s.windowCalls = len(s.windowCalls), append(s.windowCalls, call)
	}
	return b.mention(b.column(s.windowCalls[i].ID), n.Location), nil
}

// windows binds the windows of a query whose other clauses have been bound.
func (b *binder) windows(sel *query.Select) error {
	if err := b.scope.checkWindowCount(); err != nil {
		return err
	}
	for i, w := range b.scope.windows {
		subqueries := len(b.subLinks)
		if err := b.window(w, b.scope.windows[:i]); err != nil {
			return err
		}
		b.comparedText = b.comparedText || w.shared && len(b.subLinks) > subqueries
		sel.Windows = append(sel.Windows, w.Window)
	}
	sel.WindowCalls = b.scope.windowCalls
	return nil
}

func (b *binder) window(w writtenWindow, earlier []writtenWindow) (err error) {
	def := w.syntax
	if w.Name != "" && slices.ContainsFunc(earlier, func(other writtenWindow) bool { return other.Name == w.Name }) {
		return pgerr.New(pgerr.WindowingError, `window "%s" is already defined`, w.Name).At(def.Location)
	}
	if def.Refname != "" {
		if w.Base, err = findWindow(earlier, def.Refname, def.Location); err != nil {
			return err
		}
	}
	w.OrderBy, err = mapEach(def.OrderClause, func(item *pg.Node) (key query.SortExpr, err error) {
		if key.Expr, err = b.windowKey(item.GetSortBy().Node); err == nil {
			key.Order, err = b.sortOrder(item.GetSortBy(), key.Expr)
		}
		return key, err
	})
	if err != nil {
		return err
	}
	w.PartitionBy, err = mapEach(def.PartitionClause, func(item *pg.Node) (expr.Expr, error) {
		key, err := b.windowKey(item)
		if err == nil {
			_, err = b.equalityKey(value{Expr: key, At: locate(item)})
		}
		return key, err
	})
	if err == nil && w.Base != nil {
		err = w.inherit()
	}
	if err != nil {
		return err
	}
	w.Frame, err = b.frame(def, w.OrderBy)
	return err
}

// windowKey binds a key. Equal ones become one, so that windows may share a sort by a subquery too.
func (b *binder) windowKey(node *pg.Node) (expr.Expr, error) {
	v, err := b.exprIn(inWindowKeys, node)
	if err != nil {
		return nil, err
	}
	key, err := b.coerce.Known(v)
	if err != nil {
		return nil, err
	}
	s := b.scope
	if i := slices.IndexFunc(s.windowKeys, func(other expr.Expr) bool { return b.same(other, key) }); i >= 0 {
		return s.windowKeys[i], nil
	}
	if s.windowKeys = append(s.windowKeys, key); len(s.windowKeys) > maxTargets {
		return nil, errTooManyTargets()
	}
	return key, nil
}

// inherit takes the keys of the window that w refines.
func (w writtenWindow) inherit() error {
	base, at := w.Base, w.syntax.Location
	switch {
	case w.PartitionBy != nil:
		return pgerr.New(pgerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, base.Name).At(at)
	case w.OrderBy != nil && base.OrderBy != nil:
		return pgerr.New(pgerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, base.Name).At(at)
	case base.Frame.Written:
		err := pgerr.New(pgerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, base.Name).At(at)
		if w.Name == "" && w.OrderBy == nil && w.syntax.FrameOptions&frameWritten == 0 {
			return err.WithHint("Omit the parentheses in this OVER clause.")
		}
		return err
	}
	w.PartitionBy, w.OrderBy = slices.Clone(base.PartitionBy), append(w.OrderBy, base.OrderBy...)
	return nil
}
