package catalog

import (
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the catalogs of publications.
const (
	PublicationCatalog       types.OID = 6104
	PublicationTableCatalog  types.OID = 6106
	PublicationSchemaCatalog types.OID = 6237
)

// PublishAll is the default of the parameter publish.
const PublishAll = OnInsert | OnUpdate | OnDelete | OnTruncate

// Publication is a set of changes that others may subscribe to. What it lists are its Listings.
type Publication struct {
	OID       types.OID
	Name      string
	Owner     types.OID
	AllTables bool `json:",omitempty"`
	Publish   TriggerEvent
	ViaRoot   bool `json:",omitempty"` // publish_via_partition_root
	// DDL and Sequences are publish_ddl and publish_sequences, which PostgreSQL lacks.
	DDL, Sequences bool `json:",omitempty"`
}

// ID returns the OID.
func (p *Publication) ID() types.OID           { return p.OID }
func (p *Publication) name() name              { return name{class: publicationClass, text: p.Name} }
func (p *Publication) references() []types.OID { return nil }

// Listing puts a table or a schema in a publication.
type Listing struct {
	OID         types.OID
	Publication types.OID
	Subject     types.OID
	OfSchema    bool `json:",omitempty"`

	Columns       []int       `json:",omitempty"` // in the table's Columns, ascending; nil for all
	Filter        string      `json:",omitempty"` // as SQL with one meaning
	FilterColumns []int       `json:",omitempty"`
	FilterUses    []types.OID `json:",omitempty"`
}

// ID returns the OID.
func (l *Listing) ID() types.OID { return l.OID }
func (l *Listing) name() name {
	return name{class: listingClass, schema: l.Subject, table: l.Publication}
}

func (l *Listing) references() []types.OID {
	return append([]types.OID{l.Publication, l.Subject}, l.FilterUses...)
}

// Reads reports whether the column list or the row filter names a column.
func (l *Listing) Reads(column int) bool {
	return slices.Contains(l.Columns, column) || slices.Contains(l.FilterColumns, column)
}

// Publication returns the publication with that OID.
func (s *Snapshot) Publication(oid types.OID) *Publication { return byOID[*Publication](s, oid) }

// PublicationByName returns the publication with that name.
func (s *Snapshot) PublicationByName(text string) *Publication {
	return byName[*Publication](s, name{class: publicationClass, text: text})
}

// HasPublications reports whether the database has any. It costs nothing.
func (s *Snapshot) HasPublications() bool { return s.publications > 0 }

// Publications yields the publications, in the order of their names.
func (s *Snapshot) Publications() iter.Seq[*Publication] {
	return ofClass[*Publication](s, publicationClass)
}

// Listing returns what puts a table or a schema in a publication.
func (s *Snapshot) Listing(publication, subject types.OID) *Listing {
	return byName[*Listing](s, name{class: listingClass, schema: subject, table: publication})
}

// Listings yields those of a publication, or those that name a table or a schema, oldest first.
func (s *Snapshot) Listings(oid types.OID) iter.Seq[*Listing] { return dependentsOf[*Listing](s, oid) }

// Publishable reports whether a relation is of a kind that a publication can have.
func (s *Snapshot) Publishable(r *Relation) bool {
	return r.Kind == KindTable && !r.Computed && !r.Unlogged && !Predefined(r.OID) && !s.IsTemporary(r)
}

// PublishesSequence reports whether a relation is a sequence that goes with a publication: it is among
// all, in a schema that is listed, or owned by a column that is published.
func (s *Snapshot) PublishesSequence(p *Publication, r *Relation) bool {
	if r.Sequence == nil || r.Unlogged || s.IsTemporary(r) {
		return false
	}
	if p.AllTables || s.Listing(p.OID, r.Schema) != nil {
		return true
	}
	table := s.Relation(r.Sequence.Table)
	if table == nil {
		return false
	}
	how, found := s.Publishing(p, table)
	return found && how.As.OID == table.OID && slices.Contains(how.Columns(), r.Sequence.Column)
}

// Publishing is how one publication sends the changes of one table.
type Publishing struct {
	*Publication
	// As is the table under whose name and columns they go: the table, or with ViaRoot an ancestor.
	As *Relation
	// Listing has the column list and the row filter, which are over As. It is nil if neither applies.
	Listing *Listing
}

// Publishing says how a publication has a table, and reports whether it does.
func (s *Snapshot) Publishing(p *Publication, table *Relation) (how Publishing, found bool) {
	if !s.Publishable(table) {
		return how, false
	}
	how = Publishing{Publication: p, As: table}
	for r := range s.Lineage(table) {
		if p.AllTables || s.Listing(p.OID, r.OID) != nil || s.Listing(p.OID, r.Schema) != nil {
			if found = true; p.ViaRoot {
				how.As = r
			}
		}
	}
	if s.Listing(p.OID, how.As.Schema) == nil {
		how.Listing = s.Listing(p.OID, how.As.OID)
	}
	return how, found
}

// Publishings lists how each publication that has a table has it, in the order of their names.
func (s *Snapshot) Publishings(table *Relation) (all []Publishing) {
	if s.HasPublications() {
		for p := range s.Publications() {
			if how, found := s.Publishing(p, table); found {
				all = append(all, how)
			}
		}
	}
	return all
}

// UndefinedPublication is the error for a name that no publication has.
func UndefinedPublication(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `publication "%s" does not exist`, name)
}
