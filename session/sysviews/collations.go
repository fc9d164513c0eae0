package sysviews

import (
	"cmp"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
	"github.com/pgcalf/pgcalf/types/collation"
)

type pgCollation struct {
	OID                                                              oid
	CollName                                                         name
	CollNamespace, CollOwner                                         oid
	CollProvider                                                     char
	CollIsDeterministic                                              bool
	CollEncoding                                                     int32
	CollCollate, CollCtype, CollICULocale, CollICURules, CollVersion *string
}

func listCollations(s *source, add func(pgCollation)) {
	for c := range s.Collations() {
		row := pgCollation{
			OID: c.OID, CollName: name(c.Name), CollNamespace: c.Schema, CollOwner: c.Owner, CollProvider: char(c.Provider()),
			CollIsDeterministic: true, CollEncoding: charset.UTF8.Number(),
			CollCollate: unlessEmpty(c.Collate), CollCtype: unlessEmpty(c.Ctype), CollICULocale: unlessEmpty(c.ICULocale),
			CollVersion: collationVersion(c.LocaleNames),
		}
		if c.OID == types.DefaultCollation {
			row.CollProvider = char(catalog.DefaultProvider)
		}
		if c.AnyEncoding {
			row.CollEncoding = -1
		}
		add(row)
	}
}

func unlessEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// collationVersion is nil for byte order, which never changes.
func collationVersion(names catalog.LocaleNames) *string {
	if names.Bytewise() {
		return nil
	}
	return new(collation.Version)
}

func versionValue(names catalog.LocaleNames) types.Value {
	if names.Bytewise() {
		return types.Null()
	}
	return types.StringValue(collation.Version)
}

func actualCollationVersion(s *source, args []types.Value) (types.Value, error) {
	switch c := s.Collation(oidOf(args[0])); {
	case c == nil:
		return types.Value{}, pgerr.New(pgerr.UndefinedObject, "collation with OID %d does not exist", oidOf(args[0]))
	case c.OID == types.DefaultCollation:
		return actualDatabaseVersion(s, []types.Value{oidValue(s.env.Session.Identity().DatabaseOID)})
	default:
		return versionValue(c.LocaleNames), nil
	}
}

func actualDatabaseVersion(s *source, args []types.Value) (types.Value, error) {
	d := s.databases().Database(oidOf(args[0]))
	if d == nil {
		return types.Value{}, pgerr.New(pgerr.UndefinedObject, "database with OID %d does not exist", oidOf(args[0]))
	}
	return versionValue(d.LocaleNames), nil
}

func collationIsVisible(s *source, args []types.Value) (types.Value, error) {
	c := s.Collation(oidOf(args[0]))
	if c == nil {
		return types.Null(), nil
	}
	return types.BoolValue(s.names().collationIsVisible(c)), nil
}

func (n names) collationIsVisible(c *catalog.Collation) bool {
	return n.session.Catalog().FindCollation(n.session.Settings().SearchPath, "", c.Name) == c
}

func (n names) collationName(id oid) (string, bool) {
	snapshot := n.session.Catalog()
	switch c := snapshot.Collation(id); {
	case c == nil:
		return "", false
	case n.collationIsVisible(c):
		return types.QuoteIdentifier(c.Name), true
	default:
		return types.QuoteIdentifier(snapshot.Schema(c.Schema).Name) + "." + types.QuoteIdentifier(c.Name), true
	}
}

func (n names) collationOID(schema, collname, written string) (oid, error) {
	if c := n.session.Catalog().FindCollation(n.session.Settings().SearchPath, schema, collname); c != nil {
		return c.OID, nil
	}
	return 0, catalog.UndefinedCollation(written)
}

func collationFor() *expr.Func {
	return expr.PerSite(3162, "pg_collation_for", func(site *expr.Call) expr.Kernel {
		return expr.LiftValues(func(env *expr.Env, _ []types.Value) (types.Value, error) {
			t := site.Args[0].Type()
			if t != types.Unknown && !t.Collatable() {
				return types.Value{}, binder.ErrNotCollatable(t)
			}
			if name, found := env.Style.Names.ObjectName(types.Regcollation, cmp.Or(site.Func.Collation.OID, t.Collation().OID)); found {
				return text(name)
			}
			return types.Null(), nil
		})
	}, types.Text, types.Any).CalledOnNull().With(expr.Stable).Collating(expr.ForItself)
}
