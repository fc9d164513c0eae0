package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// listed is what a statement about a publication names, locked and with each object once.
type listed struct {
	tables  []listedTable
	schemas []*catalog.Schema
}

type listedTable struct {
	*catalog.Relation
	written *pg_query.PublicationTable
}

func (c *command) resolveListed(nodes []*pg_query.Node) (named listed, err error) {
	seen := map[types.OID]*pg_query.PublicationTable{}
	for _, node := range nodes {
		spec := node.GetPublicationObjSpec()
		if spec.Pubtable == nil {
			schema, err := c.lockListedSchema(spec)
			if err != nil {
				return named, err
			}
			if !slices.ContainsFunc(named.schemas, func(s *catalog.Schema) bool { return s.OID == schema.OID }) {
				named.schemas = append(named.schemas, schema)
			}
			continue
		}
		table, err := c.openRelation(spec.Pubtable.Relation, storage.ShareUpdateExclusive)
		if err != nil {
			return named, err
		}
		if table.Kind == catalog.KindIndex || table.Kind == catalog.KindComposite {
			return named, wrongKind(table, `cannot open relation "%s"`, table.Name)
		}
		members := []*catalog.Relation{table}
		if table.HasHeirs && spec.Pubtable.Relation.Inh && seen[table.OID] == nil {
			if members, err = c.lockHierarchy(table, storage.ShareUpdateExclusive); err != nil {
				return named, err
			}
		}
		for _, member := range members {
			switch earlier := seen[member.OID]; {
			case earlier == nil:
				seen[member.OID], named.tables = spec.Pubtable, append(named.tables, listedTable{member, spec.Pubtable})
			case earlier.WhereClause != nil || spec.Pubtable.WhereClause != nil:
				return named, pgerr.New(pgerr.DuplicateObject, `conflicting or redundant WHERE clauses for table "%s"`, member.Name)
			case len(earlier.Columns)+len(spec.Pubtable.Columns) > 0:
				return named, pgerr.New(pgerr.DuplicateObject, `conflicting or redundant column lists for table "%s"`, member.Name)
			}
		}
	}
	return named, nil
}

func (c *command) lockListedSchema(spec *pg_query.PublicationObjSpec) (*catalog.Schema, error) {
	if spec.Pubobjtype != pg_query.PublicationObjSpecType_PUBLICATIONOBJ_TABLES_IN_CUR_SCHEMA {
		return c.lockSchema(spec.Name, storage.AccessShare)
	}
	if current := c.snapshot().CurrentSchema(c.Settings.SearchPath); current != nil {
		return c.lockSchema(current.Name, storage.AccessShare)
	}
	return nil, pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected for CURRENT_SCHEMA")
}

func isOfSchema(l *catalog.Listing) bool { return l.OfSchema }

func (c *command) listsAny(p *catalog.Publication, match func(*catalog.Listing) bool) bool {
	return slices.ContainsFunc(slices.Collect(c.snapshot().Listings(p.OID)), match)
}

// newListings checks what is named, for a publication that will list schemas if withSchemas.
func (c *command) newListings(p *catalog.Publication, named listed, withSchemas bool) (listings []*catalog.Listing, err error) {
	for _, table := range named.tables {
		l, err := c.tableListing(p, table, withSchemas)
		if err != nil {
			return nil, err
		}
		listings = append(listings, l)
	}
	for _, schema := range named.schemas {
		switch unfit := pgerr.New(pgerr.InvalidParameterValue, `cannot add schema "%s" to publication`, schema.Name); {
		case schema.OID == catalog.SystemSchemaOID || schema.Name == "pg_toast":
			return nil, unfit.WithDetail("This operation is not supported for system schemas.")
		case schema.IsTemporary():
			return nil, unfit.WithDetail("Temporary schemas cannot be replicated.")
		}
		listings = append(listings, &catalog.Listing{Publication: p.OID, Subject: schema.OID, OfSchema: true})
	}
	return listings, nil
}

