package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

type pgDatabase struct {
	OID                                       oid
	DatName                                   name
	DatDBA                                    oid
	Encoding                                  int32
	DatLocProvider                            char
	DatIsTemplate, DatAllowConn               bool
	DatConnLimit                              int32
	DatFrozenXID, DatMinMXID                  xid
	DatTablespace                             oid
	DatCollate, DatCtype                      string
	DatICULocale, DatICURules, DatCollVersion *string
	DatACL                                    []aclitem
}

func (s *source) databases() *catalog.Snapshot { return s.env.Session.SharedCatalog() }

func listDatabases(s *source, add func(pgDatabase)) {
	for d := range catalog.All[*catalog.Database](s.databases()) {
		row := pgDatabase{
			OID: d.OID, DatName: name(d.Name), DatDBA: d.Owner, Encoding: charset.UTF8.Number(), DatLocProvider: char(d.Provider()),
			DatIsTemplate: d.IsTemplate, DatAllowConn: d.AllowConnections, DatConnLimit: d.ConnectionLimit,
			DatTablespace: d.DefaultTablespace(), DatCollate: d.Collate, DatCtype: d.Ctype,
			DatICULocale: unlessEmpty(d.ICULocale), DatCollVersion: collationVersion(d.LocaleNames),
		}
		row.DatACL = aclItems(s.databases().StoredACL(catalog.SecurableOf(d)))
		add(row)
	}
}

func (s *source) checkDatabase(datname string) error {
	if s.databases().DatabaseByName(datname) == nil {
		return catalog.UndefinedDatabase(datname)
	}
	return nil
}

// databaseSize is NULL for a database that does not exist, or has just been dropped.
func (s *source) databaseSize(d *catalog.Database) (types.Value, error) {
	if d == nil {
		return null()
	}
	if user := s.env.Session.Authority(); !user.HasPrivilegesOf(catalog.ReadAllStatsRole) && !user.Has(s.Snapshot, catalog.SecurableOf(d), acl.Connect) {
		return types.Value{}, catalog.SecurableOf(d).Denied()
	}
	if d.Storage == catalog.NoStorage {
		return types.IntValue(0), nil
	}
	if stored := s.env.Session.Database().Engine().Database(d.Storage); stored != nil {
		return types.IntValue(stored.Bytes()), nil
	}
	return null()
}

func databaseSizeByName(s *source, args []types.Value) (types.Value, error) {
	if err := s.checkDatabase(args[0].Str); err != nil {
		return types.Value{}, err
	}
	return s.databaseSize(s.databases().DatabaseByName(args[0].Str))
}

func databaseSizeByOID(s *source, args []types.Value) (types.Value, error) {
	return s.databaseSize(s.databases().Database(oidOf(args[0])))
}
