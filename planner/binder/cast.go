package binder

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/coerce"
	"github.com/pgcalf/pgcalf/types"
)

// absentTypes are types of PostgreSQL's that pgcalf may lack.
const absentTypes = `box circle cstring int2vector line lseg macaddr macaddr8 money oidvector path pg_node_tree
	pg_snapshot point polygon txid_snapshot xml`

// builtinName resolves the name of a function, operator, type or collation. All are in pg_catalog.
func (b *binder) builtinName(nodes []*pg.Node, at int32) (coerce.Name, error) {
	names := identifiers(nodes)
	schema, name, err := b.splitName(names, names, at)
	switch {
	case err != nil:
		return coerce.Name{}, err
	case schema == "" || schema == "pg_catalog":
	case b.Catalog.Snapshot().SchemaByName(schema) == nil:
		return coerce.Name{}, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, schema).At(at)
	default:
		if err := b.useSchema(schema, at); err != nil {
			return coerce.Name{}, err
		}
		name = ""
	}
	return coerce.Name{Builtin: name, Written: strings.Join(names, "."), Schema: schema, Bare: names[len(names)-1], At: at}, nil
}

func (b *binder) typeName(n *pg.TypeName) (typed expr.Typed, err error) {
	if n.Setof || n.PctType {
		return typed, pgerr.Unsupported("SETOF or %%TYPE in a type name").At(n.Location)
	}
	name, err := b.builtinName(n.Names, n.Location)
	if err != nil {
		return typed, err
	}
	t := b.findType(identifiers(n.Names))
	if s := b.ownSpelling(); s != nil && t != nil && t.Definer != 0 {
		s.types[n] = t
	}
	if len(n.ArrayBounds) > 0 {
		if name.Written += "[]"; t != nil {
			t = t.Array
		}
	}
	if t == nil {
		return typed, b.errMissingType(n, name)
	}
	mods, err := mapEach(n.Typmods, typeModifier)
	if typed = expr.Of(t); len(mods) > 0 {
		typed.Mod, err = b.typmod(t, mods, n.Location)
	}
	if err != nil {
		return typed, pgerr.From(err).At(n.Location)
	}
	return typed, nil
}

func (b *binder) typmod(t *types.Type, mods []int32, at int32) (int32, error) {
	typmod, err := types.EncodeTypmod(t, mods)
	if warning := types.TypmodWarning(t, mods); warning != nil && err == nil && b.Warn != nil {
		b.Warn(warning.At(at))
		b.calls.transient = true // a cached statement would not warn again
	}
	return typmod, err
}

// findType resolves a name that builtinName has checked. It returns nil if there is no such type.
func (b *binder) findType(names []string) *types.Type {
	schema, name, _ := b.splitName(names, names, nowhere)
	t := b.Catalog.Snapshot().FindType(b.SearchPath, schema, name)
	b.calls.namesObjects = b.calls.namesObjects || t != nil && t.Definer != 0
	return t
}

// typeCalled returns the enum or domain that a call may be a cast to. Like a function, a temporary one
// needs its qualified name.
func (b *binder) typeCalled(n *pg.FuncCall) *types.Type {
	names, snapshot := identifiers(n.Funcname), b.Catalog.Snapshot()
	schema, name, _ := b.splitName(names, names, nowhere)
	t := snapshot.FindType(b.SearchPath, schema, name)
	if t == nil || t.Definer == 0 || t.IsRecord() || schema == "" && snapshot.IsTemporary(snapshot.Object(t.Definer)) {
		return nil
	}
	return t
}

func (b *binder) errMissingType(n *pg.TypeName, name coerce.Name) error {
	if slices.Contains(strings.Fields(absentTypes), strings.TrimPrefix(name.Builtin, "_")) {
		return pgerr.Unsupported("type %s", name.Builtin).At(n.Location)
	}
	return pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name.Written).At(n.Location)
}

func typeModifier(node *pg.Node) (int32, error) {
	text := bareName(node)
	switch v := node.GetAConst().GetVal().(type) {
	case *pg.A_Const_Ival:
		text = strconv.Itoa(int(v.Ival.Ival))
	case *pg.A_Const_Fval:
		text = v.Fval.Fval
	case *pg.A_Const_Sval:
		text = v.Sval.Sval
	default:
		if text == "" {
			return 0, pgerr.New(pgerr.SyntaxError, "type modifiers must be simple constants or identifiers")
		}
	}
	v, err := types.Int4.IO.Parse(nil, text, types.NoTypmod)
	return int32(v.Int), err
}

func (b *binder) typeCast(n *pg.TypeCast) (expr.Expr, error) {
	target, err := b.typeName(n.TypeName)
	if err != nil {
		return nil, err
	}
	var v value
	if array := n.Arg.GetAArrayExpr(); array != nil && target.Typ.Underlying().Elem != nil {
		t, typmod := target.Typ.UnderlyingWith(target.Mod)
		v.Expr, err = b.array(array, expr.Typed{Typ: t, Mod: typmod})
	} else {
		v, err = b.expr(n.Arg)
	}
	switch {
	case err != nil:
		return nil, err
	case target.Typ == types.Record && v.Type().IsRecord(),
		target.Typ == types.AnyElement && v.Type() != types.Unknown, target.Typ == types.AnyArray && v.Type().Elem != nil:
		return v.Expr, nil
	case target.Typ == types.Record || target.Typ == types.Record.Array || target.Typ == types.Void && v.Type() == types.Unknown:
	case target.Typ.Category == types.CategoryPseudo, target.Typ == types.Unknown && v.Type() != types.Unknown:
		return nil, pgerr.Unsupported("casting to pseudo-type %s", target.Typ).At(n.TypeName.Location)
	case v.Type() != types.Unknown:
		v.At = n.Location // a missing cast is reported there, but bad input at the literal
	}
	return b.coerce.To(v, target, expr.Explicit)
}
