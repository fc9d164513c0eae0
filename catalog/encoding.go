package catalog

import (
	"encoding/json"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// formatVersion is the first byte of a row. JSON follows, keyed by the names of the objects' Go
// fields: a new field whose zero value means "as before" needs no new version, but a renamed one does.
const formatVersion = 1

// record is a row of the catalog's table. At most one field is set: with none, the row says that a
// built-in object was dropped.
type record struct {
	Schema       *Schema          `json:",omitempty"`
	Relation     *Relation        `json:",omitempty"`
	AccessMethod *AccessMethod    `json:",omitempty"`
	Database     *Database        `json:",omitempty"`
	Function     *Function        `json:",omitempty"`
	Type         *Type            `json:",omitempty"`
	Extension    *Extension       `json:",omitempty"`
	Collation    *Collation       `json:",omitempty"`
	Comment      *Comment         `json:",omitempty"`
	Role         *Role            `json:",omitempty"`
	Membership   *Membership      `json:",omitempty"`
	Grants       *Grants          `json:",omitempty"`
	Publication  *Publication     `json:",omitempty"`
	Listing      *Listing         `json:",omitempty"`
	Subscription *Subscription    `json:",omitempty"`
	Subscribed   *SubscribedTable `json:",omitempty"`
	Origin       *Origin          `json:",omitempty"`
	Tablespace   *Tablespace      `json:",omitempty"`
	Search       *SearchObject    `json:",omitempty"`
	// OIDLimit is above every OID that has been given out.
	OIDLimit types.OID `json:",omitempty"`
}

func recordOf(object Object) (r record) {
	r.Schema, _ = object.(*Schema)
	r.Relation, _ = object.(*Relation)
	r.AccessMethod, _ = object.(*AccessMethod)
	r.Database, _ = object.(*Database)
	r.Function, _ = object.(*Function)
	r.Extension, _ = object.(*Extension)
	r.Grants, _ = object.(*Grants)
	r.Comment, _ = object.(*Comment)
	r.Type, _ = object.(*Type)
	r.Search, _ = object.(*SearchObject)
	r.Collation, _ = object.(*Collation)
	r.Publication, _ = object.(*Publication)
	r.Listing, _ = object.(*Listing)
	r.Subscription, _ = object.(*Subscription)
	r.Subscribed, _ = object.(*SubscribedTable)
	r.Origin, _ = object.(*Origin)
	r.Tablespace, _ = object.(*Tablespace)
	r.Role, _ = object.(*Role)
	r.Membership, _ = object.(*Membership)
	return r
}

func (r record) object() Object {
	switch {
	case r.Schema != nil:
		return r.Schema
	case r.Relation != nil:
		return r.Relation
	case r.AccessMethod != nil:
		return r.AccessMethod
	case r.Database != nil:
		return r.Database
	case r.Function != nil:
		return r.Function
	case r.Search != nil:
		return r.Search
	case r.Extension != nil:
		return r.Extension
	case r.Grants != nil:
		return r.Grants
	case r.Comment != nil:
		return r.Comment
	case r.Publication != nil:
		return r.Publication
	case r.Listing != nil:
		return r.Listing
	case r.Subscription != nil:
		return r.Subscription
	case r.Subscribed != nil:
		return r.Subscribed
	case r.Origin != nil:
		return r.Origin
	case r.Tablespace != nil:
		return r.Tablespace
	case r.Role != nil:
		return r.Role
	case r.Membership != nil:
		return r.Membership
	case r.Type != nil:
		return r.Type
	case r.Collation != nil:
		return r.Collation
	}
	return nil
}

func (r record) encode() (string, error) {
	data, err := json.Marshal(r)
	return string(rune(formatVersion)) + string(data), err
}

func decodeRecord(data string) (r record, err error) {
	if data != "" && data[0] > formatVersion {
		return r, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot read the catalog").
			WithDetail("It uses format %d; this build reads up to %d.", data[0], formatVersion).
			WithHint("Open it with a newer pgcalf.")
	}
	if err := json.Unmarshal([]byte(data[min(1, len(data)):]), &r); err != nil {
		return r, pgerr.New(pgerr.DataCorrupted, "invalid catalog row: %v", err)
	}
	return r, nil
}

// storedColumn is a Column with its type's OID in place of its type.
type storedColumn struct {
	columnFields
	Type StoredType
}

type columnFields Column

// MarshalJSON writes the column as the catalog stores it.
func (c Column) MarshalJSON() ([]byte, error) {
	if c.Dropped {
		_, c.Typmod = c.Type.UnderlyingWith(c.Typmod)
	}
	return json.Marshal(storedColumn{columnFields(c), StoredType{c.storedType()}})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Column) UnmarshalJSON(data []byte) error {
	var stored storedColumn
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*c = Column(stored.columnFields)
	c.Type = stored.Type.Type
	return nil
}
