package catalog

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// PublicationRef names a publication in the log.
type PublicationRef struct {
	OID  types.OID
	Name string
}

// Ref returns the publication's name in the log.
func (p *Publication) Ref() PublicationRef { return PublicationRef{p.OID, p.Name} }

// Published is a Publishing that stands without the catalog, for the log's description of a table.
// Its columns are places in that table's own Columns.
type Published struct {
	Publication PublicationRef
	Publish     TriggerEvent

	// These describe the table under which the changes go, which is Level steps up.
	Level        int `json:",omitempty"`
	OID          types.OID
	Schema, Name string
	Identity     ReplicaIdentity
	Key          []int `json:",omitempty"`
	Columns      []int // those that are sent, in its order

	Filter string `json:",omitempty"`
}

// Published lists how each publication that has a table has it. The changes of a partitioned table,
// which are only TRUNCATEs, are published only through a root.
func (s *Snapshot) Published(table *Relation) (all []Published) {
	for _, how := range s.Publishings(table) {
		if table.Partitioning != nil && !how.ViaRoot {
			continue
		}
		p := Published{
			Publication: how.Ref(), Publish: how.Publish,
			Level: slices.Index(slices.Collect(s.Lineage(table)), how.As),
			OID:   how.As.OID, Schema: s.schemaName(how.As.Schema), Name: how.As.Name,
			Identity: cmp.Or(how.As.ReplicaIdentity, ReplicaDefault),
			Key:      MapColumns(how.As, table, s.IdentityColumns(how.As)),
			Columns:  MapColumns(how.As, table, how.Columns()),
			Filter:   how.Filter(),
		}
		all = append(all, p)
	}
	return all
}

// Filter returns the row filter, or "".
func (p Publishing) Filter() string {
	if p.Listing == nil {
		return ""
	}
	return p.Listing.Filter
}

// Columns lists those of As that are sent.
func (p Publishing) Columns() (columns []int) {
	if p.Listing != nil && p.Listing.Columns != nil {
		return p.Listing.Columns
	}
	for i, c := range p.As.Columns {
		if !c.Dropped && !c.Generated {
			columns = append(columns, i)
		}
	}
	return columns
}

// IdentityIndex returns the index whose key is a table's replica identity, or nil.
func (s *Snapshot) IdentityIndex(table *Relation) *Relation {
	var index *Relation
	switch table.ReplicaIdentity {
	case ReplicaUsingIndex:
		index = s.Relation(table.ReplicaIndex)
	case 0, ReplicaDefault:
		if key := table.PrimaryKey(); key != nil {
			index = s.Relation(key.Index)
		}
	}
	if index == nil || index.Index.Deferrable || index.Index.State != IndexValid {
		return nil
	}
	return index
}

// IdentityColumns lists the columns of a table's replica identity, which under FULL are all.
func (s *Snapshot) IdentityColumns(table *Relation) (columns []int) {
	index := s.IdentityIndex(table)
	for i, c := range table.Columns {
		if table.ReplicaIdentity == ReplicaFull && !c.Dropped ||
			index != nil && slices.ContainsFunc(index.Index.Keys, func(key IndexKey) bool { return key.Column == i }) {
			columns = append(columns, i)
		}
	}
	return columns
}
