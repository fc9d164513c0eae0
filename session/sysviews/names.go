package sysviews

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// names gives regclass and its family their text form.
type names struct{ session expr.Session }

// Names returns the names of objects as a session sees them, for its types.Style.
func Names(session expr.Session) types.ObjectNames { return names{session} }

func (s *source) names() names { return names{s.env.Session} }

func (n names) Type(id oid) *types.Type { return n.session.Catalog().Type(id) }

func (n names) CheckDomain(domain *types.Type, v types.Value) error {
	return n.session.CheckDomain(domain, v)
}

func (n names) CheckLabel(enum *types.Type, label types.Label) error {
	return n.session.CheckLabel(enum, label)
}

func (n names) FunctionName(id oid) (string, bool) {
	snapshot := n.session.Catalog()
	switch f := snapshot.Function(id); {
	case f == nil:
		return "", false
	case n.FunctionIsVisible(f):
		return types.QuoteIdentifier(f.Name), true
	default:
		return types.QuoteIdentifier(snapshot.Schema(f.Schema).Name) + "." + types.QuoteIdentifier(f.Name), true
	}
}

// typeIsVisible reports whether a type's bare name finds it.
func (n names) typeIsVisible(t *types.Type) bool {
	found := n.session.Catalog().FindType(n.session.Settings().SearchPath, "", t.Name)
	return found != nil && found.OID == t.OID
}

// typeName spells a type where no modifier could apply, as in a signature.
func (n names) typeName(t *types.Type) string {
	if t.Definer == 0 {
		return t.SQLName
	}
	return expr.TypeName(n, expr.Of(t))
}

func (n names) ObjectName(regType *types.Type, id oid) (string, bool) {
	snapshot := n.session.Catalog()
	switch regType {
	case types.Regclass:
		if r := snapshot.Relation(id); r != nil {
			return relationName(snapshot, r, !snapshot.Visible(n.session.Settings().SearchPath, r)), true
		}
	case types.Regnamespace:
		if schema := snapshot.Schema(id); schema != nil {
			return types.QuoteIdentifier(schema.Name), true
		}
	case types.Regrole:
		if role := n.session.SharedCatalog().Role(id); role != nil {
			return types.QuoteIdentifier(role.Name), true
		}
	case types.Regconfig, types.Regdictionary:
		return n.searchObjectName(catalog.SearchKindOf(regType), id)
	case types.Regcollation:
		return n.collationName(id)
	case types.Regtype:
		if t := snapshot.Type(id); t != nil && t.Definer != 0 && !n.typeIsVisible(cmp.Or(t.Elem, t)) {
			return snapshot.QualifiedTypeName(t), true
		} else if t != nil {
			return t.SQLName, true
		}
	case types.Regoper, types.Regoperator:
		return n.operatorName(regType, id)
	case types.Regprocedure:
		return n.signature(id)
	case types.Regproc:
		if f := snapshot.Function(id); f != nil {
			return n.routineName(f), true
		}
		if f := funcByOID(id); f != nil && len(Registry().Funcs(f.Name)) > 1 {
			return catalog.SystemSchema + "." + types.QuoteIdentifier(f.Name), true
		} else if f != nil {
			return types.QuoteIdentifier(f.Name), true
		}
	}
	return "", false
}

func relationName(snapshot *catalog.Snapshot, r *catalog.Relation, qualified bool) string {
	if qualified {
		return types.QuoteIdentifier(snapshot.Schema(r.Schema).Name) + "." + types.QuoteIdentifier(r.Name)
	}
	return types.QuoteIdentifier(r.Name)
}

func (n names) ObjectOID(regType *types.Type, written string) (oid, error) {
	if regType == types.Regtype {
		return n.typeOID(written)
	}
	if regType == types.Regoper || regType == types.Regoperator {
		return n.operatorOID(regType, written)
	}
	if regType == types.Regprocedure {
		return n.signatureOID(written)
	}
	parts, ok := splitName(written)
	switch {
	case !ok || (regType == types.Regnamespace || regType == types.Regrole) && len(parts) > 1:
		return 0, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	case regType == types.Regrole:
		return n.roleOID(parts[0])
	case regType == types.Regnamespace:
		return n.schemaOID(parts[0])
	}
	schema, object, err := n.unqualify(parts)
	if err != nil {
		return 0, err
	}
	if kind := catalog.SearchKindOf(regType); kind != 0 {
		return n.searchObjectOID(kind, schema, object)
	}
	if regType == types.Regcollation {
		return n.collationOID(schema, object, strings.Join(parts, "."))
	}
	if regType == types.Regproc {
		return n.funcOID(schema, object, written)
	}
	if r := n.session.Catalog().FindRelation(n.session.Settings().SearchPath, schema, object); r != nil {
		return r.OID, nil
	}
	return 0, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, strings.Join(parts, "."))
}

// unqualify returns the parts of a dotted name, of which the schema may be "".
func (n names) unqualify(parts []string) (schema, object string, _ error) {
	switch {
	case len(parts) > 3:
		return "", "", pgerr.New(pgerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	case len(parts) == 3 && parts[0] != n.session.Identity().Database:
		return "", "", pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, strings.Join(parts, "."))
	case len(parts) > 1:
		schema = parts[len(parts)-2]
	}
	return schema, parts[len(parts)-1], n.session.Catalog().CheckQualifier(schema)
}