func (c *command) tableListing(p *catalog.Publication, table listedTable, withSchemas bool) (l *catalog.Listing, err error) {
	l = &catalog.Listing{Publication: p.OID, Subject: table.OID}
	needsRoot := table.Partitioning != nil && !p.ViaRoot
	if where := table.written.WhereClause; where != nil {
		if needsRoot {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `cannot use publication WHERE clause for relation "%s"`, table.Name).
				WithDetail("WHERE clause cannot be used for a partitioned table when %s is false.", viaRootParameter)
		}
		filter, err := binder.BindRowFilter(c.Binder, where, table.Relation)
		if err != nil {
			return nil, err
		}
		l.Filter, l.FilterColumns, l.FilterUses = filter.SQL, filter.Columns, filter.Uses
	}
	if len(table.written.Columns) > 0 && (withSchemas || needsRoot) {
		unfit := pgerr.New(pgerr.InvalidParameterValue, `cannot use column list for relation "%s.%s" in publication "%s"`, c.snapshot().Schema(table.Schema).Name, table.Name, p.Name)
		if withSchemas {
			return nil, unfit.WithDetail("Column lists cannot be specified in publications containing FOR TABLES IN SCHEMA elements.")
		}
		return nil, unfit.WithDetail("Column lists cannot be specified for partitioned tables when %s is false.", viaRootParameter)
	}
	if err := c.checkPublishable(table.Relation); err != nil {
		return nil, err
	}
	l.Columns, err = listedColumns(table.Relation, words(table.written.Columns))
	return l, err
}

func (c *command) checkPublishable(table *catalog.Relation) error {
	if err := c.checkOwner(table); err != nil || c.snapshot().Publishable(table) {
		return err
	}
	kind := "unlogged tables"
	switch {
	case table.IsView():
		kind = nouns[catalog.KindView].many
	case table.Kind != catalog.KindTable:
		kind = nouns[table.Kind].many
	case table.Computed:
		kind = "system tables"
	case c.snapshot().IsTemporary(table):
		kind = "temporary tables"
	}
	return pgerr.New(pgerr.InvalidParameterValue, `cannot add relation "%s" to publication`, table.Name).WithDetail("This operation is not supported for %s.", kind)
}

func listedColumns(table *catalog.Relation, names []string) (columns []int, err error) {
	for _, name := range names {
		i := table.FindColumn(name)
		switch {
		case isSystemColumn(table, name):
			return nil, pgerr.New(pgerr.InvalidColumnReference, `cannot use system column "%s" in publication column list`, name)
		case i < 0:
			return nil, undefinedColumn(table, name)
		case table.Columns[i].Generated:
			return nil, pgerr.New(pgerr.InvalidColumnReference, `cannot use generated column "%s" in publication column list`, name)
		case slices.Contains(columns, i):
			return nil, pgerr.New(pgerr.DuplicateObject, `duplicate column "%s" in publication column list`, name)
		}
		columns = append(columns, i)
	}
	slices.Sort(columns)
	return columns, nil
}

func (c *command) addListings(p *catalog.Publication, named listed) error {
	listings, err := c.newListings(p, named, len(named.schemas) > 0 || c.listsAny(p, isOfSchema))
	if err != nil {
		return err
	}
	if len(named.schemas) > 0 && c.listsAny(p, func(l *catalog.Listing) bool { return l.Columns != nil }) {
		return pgerr.New(pgerr.InvalidParameterValue, `cannot add schema to publication "%s"`, p.Name).
			WithDetail("Schemas cannot be added if any tables that specify a column list are already part of the publication.")
	}
	return c.putListings(p, listings)
}

func (c *command) putListings(p *catalog.Publication, listings []*catalog.Listing) (err error) {
	for _, l := range listings {
		switch s := c.snapshot(); {
		case s.Listing(p.OID, l.Subject) == nil:
		case l.OfSchema:
			return pgerr.New(pgerr.DuplicateObject, `schema "%s" is already member of publication "%s"`, s.Schema(l.Subject).Name, p.Name)
		default:
			return pgerr.New(pgerr.DuplicateObject, `relation "%s" is already member of publication "%s"`, s.Relation(l.Subject).Name, p.Name)
		}
		if l.OID, err = c.editor.NewOID(); err != nil {
			return err
		}
		if err := c.editor.Put(l); err != nil {
			return err
		}
	}
	return nil
}

