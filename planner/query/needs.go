package query

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/types"
)

// Needs lists the privileges that running a statement takes. Binding only records them, since a binding
// outlives grants and memberships: each execution calls Check.
type Needs struct {
	Relations []*Need
	Schemas   []types.OID // that qualify a name
	Functions []Called
	// Delegated says that some need is a view owner's who may lack it, which stops even a superuser.
	Delegated bool
	// Viewer is nil unless some table has row security. The binding is then good only for that one.
	Viewer *Viewer
	// Refusal, unless nil, is why policies keep the statement from running.
	Refusal error
}

// Called is a function that needs EXECUTE. It may be built in.
type Called struct {
	OID  types.OID
	Name string
}

// Need is what one mention of a table or a view takes.
type Need struct {
	Relation *catalog.Relation
	// As is the owner of the view that mentions it, or 0 for the current user.
	As         types.OID
	Privileges acl.Privileges
	// Through, unless nil, is the view that the statement writes and that has the Privileges.
	Through *Need
	// A privilege may also be held on each of the columns that it is for, given by attnum.
	Selected, Inserted, Updated []int16
	// Secured says that the table's policies have been applied.
	Secured bool
}

// Columns returns the list of the columns that a privilege is for, or nil if it is not granted on columns.
func (n *Need) Columns(privilege acl.Privileges) *[]int16 {
	switch privilege {
	case acl.Select:
		return &n.Selected
	case acl.Insert:
		return &n.Inserted
	case acl.Update:
		return &n.Updated
	}
	return nil
}

// Add requires a privilege on a column.
func (n *Need) Add(privilege acl.Privileges, attnum int16) {
	n.Privileges |= privilege
	if columns := n.Columns(privilege); !slices.Contains(*columns, attnum) {
		*columns = append(*columns, attnum)
	}
}

// Of returns the authority that must meet the need.
func (n *Need) Of(user catalog.Authority) catalog.Authority {
	if n.As != 0 {
		return user.As(n.As)
	}
	return user
}

// Check refuses a user who does not meet the need.
func (n *Need) Check(user catalog.Authority, s *catalog.Snapshot) error {
	privileges := n.Privileges
	if n.Through != nil {
		privileges = n.Through.Privileges
	}
	user, of := n.Of(user), catalog.SecurableOf(n.Relation)
	for privilege := range privileges.Each() {
		if columns := n.Columns(privilege); columns == nil && !user.Has(s, of, privilege) || columns != nil && !user.HasOnColumns(s, n.Relation, privilege, *columns) {
			return of.Denied()
		}
	}
	return nil
}

// Check refuses a user who lacks something.
func (n *Needs) Check(user catalog.Authority, s *catalog.Snapshot) error {
	if err := n.checkSecured(user); err != nil {
		return err
	}
	for _, oid := range n.Schemas {
		if schema := s.Schema(oid); schema != nil && !user.Has(s, catalog.SecurableOf(schema), acl.Usage) {
			return catalog.SecurableOf(schema).Denied()
		}
	}
	for _, need := range n.Relations {
		if err := need.Check(user, s); err != nil {
			return err
		}
	}
	for _, f := range n.Functions {
		if err := user.Require(s, s.SecurableFunction(f.OID, f.Name), acl.Execute); err != nil {
			return err
		}
	}
	return nil
}
