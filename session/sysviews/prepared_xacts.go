package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types/datetime"
)

type pgPreparedXacts struct {
	Transaction     xid
	GID             string
	Prepared        timestamptz
	Owner, Database name
}

func listPreparedXacts(s *source, add func(pgPreparedXacts)) {
	names := map[uint64]name{}
	for d := range catalog.All[*catalog.Database](s.env.Session.SharedCatalog()) {
		names[d.Storage] = name(d.Name)
	}
	for _, p := range s.env.Session.Database().Engine().PreparedTransactions() {
		add(pgPreparedXacts{xid(p.ID), p.Name, timestamptz(datetime.FromTime(p.Time)), s.roleName(catalog.PreparedBy(p.Note)), names[p.Database]})
	}
}