// setListings leaves alone those that stay as they are.
func (c *command) setListings(p *catalog.Publication, named listed) error {
	listings, err := c.newListings(p, named, len(named.schemas) > 0)
	if err != nil {
		return err
	}
	kept := map[types.OID]bool{}
	listings = slices.DeleteFunc(listings, func(l *catalog.Listing) bool {
		old := c.snapshot().Listing(p.OID, l.Subject)
		kept[l.Subject] = old != nil && old.Filter == l.Filter && slices.Equal(old.Columns, l.Columns)
		return kept[l.Subject]
	})
	for old := range c.snapshot().Listings(p.OID) {
		if kept[old.Subject] {
			continue
		}
		if err := c.removeListing(old); err != nil {
			return err
		}
	}
	return c.putListings(p, listings)
}

func (c *command) dropListings(p *catalog.Publication, named listed) (err error) {
	for _, table := range named.tables {
		switch l := c.snapshot().Listing(p.OID, table.OID); {
		case len(table.written.Columns) > 0:
			return pgerr.New(pgerr.SyntaxError, "column list must not be specified in ALTER PUBLICATION ... DROP")
		case l == nil:
			return pgerr.New(pgerr.UndefinedObject, `relation "%s" is not part of the publication`, table.Name)
		case table.written.WhereClause != nil:
			return pgerr.New(pgerr.SyntaxError, "cannot use a WHERE clause when removing a table from a publication")
		default:
			if err := c.removeListing(l); err != nil {
				return err
			}
		}
	}
	for _, schema := range named.schemas {
		l := c.snapshot().Listing(p.OID, schema.OID)
		if l == nil {
			return pgerr.New(pgerr.UndefinedObject, `tables from schema "%s" are not part of the publication`, schema.Name)
		}
		if err := c.removeListing(l); err != nil {
			return err
		}
	}
	return nil
}

// removeListing does nothing if it has gone meanwhile, with its publication or with its subject.
func (c *command) removeListing(l *catalog.Listing) error {
	locked, err := catalog.LockFound(c.editor, storage.AccessExclusive, func(s *catalog.Snapshot) catalog.Object { return s.Object(l.OID) })
	if locked == nil {
		return err
	}
	return c.editor.RemoveWithSchema(locked)
}

// addListing takes in a listing, which goes unremarked with its publication or its subject.
func (d *deletion) addListing(l *catalog.Listing, with types.OID, cause string) {
	d.steps = append(d.steps, func() error { return d.removeListing(l) })
	if with != l.Publication && with != l.Subject {
		d.cascades = append(d.cascades, cascade{d.describe(l), cause, l.Subject})
	}
}

// listingsReading lists those whose filter or column list names a column.
func (c *command) listingsReading(table *catalog.Relation, column int) []*catalog.Listing {
	return slices.DeleteFunc(slices.Collect(c.snapshot().Listings(table.OID)), func(l *catalog.Listing) bool {
		return l.Subject != table.OID || !l.Reads(column)
	})
}

// checkNoListingReads keeps the type of a column that a publication names.
func (c *command) checkNoListingReads(table *catalog.Relation, column int) error {
	if listings := c.listingsReading(table, column); len(listings) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a publication WHERE clause").
			WithDetail(`%s depends on column "%s"`, c.describe(listings[0]), table.Columns[column].Name)
	}
	return nil
}

// checkUnlisted follows SET LOGGED and SET UNLOGGED.
func (c *command) checkUnlisted(table *catalog.Relation) error {
	for l := range c.snapshot().Listings(table.OID) {
		if table.Unlogged && l.Subject == table.OID {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot change table "%s" to unlogged because it is part of a publication`, table.Name).
				WithDetail("Unlogged relations cannot be replicated.")
		}
	}
	return nil
}
