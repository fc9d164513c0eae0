package plpgsql

import (
	"fmt"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// A flow is how a statement ends, if it does not fail.
type flow uint8

const (
	proceeding flow = iota
	exiting
	continuing
	returning
)

type step func(*activation) (flow, error)

// proceed makes a step that always leads to the next.
func proceed(do func(*activation) error) step {
	return func(a *activation) (flow, error) { return proceeding, do(a) }
}

type statement struct {
	place *syntax.Place
	step
}

// run leaves the place at the statement that failed, if one does.
func (a *activation) run(list []statement) (ended flow, err error) {
	outer := a.place
	for i := range list {
		a.place = list[i].place
		if ended, err = list[i].step(a); err != nil {
			return ended, err
		} else if ended != proceeding {
			break
		}
	}
	a.place = outer
	return ended, nil
}

func (f *function) compileList(list []syntax.Stmt) []statement {
	compiled := make([]statement, len(list))
	for i, stmt := range list {
		compiled[i] = statement{stmt.Where(), f.compileStatement(stmt)}
	}
	return compiled
}

func (f *function) compileStatement(stmt syntax.Stmt) step {
	switch stmt := stmt.(type) {
	case *syntax.Block:
		return f.block(stmt)
	case *syntax.Assign:
		return assignment(stmt)
	case *syntax.Choice:
		return f.choice(stmt)
	case *syntax.Loop:
		return f.whileLoop(stmt)
	case *syntax.ForRange:
		return f.forRange(stmt)
	case *syntax.ForQuery:
		return f.forQuery(stmt)
	case *syntax.ForCursor:
		return f.forCursor(stmt)
	case *syntax.ForEach:
		return f.forEach(stmt)
	case *syntax.Exit:
		return exit(stmt)
	case *syntax.Return:
		return returnStatement(stmt)
	case *syntax.ReturnQuery:
		return returnQuery(stmt)
	case *syntax.Execute:
		return execute(stmt)
	case *syntax.Call:
		return callStatement(stmt)
	case *syntax.Raise:
		return raise(stmt)
	case *syntax.Assert:
		return assert(stmt)
	case *syntax.GetDiagnostics:
		return getDiagnostics(stmt)
	case *syntax.Open:
		return proceed(newOpening(stmt).open)
	case *syntax.Fetch:
		return fetch(stmt)
	case *syntax.Close:
		return closeCursor(stmt)
	case *syntax.EndTransaction:
		return endTransaction(stmt)
	}
	panic(fmt.Sprintf("plpgsql: unhandled statement %T", stmt))
}

func (f *function) block(stmt *syntax.Block) step {
	var body []statement
	for _, v := range stmt.Variables {
		body = append(body, statement{&syntax.Place{Line: v.Line, Kind: "during statement block local variable initialization"}, initialization(v)})
	}
	if stmt.Handlers == nil {
		body = append(body, f.compileList(stmt.Body)...)
	} else {
		body = append(body, statement{&stmt.Place, f.protected(stmt)})
	}
	return func(a *activation) (flow, error) {
		ended, err := a.run(body)
		if ended == exiting && a.leaving == stmt.Scope {
			ended = proceeding
		}
		return ended, err
	}
}

func initialization(v *syntax.Variable) step {
	s := &assigning{target: newTarget(syntax.Target{Variable: v}), value: newExpression(v.Default)}
	return func(a *activation) (flow, error) {
		a.vars[v.Slot].reset()
		switch {
		case v.Default != nil:
			return s.run(a)
		case v.Type.Typ.Form == types.Domain:
			return proceeding, s.assign(a, types.Null(), expr.Of(a.vars[v.Slot].Typ.Underlying()))
		}
		return proceeding, nil
	}
}

// protected compiles the body of a block that has handlers.
func (f *function) protected(stmt *syntax.Block) step {
	body, handlers := f.compileList(stmt.Body), make([][]statement, len(stmt.Handlers))
	for i, h := range stmt.Handlers {
		handlers[i] = f.compileList(h.Body)
	}
	return func(a *activation) (ended flow, err error) {
		err = a.host.Protect(func() (err error) {
			ended, err = a.run(body)
			return err
		})
		if a.refresh(); err == nil {
			return ended, nil
		}
		e := pgerr.From(a.locate(err))
		i := slices.IndexFunc(stmt.Handlers, func(h syntax.Handler) bool { return handles(h, e.Code) })
		if i < 0 || !a.host.Recover(e) {
			return proceeding, e
		}
		a.vars[stmt.SQLState.Slot].value, a.vars[stmt.SQLErrm.Slot].value = types.StringValue(string(e.Code)), types.StringValue(e.Message)
		outer := a.handling
		a.handling, a.place = e, &stmt.Place
		ended, err = a.run(handlers[i])
		a.handling = outer
		return ended, err
	}
}

func handles(h syntax.Handler, code pgerr.Code) bool {
	return h.Others && code != pgerr.QueryCanceled && code != pgerr.AssertFailure ||
		slices.Contains(h.Codes, code) || slices.Contains(h.Codes, code[:2]+"000")
}

func (f *function) choice(stmt *syntax.Choice) step {
	type branch struct {
		condition *expression
		body      []statement
	}
	subject, branches, otherwise := newExpression(stmt.Subject), make([]branch, len(stmt.Branches)), f.compileList(stmt.Else)
	for i, b := range stmt.Branches {
		branches[i] = branch{newExpression(b.Condition), f.compileList(b.Body)}
	}
	return func(a *activation) (flow, error) {
		if subject != nil {
			value, typed, err := subject.evaluate(a)
			if holder := &a.vars[stmt.Holder.Slot]; err == nil {
				holder.setType(typed)
				err = holder.set(a.env, value)
			}
			if err != nil {
				return proceeding, err
			}
		}
		for _, b := range branches {
			if taken, err := b.condition.isTrue(a); err != nil {
				return proceeding, err
			} else if taken {
				return a.run(b.body)
			}
		}
		if stmt.Exhaustive {
			return proceeding, pgerr.New(pgerr.CaseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")
		}
		return a.run(otherwise)
	}
}

func exit(stmt *syntax.Exit) step {
	condition, how := newExpression(stmt.Condition), exiting
	if stmt.Continue {
		how = continuing
	}
	return func(a *activation) (flow, error) {
		if condition != nil {
			if taken, err := condition.isTrue(a); !taken || err != nil {
				return proceeding, err
			}
		}
		a.leaving = stmt.Target
		return how, nil
	}
}
