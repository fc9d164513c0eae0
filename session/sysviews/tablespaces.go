package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

type pgTablespace struct {
	OID        oid
	SpcName    name
	SpcOwner   oid
	SpcACL     []aclitem
	SpcOptions []string
}

func listTablespaces(s *source, add func(pgTablespace)) {
	for t := range catalog.All[*catalog.Tablespace](s.databases()) {
		row := pgTablespace{OID: t.OID, SpcName: name(t.Name), SpcOwner: t.Owner, SpcACL: aclItems(s.databases().StoredACL(catalog.SecurableOf(t)))}
		for _, option := range t.Options {
			row.SpcOptions = append(row.SpcOptions, option.Name+"="+option.Value)
		}
		add(row)
	}
}

// tablespaceOf is nil for a relation in its database's default.
func (s *source) tablespaceOf(r *catalog.Relation) *name {
	if t := s.databases().Tablespace(r.Tablespace); t != nil {
		return new(name(t.Name))
	}
	return nil
}

func tablespaceFuncs() expr.Family {
	sizeByName := func(s *source, args []types.Value) (types.Value, error) {
		id, err := tablespaceNamed(s, args[0].Str)
		if err != nil {
			return types.Value{}, err
		}
		return tablespaceSize(s, []types.Value{oidValue(id)})
	}
	return expr.Family{Funcs: []*expr.Func{
		stable(3778, "pg_tablespace_location", tablespaceLocation, types.Text, types.Oid),
		stable(2322, "pg_tablespace_size", tablespaceSize, types.Int8, types.Oid).With(expr.Volatile),
		stable(2323, "pg_tablespace_size", sizeByName, types.Int8, types.Name).With(expr.Volatile),
		expr.SetOf(2556, "pg_tablespace_databases", func(site *expr.Call) expr.RowSource { return expr.LiftRows(site, tablespaceDatabases) }, types.Oid, types.Oid).With(expr.Stable),
	}}
}

func tablespaceNamed(s *source, spcname string) (oid, error) {
	if t := s.databases().TablespaceByName(spcname); t != nil {
		return t.OID, nil
	}
	return 0, catalog.UndefinedTablespace(spcname)
}

func securableTablespace(s *source, id oid) (of catalog.Securable, _ error) {
	if t := s.databases().Tablespace(id); t != nil {
		of = catalog.SecurableOf(t)
	}
	return of, nil
}

// tablespaceLocation is empty for what is in the data directory itself.
func tablespaceLocation(s *source, args []types.Value) (types.Value, error) {
	switch id := oidOf(args[0]); {
	case id != 0 && s.databases().Tablespace(id) == nil:
		return types.Value{}, pgerr.New(pgerr.UndefinedFile, `could not stat file "pg_tblspc/%d": No such file or directory`, id)
	case catalog.Pinned(id):
		return text("")
	default:
		return text(s.env.Session.Database().Engine().TablespaceLocation(catalog.StoredTablespace(id)))
	}
}

// tablespaceUse counts the shared catalog as pg_global's.
func (s *source) tablespaceUse(id oid) map[storage.DatabaseID]int64 {
	use := s.env.Session.Database().Engine().TablespaceUse(catalog.StoredTablespace(id))
	if id == catalog.GlobalTablespaceOID {
		return map[storage.DatabaseID]int64{storage.SharedDatabase: use[storage.SharedDatabase]}
	}
	delete(use, storage.SharedDatabase)
	return use
}

func tablespaceSize(s *source, args []types.Value) (types.Value, error) {
	user, t := s.env.Session.Authority(), s.databases().Tablespace(oidOf(args[0]))
	if t == nil {
		return null()
	}
	if t.OID != s.databases().Database(user.Database).DefaultTablespace() && !user.HasPrivilegesOf(catalog.ReadAllStatsRole) &&
		!user.Has(s.Snapshot, catalog.SecurableOf(t), acl.Create) {
		return types.Value{}, catalog.SecurableOf(t).Denied()
	}
	var size int64
	for _, bytes := range s.tablespaceUse(t.OID) {
		size += bytes
	}
	return types.IntValue(size), nil
}

func tablespaceDatabases(env *expr.Env, args []types.Value) (oids []types.Value, _ error) {
	s, id := sourceOf(env), oidOf(args[0])
	switch {
	case id == catalog.GlobalTablespaceOID:
		env.Session.Backend().Warn(pgerr.New(pgerr.Warning, "global tablespace never has databases"))
	case s.databases().Tablespace(id) == nil:
		env.Session.Backend().Warn(pgerr.New(pgerr.Warning, "%d is not a tablespace OID", id))
	default:
		use := s.tablespaceUse(id)
		for d := range catalog.All[*catalog.Database](s.databases()) {
			if _, has := use[d.Storage]; has || d.DefaultTablespace() == id {
				oids = append(oids, oidValue(d.OID))
			}
		}
	}
	return oids, nil
}
