package logical

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/query"
)

// maxBodyNodes bounds the nodes that the bodies of functions add to a statement.
const maxBodyNodes = 1 << 14

// routineCall resolves a call of a SQL function, and puts its body in its place if that means the same.
func (b *builder) routineCall(bound *expr.Call) expr.Expr {
	call := expr.MapChildren(bound, b.resolve).(*expr.Call)
	if r := call.Func.Routine; r.Inline != nil && b.mayInline(call) {
		defer b.enterBody(r, call.Args)()
		return b.resolve(r.Inline)
	}
	b.noteSafety(call)
	b.Effects.Add(call)
	return call
}

// enterBody makes the Params stand for a call's resolved arguments, until leave is called.
func (b *builder) enterBody(r *expr.Routine, args []expr.Expr) (leave func()) {
	b.LeaderOnly = b.LeaderOnly || r.Parallel == catalog.ParallelUnsafe
	outer := b.arguments
	b.arguments = args
	return func() { b.arguments = outer }
}

// mayInline has PostgreSQL's rules: the body must be as predictable and as strict as the function
// claims, and an argument that it uses twice must be cheap and give the same value twice.
func (b *builder) mayInline(call *expr.Call) bool {
	f, uses := call.Func, make([]int, len(call.Args))
	unfit := contains(f.Routine.Inline, func(e expr.Expr) bool {
		b.bodyNodes++
		switch e := e.(type) {
		case *expr.Param:
			uses[e.Index]++
		case *expr.Const:
		case *expr.Subquery:
			return true
		default:
			return f.Strict && !strict(e)
		}
		return false
	})
	if unfit || b.bodyNodes > maxBodyNodes || expr.VolatilityOf(f.Routine.Inline) > f.Volatility {
		return false
	}
	for i, arg := range call.Args {
		if uses[i] == 0 && f.Strict || uses[i] > 1 && !repeatable(arg) {
			return false
		}
	}
	return true
}

func repeatable(arg expr.Expr) bool { return inlinable(arg) && !expr.CallsRoutine(arg) }

// function builds a function in FROM, as a subquery if the binder has bound its body.
func (b *builder) function(item *query.Function, nullable bool) Node {
	calls := b.setCalls(item.Calls)
	call := calls[0].Call
	if item.Inline == nil || slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return !repeatable(arg) }) {
		return &Sets{Input: oneRow(), Calls: calls, Ordinality: item.Ordinality, Alias: item.Alias}
	}
	defer b.enterBody(call.Func.Routine, call.Args)()
	root := b.query(item.Inline, nullable)
	if shape := calls[0].Unpacked; shape != nil {
		for i, id := range calls[0].FieldColumns() {
			b.inlined[id] = expr.NewField(b.inlined[item.Inline.Outputs()[0].ID], shape.Fields, i)
		}
		return root
	}
	for i, output := range item.Inline.Outputs() {
		b.inlined[calls[0].Columns[i]] = b.inlined[output.ID]
	}
	return root
}
