package sysviews

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func publicationCatalogs() []definition {
	return append([]definition{
		declare(catalog.PublicationCatalog, "pg_publication", listPublications),
		declare(catalog.PublicationTableCatalog, "pg_publication_rel", listListedTables),
		declare(catalog.PublicationSchemaCatalog, "pg_publication_namespace", listListedSchemas),
		declare(12068, "pg_publication_tables", listPublicationTables),
	}, ownPublicationViews()...)
}

func publicationFuncs() expr.Family {
	tables := expr.Strict(6119, "pg_get_publication_tables", nil, types.Record, types.Text.Array).With(expr.Stable).Named("pubname")
	tables.Gathers, tables.Columns = true, []expr.ResultColumn{
		{Name: "pubid", Type: types.Oid}, {Name: "relid", Type: types.Oid}, {Name: "attrs", Type: types.Int2Vector}, {Name: "qual", Type: types.NodeTree},
	}
	tables.NewRows = func(*expr.Call) expr.RowSource { return &publicationRows{familyRows{columns: tables.Columns}} }
	return expr.Family{Funcs: []*expr.Func{
		tables,
		stable(6120, "pg_get_replica_identity_index", ofRelation(getIdentityIndex), types.Regclass, types.Regclass),
	}}
}

func getIdentityIndex(s *source, table *catalog.Relation, _ []types.Value) (types.Value, error) {
	if index := s.IdentityIndex(table); index != nil {
		return oidValue(index.OID), nil
	}
	return null()
}

type pgPublication struct {
	OID                                                                    oid
	PubName                                                                name
	PubOwner                                                               oid
	PubAllTables, PubInsert, PubUpdate, PubDelete, PubTruncate, PubViaRoot bool
}

func listPublications(s *source, add func(pgPublication)) {
	for _, p := range s.publicationsByAge() {
		has := func(event catalog.TriggerEvent) bool { return p.Publish&event != 0 }
		add(pgPublication{p.OID, name(p.Name), p.Owner, p.AllTables, has(catalog.OnInsert), has(catalog.OnUpdate), has(catalog.OnDelete), has(catalog.OnTruncate), p.ViaRoot})
	}
}

func (s *source) publicationsByAge() []*catalog.Publication {
	return slices.SortedFunc(s.Publications(), func(a, b *catalog.Publication) int { return cmp.Compare(a.OID, b.OID) })
}

func (s *source) eachListing(ofSchema bool, visit func(*catalog.Listing)) {
	for _, p := range s.publicationsByAge() {
		for l := range s.Listings(p.OID) {
			if l.OfSchema == ofSchema {
				visit(l)
			}
		}
	}
}

type pgPublicationRel struct {
	OID, PrPubID, PrRelID oid
	PrQual                *nodeTree
	PrAttrs               *int2vector
}

func listListedTables(s *source, add func(pgPublicationRel)) {
	s.eachListing(false, func(l *catalog.Listing) {
		row := pgPublicationRel{OID: l.OID, PrPubID: l.Publication, PrRelID: l.Subject, PrQual: nonZero(nodeTree(l.Filter))}
		if l.Columns != nil {
			row.PrAttrs = new(int2vector(attnums(l.Columns)))
		}
		add(row)
	})
}

type pgPublicationNamespace struct {
	OID, PnPubID, PnNspID oid
}

func listListedSchemas(s *source, add func(pgPublicationNamespace)) {
	s.eachListing(true, func(l *catalog.Listing) { add(pgPublicationNamespace{l.OID, l.Publication, l.Subject}) })
}

// publishedTables lists the tables under whose names a publication sends changes.
func (s *source) publishedTables(p *catalog.Publication) (tables []catalog.Publishing) {
	for r := range catalog.All[*catalog.Relation](s.Snapshot) {
		if how, found := s.Publishing(p, r); found && how.As.OID == r.OID && (p.ViaRoot || r.Partitioning == nil) {
			tables = append(tables, how)
		}
	}
	return tables
}

type pgPublicationTables struct {
	PubName, SchemaName, TableName name
	AttNames                       []name
	RowFilter                      *string
}

func listPublicationTables(s *source, add func(pgPublicationTables)) {
	for _, p := range s.publicationsByAge() {
		for _, how := range s.publishedTables(p) {
			row := pgPublicationTables{PubName: name(p.Name), SchemaName: s.schemaName(how.As), TableName: name(how.As.Name)}
			for _, column := range how.Columns() {
				row.AttNames = append(row.AttNames, name(how.As.Columns[column].Name))
			}
			if how.Filter() != "" {
				filter, err := s.expression(how.Filter(), how.As, false)
				row.RowFilter, s.err = &filter, cmp.Or(s.err, err)
			}
			add(row)
		}
	}
}

// publicationRows are those of pg_get_publication_tables.
type publicationRows struct{ familyRows }

func (f *publicationRows) Start(env *expr.Env, args []types.Value) error {
	s, published := sourceOf(env), map[oid]bool{}
	var tables []catalog.Publishing
	for _, pubname := range types.DecodeArray(types.Text, args[0].Str).Elements {
		if pubname.Null {
			return pgerr.New(pgerr.NullValueNotAllowed, "null array element not allowed in this context")
		}
		p := s.PublicationByName(pubname.Str)
		if p == nil {
			return catalog.UndefinedPublication(pubname.Str)
		}
		if err := env.Interrupted(); err != nil {
			return err
		}
		tables = append(tables, s.publishedTables(p)...)
	}
	for _, how := range tables {
		published[how.As.OID] = true
	}
	f.rows = nil
	for _, how := range tables {
		// Where one publication has a partition and another its root, the root stands for it.
		if slices.ContainsFunc(slices.Collect(s.Lineage(how.As))[1:], func(r *catalog.Relation) bool { return published[r.OID] }) {
			continue
		}
		attrs, err := arrayValue(reflect.ValueOf(attnums(how.Columns())), types.Int2Vector)
		if err != nil {
			return err
		}
		f.rows = append(f.rows, []types.Value{oidValue(how.OID), oidValue(how.As.OID), attrs, {Str: how.Filter(), Null: how.Filter() == ""}})
	}
	return nil
}

func listingAt(l *catalog.Listing) catalog.Address {
	if l.OfSchema {
		return at(catalog.PublicationSchemaCatalog, l.OID)
	}
	return at(catalog.PublicationTableCatalog, l.OID)
}

func (l dependencyLister) listing(listing *catalog.Listing) {
	self := listingAt(listing)
	if l.on(self, automatic, at(catalog.PublicationCatalog, listing.Publication)); listing.OfSchema {
		l.on(self, automatic, at(catalog.NamespaceCatalog, listing.Subject))
		return
	}
	l.on(self, automatic, relationAt(listing.Subject))
	l.onUses(self, listing.FilterUses)
	l.onColumns(self, normal, listing.Subject, slices.Concat(listing.FilterColumns, listing.Columns))
}

func (s *source) describePublication(class, id oid) string {
	if p := s.Publication(id); p != nil && class == catalog.PublicationCatalog {
		return "publication " + p.Name
	}
	l, ok := s.Object(id).(*catalog.Listing)
	if !ok || listingAt(l).Class != class {
		return ""
	}
	subject := s.describeRelation(s.Relation(l.Subject), 0)
	if l.OfSchema {
		subject = s.describe(catalog.NamespaceCatalog, l.Subject, 0)
	}
	return "publication of " + subject + " in publication " + s.Publication(l.Publication).Name
}