// relationOID finds a relation by a name in text. Unlike the input of regclass, it tells if the schema is what is missing.
func (n names) relationOID(written string) (oid, error) {
	id, err := n.ObjectOID(types.Regclass, written)
	if parts, _ := splitName(written); len(parts) > 1 && pgerr.Is(err, pgerr.UndefinedTable) {
		if _, err := n.schemaOID(parts[len(parts)-2]); err != nil {
			return 0, err
		}
	}
	return id, err
}

func (n names) schemaOID(nspname string) (oid, error) {
	if schema := n.session.Catalog().SchemaByName(nspname); schema != nil {
		return schema.OID, nil
	}
	return 0, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, nspname)
}

func (n names) funcOID(schema, proname, written string) (oid, error) {
	var found []oid
	if schema == "" || schema == catalog.SystemSchema {
		for _, f := range Registry().Funcs(proname) {
			found = append(found, f.OID)
		}
	}
	for _, f := range n.session.Catalog().FindFunctions(n.session.Settings().SearchPath, schema, proname).Found {
		if schema != "" || n.FunctionIsVisible(f) {
			found = append(found, f.OID)
		}
	}
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, written)
	case 1:
		return found[0], nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, written)
}

func (n names) typeOID(written string) (oid, error) {
	t, err := n.parseType(written)
	if err != nil {
		return 0, err
	}
	return t.Typ.OID, nil
}

// parseType resolves a type's name and modifiers.
func (n names) parseType(written string) (expr.Typed, error) {
	node, err := parser.ParseExpr("NULL::" + written)
	cast := node.GetTypeCast()
	if err != nil || cast.GetArg().GetAConst() == nil || cast.TypeName.Setof {
		return expr.Typed{}, pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, written)
	}
	if parts := cast.TypeName.Names; len(parts) > 1 {
		if err := n.session.Catalog().CheckQualifier(parts[len(parts)-2].GetString_().GetSval()); err != nil {
			return expr.Typed{}, err
		}
	}
	t, err := binder.BindType(&binder.Context{
		Catalog: binder.Unlocked(n.session.Catalog()), Database: n.session.Identity().Database, SearchPath: n.session.Settings().SearchPath,
	}, cast.TypeName)
	if err != nil {
		return expr.Typed{}, withoutPosition(err)
	}
	return t, nil
}

// withoutPosition is for an error in a text other than the client's statement.
func withoutPosition(err error) error {
	e := *pgerr.From(err)
	e.Position = 0
	return &e
}

// identifierPattern matches the first part of a dotted name, quoted or bare, and the dot after it.
var identifierPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^"\s.][^\s.]*))\s*(\.?)`)
})

// splitName reads a dotted name, in which a part that is not quoted is folded to lower case.
func splitName(written string) (parts []string, ok bool) {
	for {
		match := identifierPattern().FindStringSubmatch(written)
		if match == nil {
			return nil, false
		}
		part := strings.ReplaceAll(match[1], `""`, `"`) + strings.Map(lowerASCII, match[2])
		parts, written = append(parts, catalog.ClipName(part, catalog.MaxNameLength)), written[len(match[0]):]
		if match[3] == "" {
			return parts, written == ""
		}
	}
}

func lowerASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(r)
}

// nameFuncs turn names into OIDs.
func nameFuncs() expr.Family {
	to := func(id oid, regType *types.Type) *expr.Func {
		return stable(id, "to_"+regType.Name, lookup(regType), regType, types.Text)
	}
	cast := stable(1079, "regclass", func(s *source, args []types.Value) (types.Value, error) {
		id, err := s.names().relationOID(args[0].Str)
		return oidValue(id), err
	}, types.Regclass, types.Text)
	cast.LeaderOnly = true
	return expr.Family{Casts: []expr.CastRule{
		{Source: types.Text, Target: types.Regclass, Context: expr.Implicit, Func: cast},
		{Source: types.Varchar, Target: types.Regclass, Context: expr.Implicit, Func: cast},
	}, Funcs: []*expr.Func{
		cast, to(3495, types.Regclass), to(3493, types.Regtype), to(3494, types.Regproc), to(3479, types.Regprocedure), to(4086, types.Regnamespace), to(4093, types.Regrole), to(4195, types.Regcollation),
		to(3492, types.Regoper), to(3476, types.Regoperator),
	}}
}

// lookup is to_regclass and its family, which give NULL for a name that means nothing.
func lookup(regType *types.Type) body {
	return func(s *source, args []types.Value) (types.Value, error) {
		value, err := regType.IO.Parse(s.env.Style, args[0].Str, types.NoTypmod)
		if err != nil && !pgerr.Is(err, pgerr.SyntaxError) && !pgerr.Is(err, pgerr.InsufficientPrivilege) && !pgerr.Is(err, pgerr.FeatureNotSupported) {
			return null()
		}
		return value, err
	}
}
