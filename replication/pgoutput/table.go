package pgoutput

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// table is how the subscriber's publications, taken together, send one description of a table.
type table struct {
	*decode.Table
	as       catalog.Published // but for its Publish and Filter
	relation Relation
	spelled  string // the bytes of relation, with the names of its types
	types    []Type
	filters  map[catalog.TriggerEvent]*filter // none if all rows go
	forms    []form                           // for each of as.Columns
}

// subscribes goes by the name that a publication had, or else by the one that it has now.
func (p *plugin) subscribes(publication catalog.PublicationRef) bool {
	if slices.Contains(p.publications, publication.Name) {
		return true
	}
	now := p.Catalog().Publication(publication.OID)
	return now != nil && slices.Contains(p.publications, now.Name)
}

// published returns the operations that are sent, and the ways of the publications that decide under which table.
func (p *plugin) published(t *decode.Table) (operations catalog.TriggerEvent, topmost []catalog.Published) {
	for _, how := range t.Published {
		if !p.subscribes(how.Publication) {
			continue
		}
		if operations |= how.Publish; len(topmost) == 0 || how.Level > topmost[0].Level {
			topmost = []catalog.Published{how}
		} else if how.Level == topmost[0].Level {
			topmost = append(topmost, how)
		}
	}
	return operations, topmost
}

func (p *plugin) WantsTable(t *decode.Table, operation catalog.TriggerEvent) bool {
	for _, name := range p.publications {
		had := slices.ContainsFunc(t.Published, func(how catalog.Published) bool { return how.Publication.Name == name })
		if !had && p.Catalog().PublicationByName(name) == nil {
			p.missing = cmp.Or[error](p.missing, catalog.UndefinedPublication(name))
		}
	}
	operations, topmost := p.published(t)
	// The subscriber may have no table for a partition that goes as its root.
	return operations&operation != 0 && (operation != catalog.OnTruncate || topmost[0].Level == 0)
}

func (p *plugin) table(description *decode.Table) (t *table, err error) {
	if t = p.tables[description.OID]; t != nil && t.Table == description {
		return t, nil
	}
	_, topmost := p.published(description)
	if len(topmost) == 0 {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `a publication of table "%s.%s" was renamed or dropped`, description.Schema, description.Name)
	}
	t = &table{Table: description, as: topmost[0]}
	if slices.ContainsFunc(topmost, func(how catalog.Published) bool { return !slices.Equal(how.Columns, t.as.Columns) }) {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cannot use different column lists for table "%s.%s" in different publications`, t.as.Schema, t.as.Name)
	}
	if t.filters, err = p.compileFilters(description, topmost); err != nil {
		return nil, err
	}
	if err := p.describe(t); err != nil {
		return nil, err
	}
	const maxTables = 1 << 14 // Those that were dropped are never heard of again.
	if len(p.tables) >= maxTables {
		clear(p.tables)
		clear(p.described)
	}
	p.tables[t.OID] = t
	return t, nil
}

// describe makes a table's messages, and chooses the form of each column.
func (p *plugin) describe(t *table) (err error) {
	name := func(text string) string {
		encoded, failure := p.appendEncoded(nil, text)
		err = cmp.Or(err, failure)
		return string(encoded)
	}
	t.relation = Relation{OID: t.as.OID, Schema: name(t.as.Schema), Name: name(t.as.Name), Identity: byte(t.as.Identity)}
	var spelled []byte
	for _, i := range t.as.Columns {
		column := t.Columns[i]
		t.relation.Columns = append(t.relation.Columns, Column{slices.Contains(t.as.Key, i), name(column.Name), column.Type.OID, column.Typmod})
		if t.forms = append(t.forms, p.formOf(column.Type)); column.Type.Definer != 0 {
			base := column.Type.Underlying()
			m := Type{OID: column.Type.OID, Schema: name(p.schemaOf(base)), Name: name(base.Name)}
			t.types, spelled = append(t.types, m), m.Append(spelled)
		}
	}
	t.spelled = string(t.relation.Append(spelled))
	return err
}

// schemaOf returns "" for pg_catalog.
func (p *plugin) schemaOf(t *types.Type) string {
	if s := p.Catalog(); t.OfExtension() && s.Extension(t.Definer) != nil {
		return s.Schema(s.TypeSchema(t)).Name
	}
	return t.SchemaName
}

// introduce sends what must precede a change to a table.
func (p *plugin) introduce(tx *decode.Transaction, t *table, at wal.LSN, xid uint32) error {
	if err := p.begin(tx); err != nil || p.described[t.as.OID] == t.spelled {
		return err
	}
	for _, m := range t.types {
		m.Streamed = p.streamed(xid)
		if err := p.send(tx, at, &m); err != nil {
			return err
		}
	}
	t.relation.Streamed, p.described[t.as.OID] = p.streamed(xid), t.spelled
	return p.send(tx, at, &t.relation)
}

func (p *plugin) Truncate(tx *decode.Transaction, truncate *decode.Truncate) error {
	m := &Truncate{Streamed: p.streamed(truncate.XID), Cascade: truncate.Cascade, RestartIdentity: truncate.RestartIdentity}
	for _, description := range truncate.Tables {
		t, err := p.table(description)
		if err != nil {
			return err
		}
		if err := p.introduce(tx, t, truncate.LSN, truncate.XID); err != nil {
			return err
		}
		m.Relations = append(m.Relations, t.OID)
	}
	return p.send(tx, truncate.LSN, m)
}
