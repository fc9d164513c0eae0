// Package coerce holds PostgreSQL's rules for types: which casts apply where, which overload a call
// means, what type several values share, and what type a literal or a parameter takes from its use.
//
// An expression of type unknown is a constant or a parameter, perhaps under COLLATE. Coercing it makes
// a new node, so expressions stay immutable.
//
// This package is internal to pgcalf; its API may change.
package coerce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Value is an expression and where it starts in the text, or -1.
type Value struct {
	Expr expr.Expr
	At   int32
}

// Type returns the expression's type.
func (v Value) Type() *types.Type { return v.Expr.Type() }

// Coercer applies the rules within one statement.
type Coercer struct {
	// WholeRow, unless nil, returns the row that a column stands for, or nil.
	WholeRow func(*expr.Column) *expr.Row
	// Constraints returns the cast that checks the values of a domain, or nil if there is nothing to check.
	Constraints func(domain *types.Type) (*expr.Func, error)
	// Descends, unless nil, reports whether one composite type is that of a descendant of the table of another.
	Descends func(source, target *types.Type) bool
	// SeesExtension, unless nil, reports whether an operator that has a schema, or "", may be an extension's.
	SeesExtension func(extension types.OID, qualifier string) bool

	registry *expr.Registry
	style    *types.Style
	params   []*types.Type
	infer    bool
	untyped  map[*expr.Param]int32 // the uses of parameters that have no type yet, with their places

	transient, namesObjects bool
}

// New returns a Coercer. With infer, parameters whose types are nil or missing take them from their use.
func New(registry *expr.Registry, style *types.Style, params []*types.Type, infer bool) *Coercer {
	return &Coercer{registry: registry, style: style, params: slices.Clone(params), infer: infer}
}

// Transient reports whether the value of some literal depended on the clock.
func (c *Coercer) Transient() bool { return c.transient }

// NamesObjects reports whether the value of some literal depended on the catalog.
func (c *Coercer) NamesObjects() bool { return c.namesObjects }

// path is a way from one type to another.
type path struct {
	fn     *expr.Func // if nil, method says how
	method expr.CastMethod
}

func (c *Coercer) path(source, target *types.Type, context expr.CastContext) (p path, ok bool) {
	if source, target = source.Underlying(), target.Underlying(); source == target {
		return path{method: expr.Relabel}, true
	}
	if standsForRecord(source, target) || source == types.Record && target.Form == types.Composite {
		return path{method: expr.Relabel}, true
	}
	if source.Form == types.Composite && target.Form == types.Composite && c.Descends != nil && c.Descends(source, target) {
		return path{fn: toAncestor}, true
	}
	if source.OfType != 0 && source.OfType == target.Definer && target.Form == types.Composite {
		return path{method: expr.ViaText}, true // They may differ in their dropped fields.
	}
	if rule, ok := c.registry.Cast(source, target); ok {
		return path{fn: rule.Func, method: expr.Relabel}, rule.Context <= context
	}
	if source.Elem != nil && source.Elem != types.Record && target.Elem != nil && target.Elem.Array == target && c.Can(source.Elem, target.Elem, context) {
		return path{method: expr.ByElements}, true
	}
	toString := context >= expr.Assignment && target.Category == types.CategoryString
	fromString := context == expr.Explicit && source.Category == types.CategoryString
	return path{method: expr.ViaText}, toString || fromString
}

// Can reports whether a value of type source converts to target in a context.
func (c *Coercer) Can(source, target *types.Type, context expr.CastContext) bool {
	_, ok := c.path(source, target, context)
	return ok || source == types.Unknown
}

// To converts v to a type and applies the type's modifier.
func (c *Coercer) To(v Value, target expr.Typed, context expr.CastContext) (e expr.Expr, err error) {
	switch {
	case v.Type() == target.Typ:
		e = v.Expr
	case target.Typ.Form == types.Domain && !isUntypedParam(v.Expr) && c.Can(v.Type(), target.Typ, context):
		return c.toDomain(v, target.Typ, context)
	case v.Type().Form == types.Domain && c.Can(v.Type(), target.Typ, context):
		base := Underlying(v.Expr).(*expr.Cast)
		if target.Mod == types.NoTypmod {
			base.Mod = types.NoTypmod
		}
		return c.To(Value{base, v.At}, target, context)
	case v.Type() == types.Unknown:
		if e, err = c.settle(v, target); err != nil {
			return nil, err
		}
	case v.Type() == types.Record && target.Typ.Form == types.Composite:
		return c.toComposite(v, target.Typ, context)
	default:
		p, ok := c.path(v.Type(), target.Typ, context)
		if !ok {
			return nil, pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", v.Type(), target.Typ).At(v.At)
		}
		if e, err = c.follow(p, v.Expr, target, context); err != nil {
			return nil, err
		}
	}
	return c.applyTypmod(e, target, context == expr.Explicit), nil
}

// Known gives an expression that has no type yet the type text.
func (c *Coercer) Known(v Value) (expr.Expr, error) {
	if v.Type() != types.Unknown {
		return v.Expr, nil
	}
	return c.settle(v, expr.Of(types.Text))
}

