package plpgsql

import (
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
	"github.com/pgcalf/pgcalf/types"
)

// An activation is one call of a function.
type activation struct {
	*function
	runtime *Runtime
	host    Host
	env     *expr.Env
	caller  *activation
	vars    []variable
	epoch   uint64 // of the types in vars

	place    *syntax.Place
	running  *syntax.SQL   // in a plan, at the moment
	leaving  *syntax.Scope // the target of an EXIT or a CONTINUE
	rowCount int64
	handling *pgerr.Error // the error whose handler runs
	located  *pgerr.Error // the last that was given this call's CONTEXT line

	returned *variable
	out      []*types.Vector
	outBytes int

	operand types.Value // of a conversion
	value   variable    // of the last expression that was evaluated as a variable
	params  []types.Value
	row     []types.Value
	arena   types.Arena
}

func (r *Runtime) enter(host Host, f *function) (a *activation) {
	if last := len(f.idle) - 1; last >= 0 {
		a, f.idle = f.idle[last], f.idle[:last]
	} else {
		a = &activation{function: f, runtime: r, vars: make([]variable, len(f.program.Variables))}
		for i, v := range f.program.Variables {
			a.vars[i].declare(v)
		}
	}
	a.host, a.env, a.caller, r.innermost = host, host.Env(), r.innermost, a
	a.vars[f.found].value, a.rowCount, a.outBytes = types.BoolValue(false), 0, 0
	if a.epoch != r.epoch {
		a.retype()
	}
	return a
}

func (a *activation) leave() {
	a.runtime.innermost = a.caller
	for i := range a.vars {
		a.vars[i].reset()
	}
	a.value.reset()
	clear(a.params[:cap(a.params)])
	clear(a.row[:cap(a.row)])
	a.caller, a.place, a.running, a.handling, a.located, a.returned, a.out = nil, nil, nil, nil, nil, nil, nil
	if a.operand = (types.Value{}); len(a.idle) < maxIdle {
		a.idle = append(a.idle, a)
	}
}

// refresh follows anything that may have changed the catalog or the settings.
func (a *activation) refresh() {
	if a.runtime.refresh(a.host); a.epoch != a.runtime.epoch {
		a.retype()
	}
}

func (a *activation) retype() {
	a.epoch, a.value.shapes = a.runtime.epoch, types.ShapeCache{}
	for i := range a.vars {
		a.vars[i].retype(a.runtime.catalog)
	}
}

var (
	storingArguments = &syntax.Place{Kind: "while storing call arguments into local variables"}
	castingResult    = &syntax.Place{Kind: "while casting return value to function's return type"}
)

func (a *activation) invoke(args []types.Value) error {
	if err := a.env.Interrupted(); err != nil { // A recursion needs no loop to go on for ever.
		return err
	}
	a.place = storingArguments
	for i, slot := range a.inputs {
		if err := a.vars[slot].set(a.env, args[i]); err != nil {
			return err
		}
	}
	a.place = nil
	ended, err := a.run(a.body)
	switch {
	case err != nil || a.definition.ReturnsSet:
		return err
	case a.outputs != nil:
		return a.emitOutputs()
	case a.result.Typ == types.Void:
		if a.out != nil {
			a.out[0].AppendValue(types.Value{})
		}
		return nil
	case ended != returning:
		return pgerr.New(pgerr.SREFunctionExecutedNoReturnStatement, "control reached end of function without RETURN")
	}
	a.place = castingResult
	return a.emit(a.returned, "returned record type does not match expected record type")
}

// maxContext bounds the CONTEXT of an error, which has the text of a statement for each level of recursion.
const maxContext = 64 << 10

// locate adds this call's line to the CONTEXT of an error, unless it has it.
func (a *activation) locate(err error) error {
	if err == nil {
		return nil
	}
	e := pgerr.From(err)
	if e != a.located {
		if e = new(*e); len(e.Where) < maxContext {
			e = e.WithContext("%s", a.where())
		}
		e.Position, a.located = 0, e
	}
	return e
}

func (a *activation) where() string {
	switch p := a.place; {
	case p == nil:
		return "PL/pgSQL function " + a.signature
	case p.Line == 0:
		return fmt.Sprintf("PL/pgSQL function %s %s", a.signature, p.Kind)
	case strings.HasPrefix(p.Kind, "during "):
		return fmt.Sprintf("PL/pgSQL function %s line %d %s", a.signature, p.Line, p.Kind)
	default:
		return fmt.Sprintf("PL/pgSQL function %s line %d at %s", a.signature, p.Line, p.Kind)
	}
}

// stack adds the lines of the calls that led to this one.
func (a *activation) stack(context string) string {
	lines, size := []string{context}, len(context)
	for c := a.caller; c != nil && size < maxContext; c = c.caller {
		line := c.where()
		if c.running != nil {
			line = describe(c.running) + "\n" + line
		}
		lines, size = append(lines, line), size+len(line)
	}
	return strings.Join(lines, "\n")
}

func describe(sql *syntax.SQL) string {
	switch {
	case sql.Assignment != "":
		return `PL/pgSQL assignment "` + sql.Assignment + `"`
	case sql.Expression:
		return `SQL expression "` + sql.Text + `"`
	}
	return `SQL statement "` + sql.Text + `"`
}

// inSQL says where an error arose: at a position in some SQL, or else in the whole of it.
func inSQL(err error, sql *syntax.SQL) error {
	if err == nil {
		return nil
	}
	e := *pgerr.From(err)
	switch {
	case e.Position > 0 && sql.Assignment != "":
		e.InternalQuery, e.InternalPosition = sql.Assignment, sql.Position(e.Position)+len(sql.Assignment)-len(sql.Text)
	case e.Position > 0:
		e.InternalQuery, e.InternalPosition = sql.Text, sql.Position(e.Position)
	case len(e.Where) < maxContext:
		return e.WithContext("%s", describe(sql))
	}
	e.Position = 0
	return &e
}

func (a *activation) setFound(found bool) { a.vars[a.found].value = types.BoolValue(found) }
