package coerce

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Match is the overload that a call means, with its polymorphic types resolved.
type Match struct {
	Func    *expr.Func
	Params  []*types.Type // what each argument converts to
	Result  *types.Type
	Columns []expr.ResultColumn
}

// Name is the name of a function or an operator.
type Name struct {
	Builtin      string // "" if it is qualified by a schema that has no built-ins
	Written      string
	Schema, Bare string // the parts of Written, if it was written
	At           int32
	// Arguments has the name or "" of each argument, if any has a name.
	Arguments []string
	Procedure bool // it is that of a CALL
}

func (c *Coercer) match(k candidate, args []*types.Type) (m Match, err error) {
	in, _ := c.instantiate(k.params, args)
	c.namesObjects = c.namesObjects || k.fn.Extension != 0
	m = Match{Func: k.fn, Params: make([]*types.Type, len(args))}
	for i, param := range k.params {
		if param == types.Any || standsForRecord(args[i], param) {
			m.Params[i] = args[i]
		} else if m.Params[i], err = in.resolve(param); err != nil {
			return m, err
		}
	}
	for _, column := range k.fn.Columns {
		if column.Type, err = in.resolve(column.Type); err != nil {
			return m, err
		}
		m.Columns = append(m.Columns, column)
	}
	m.Result, err = in.resolve(k.fn.Result)
	return m, err
}

// Function finds the overload that a call means.
func (c *Coercer) Function(name Name, values []Value) (Match, error) {
	return c.FunctionAmong(c.registry.Funcs(name.Builtin), name, values)
}

// FunctionAmong is Function for the given overloads.
func (c *Coercer) FunctionAmong(overloads []*expr.Func, name Name, values []Value) (Match, error) {
	args := typesOf(values)
	if k, ok := exactly(overloads, args...); ok {
		return c.match(k, args)
	}
	found := c.choose(overloads, args)
	if len(found) == 1 {
		return c.match(found[0], args)
	}
	if len(found) > 1 {
		return Match{}, AmbiguousCall(name, values)
	}
	if c.unbuilt(name.Builtin) {
		return Match{}, pgerr.Unsupported("function %s", name.Builtin).At(name.At)
	}
	return Match{}, MissingFunction(name, values)
}

// MissingFunction is the error for a call that no overload fits.
func MissingFunction(name Name, values []Value) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedFunction, "%s %s does not exist", name.noun(), name.calledWith(values)).
		WithHint("No %s matches the given name and argument types. You might need to add explicit type casts.", name.noun()).At(name.At)
}

// AmbiguousCall is the error for a call that several overloads fit equally.
func AmbiguousCall(name Name, values []Value) error {
	return pgerr.New(pgerr.AmbiguousFunction, "%s %s is not unique", name.noun(), name.calledWith(values)).
		WithHint("Could not choose a best candidate %s. You might need to add explicit type casts.", name.noun()).At(name.At)
}

// WrongKind is the error for a CALL of a function, or for a procedure in an expression.
func WrongKind(name Name, values []Value) error {
	if name.Procedure {
		return pgerr.New(pgerr.WrongObjectType, "%s is not a procedure", name.calledWith(values)).WithHint("To call a function, use SELECT.").At(name.At)
	}
	return pgerr.New(pgerr.WrongObjectType, "%s is a procedure", name.calledWith(values)).WithHint("To call a procedure, use CALL.").At(name.At)
}

func (n Name) noun() string {
	if n.Procedure {
		return "procedure"
	}
	return "function"
}

func (n Name) calledWith(values []Value) string {
	args := make([]string, len(values))
	for i, v := range values {
		if args[i] = v.Type().String(); n.Arguments != nil && n.Arguments[i] != "" {
			args[i] = n.Arguments[i] + " => " + args[i]
		}
	}
	return fmt.Sprintf("%s(%s)", n.Written, strings.Join(args, ", "))
}

// FunctionStyleCast returns the type that a call such as text(1) casts to, or nil if it is a real call.
// Defined is the type of that name that DDL made, if any.
func (c *Coercer) FunctionStyleCast(name Name, defined *types.Type, values []Value) *types.Type {
	if len(values) != 1 {
		return nil
	}
	source, target := values[0].Type(), cmp.Or(types.ByName(name.Builtin), defined)
	if _, exact := exactly(c.registry.Funcs(name.Builtin), source); exact || target == nil || target.Category == types.CategoryPseudo {
		return nil
	}
	if source.IsRecord() && target.Category == types.CategoryString {
		return nil // Otherwise every row would seem to have the fields name and text.
	}
	if p, ok := c.path(source, target, expr.Explicit); source == types.Unknown || ok && p.method != expr.ByElements {
		return target
	}
	return nil
}