// Argument converts the argument of a construct that takes one type, such as WHERE or LIMIT.
func (c *Coercer) Argument(construct string, v Value, t *types.Type) (expr.Expr, error) {
	if !c.Can(v.Type(), t, expr.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, v.Type()).At(v.At)
	}
	return c.To(v, expr.Of(t), expr.Assignment)
}

func (c *Coercer) follow(p path, e expr.Expr, target expr.Typed, context expr.CastContext) (expr.Expr, error) {
	explicit := context == expr.Explicit
	if p.method == expr.ByElements {
		operand := &expr.Operand{Typed: expr.Typed{Typ: e.Type().Elem, Mod: e.Typmod()}}
		element, err := c.To(Value{operand, -1}, expr.Typed{Typ: target.Typ.Elem, Mod: target.Mod}, context)
		return &expr.Cast{Typed: target, Method: expr.ByElements, Arg: e, Element: element, Explicit: explicit}, err
	}
	if p.fn != nil && len(p.fn.Args) > 1 {
		return castCall(p.fn, e, target, explicit), nil
	}
	// Where a modifier is applied next, that step is the one that was written.
	explicit = explicit && target.Mod == types.NoTypmod
	if p.fn != nil {
		return castCall(p.fn, e, expr.Of(target.Typ), explicit), nil
	}
	return &expr.Cast{Typed: expr.Of(target.Typ), Method: p.method, Arg: e, Explicit: explicit}, nil
}

// applyTypmod gives e, which has target's type, target's modifier.
func (c *Coercer) applyTypmod(e expr.Expr, target expr.Typed, explicit bool) expr.Expr {
	switch {
	case e.Typmod() == target.Mod, target.Mod == types.NoTypmod && !explicit:
		return e
	case target.Mod == types.NoTypmod:
	case target.Typ.Elem != nil:
		operand := &expr.Operand{Typed: expr.Of(target.Typ.Elem)}
		element := c.applyTypmod(operand, expr.Typed{Typ: target.Typ.Elem, Mod: target.Mod}, explicit)
		return &expr.Cast{Typed: target, Method: expr.ByElements, Arg: e, Element: element, Explicit: explicit}
	default:
		if rule, ok := c.registry.Cast(target.Typ, target.Typ); ok {
			return castCall(rule.Func, e, target, explicit)
		}
	}
	return &expr.Cast{Typed: target, Method: expr.Relabel, Arg: e, Explicit: explicit}
}

func castCall(fn *expr.Func, e expr.Expr, target expr.Typed, explicit bool) *expr.Call {
	call := &expr.Call{Typed: target, Func: fn, Args: []expr.Expr{e}, Syntax: expr.ImplicitCastSyntax}
	if explicit {
		call.Syntax = expr.ExplicitCastSyntax
	}
	if len(fn.Args) > 1 {
		call.Args = append(call.Args, &expr.Const{Typed: expr.Of(types.Int4), Value: types.IntValue(int64(target.Mod))})
	}
	if len(fn.Args) > 2 {
		call.Args = append(call.Args, expr.NewBool(explicit))
	}
	return call
}

// settle gives a type to a literal or a parameter that has none.
func (c *Coercer) settle(v Value, target expr.Typed) (expr.Expr, error) {
	if param, ok := v.Expr.(*expr.Param); ok {
		return c.inferParam(param, target.Typ, v.At)
	}
	if collate, ok := v.Expr.(*expr.Cast); ok {
		e, err := c.settle(Value{collate.Arg, v.At}, target)
		if err != nil || !target.Typ.Collatable() {
			return e, err
		}
		return expr.NewCollate(e, collate.Collation), nil
	}
	literal := v.Expr.(*expr.Const).Value
	if literal.Null {
		return expr.NewNull(target), nil
	}
	// Input applies a modifier as an assignment does, so that is left to a cast. But an interval's
	// fields decide how its text is read.
	if target.Typ != types.Interval {
		target.Mod = types.NoTypmod
	}
	parsed, err := target.Typ.IO.Parse(c.style, literal.Str, target.Mod)
	if err != nil {
		return nil, pgerr.From(err).At(v.At)
	}
	c.transient = c.transient || IsTransient(target.Typ, literal.Str) || cmp.Or(target.Typ.Elem, target.Typ) == types.Regrole // of another catalog
	c.namesObjects = c.namesObjects || IsObjectName(target.Typ) || target.Typ.Definer != 0
	return &expr.Const{Typed: target, Value: parsed}, nil
}

// IsObjectName reports whether reading a t may consult the catalog.
func IsObjectName(t *types.Type) bool {
	isReg := func(t *types.Type) bool { return t.Definer == 0 && strings.HasPrefix(cmp.Or(t.Elem, t).Name, "reg") }
	return isReg(t) || holds(t, isReg)
}

// IsTransient reports whether reading text as a t may consult the clock.
func IsTransient(t *types.Type, text string) bool {
	isTemporal := func(t *types.Type) bool { return cmp.Or(t.Elem, t).Category == types.CategoryDateTime }
	if !isTemporal(t) && !holds(t, isTemporal) {
		return false
	}
	if t.Underlying() == types.Timetz && !strings.ContainsAny(text, "+-") { // it takes today's offset
		return true
	}
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"now", "today", "tomorrow", "yesterday"}, func(word string) bool {
		return strings.Contains(text, word)
	})
}