// Operator finds the overload of a prefix operator, given one type, or of an infix one, given two.
func (c *Coercer) Operator(name Name, args ...*types.Type) (Match, error) {
	overloads := c.operators(name)
	left, right := args[0], args[len(args)-1]
	k, ok := exactly(overloads, args...)
	switch {
	case ok || len(args) == 1:
	case left == types.Unknown:
		k, ok = exactly(overloads, right.Underlying(), right.Underlying())
	case right == types.Unknown:
		k, ok = exactly(overloads, left.Underlying(), left.Underlying())
	}
	if ok {
		return c.match(k, args)
	}
	found := c.choose(overloads, args)
	if len(found) == 1 {
		return c.match(found[0], args)
	}
	signature, hint := fmt.Sprintf("%s %s", name.Written, right), "type. You might need to add an explicit type cast"
	if len(args) == 2 {
		signature, hint = fmt.Sprintf("%s %s", left, signature), "types. You might need to add explicit type casts"
	}
	if len(found) > 1 {
		return Match{}, pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", signature).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.").At(name.At)
	}
	return Match{}, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", signature).
		WithHint("No operator matches the given name and argument %s.", hint).At(name.At)
}

// arguments converts the arguments of a match, and returns the function that is to run on them.
// With overArray, the second is an array of such arguments.
func (c *Coercer) arguments(m Match, values []Value, overArray bool) (fn *expr.Func, args []expr.Expr, err error) {
	fn, args = m.Func, make([]expr.Expr, len(values))
	if fn.Widened != nil {
		fn = fn.Widened
	}
	for i, v := range values {
		steps := [...]*types.Type{m.Params[i], m.Params[i]}
		if fn != m.Func {
			steps[1] = fn.Args[i]
		}
		for _, t := range steps {
			if overArray && i == 1 {
				if t, err = ArrayOf(t, v.At); err != nil {
					return nil, nil, err
				}
			}
			if v.Expr, err = c.To(v, expr.Of(t), expr.Assignment); err != nil {
				return nil, nil, err
			}
		}
		if cast, ok := v.Expr.(*expr.Call); ok && steps[0] != steps[1] && cast.Func.Saturating != nil {
			cast.Func = cast.Func.Saturating // the last step has just made this node
		}
		args[i] = v.Expr
	}
	return fn, args, checkElements(fn, m.Params)
}

// checkElements refuses a function that compares arrays whose elements have no comparison.
func checkElements(fn *expr.Func, params []*types.Type) error {
	op := cmp.Or(fn.ComparesElements, fn.Compare)
	switch {
	case op == 0 || params[0].Elem == nil || params[0].Ordered():
		return nil
	case op == expr.Eq || op == expr.Ne:
		return pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", params[0].Elem)
	}
	return pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", params[0].Elem)
}

// Call converts the arguments of a match and calls it.
func (c *Coercer) Call(m Match, syntax expr.Syntax, values ...Value) (*expr.Call, error) {
	fn, args, err := c.arguments(m, values, false)
	return &expr.Call{Typed: expr.Of(m.Result), Func: fn, Args: args, Syntax: syntax}, err
}

// Apply is Call for a plain function or operator. It makes a B-tree comparison a Compare.
func (c *Coercer) Apply(m Match, syntax expr.Syntax, values ...Value) (expr.Expr, error) {
	call, err := c.Call(m, syntax, values...)
	if err != nil {
		return nil, err
	}
	if call.Func.Compare == 0 {
		return call, nil
	}
	if op := plainComparison(call.Func, call.Args[0].Type(), call.Args[1].Type()); op != 0 {
		return &expr.Compare{Op: op, Left: call.Args[0], Right: call.Args[1]}, nil
	}
	return call, nil
}

// Operate resolves an operator and applies it.
func (c *Coercer) Operate(name Name, operands ...Value) (expr.Expr, error) {
	m, err := c.Operator(name, typesOf(operands)...)
	if err != nil {
		return nil, err
	}
	return c.Apply(m, expr.OperatorSyntax, operands...)
}

// Quantify applies an operator to a value and any or all of an array's elements.
func (c *Coercer) Quantify(name Name, all bool, left, array Value) (expr.Expr, error) {
	element := array.Type()
	if element != types.Unknown {
		element = element.Underlying().Elem
	}
	if element == nil {
		return nil, pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(name.At)
	}
	m, err := c.Operator(name, left.Type(), element)
	if err != nil {
		return nil, err
	}
	if m.Result != types.Bool {
		return nil, pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(name.At)
	}
	fn, args, err := c.arguments(m, []Value{left, array}, true)
	if err != nil {
		return nil, err
	}
	quantified := &expr.Quantified{Op: plainComparison(fn, args[0].Type(), args[1].Type().Elem), All: all, Left: args[0], Array: args[1]}
	if quantified.Op == 0 {
		quantified.Func = fn
	}
	return quantified, nil
}
