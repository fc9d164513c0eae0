package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// PolicyCommand is pg_policy.polcmd.
type PolicyCommand byte

// The commands that a policy can be for.
const (
	ForAll    PolicyCommand = '*'
	ForSelect PolicyCommand = 'r'
	ForInsert PolicyCommand = 'a'
	ForUpdate PolicyCommand = 'w'
	ForDelete PolicyCommand = 'd'
)

// PolicyCommands lists them all.
func PolicyCommands() []PolicyCommand {
	return []PolicyCommand{ForAll, ForSelect, ForInsert, ForUpdate, ForDelete}
}

func (c PolicyCommand) String() string {
	return [...]string{"ALL", "SELECT", "INSERT", "UPDATE", "DELETE"}[slices.Index(PolicyCommands(), c)]
}

// Policy is a row-level security policy of a table. Clones of the table share its slices.
type Policy struct {
	OID         types.OID
	Name        string
	Command     PolicyCommand
	Restrictive bool        `json:",omitempty"`
	Roles       []types.OID // or only acl.Public

	// A condition is kept as SELECT FROM the table WHERE it holds, with one meaning. Either may be "".
	Using, Check string      `json:",omitempty"`
	Uses         []types.OID `json:",omitempty"` // what they name, besides the table
}

// AppliesTo reports whether the policy has a say in a role's command.
func (p *Policy) AppliesTo(by Authority, command PolicyCommand) bool {
	return (p.Command == ForAll || p.Command == command) && (p.Roles[0] == acl.Public || slices.ContainsFunc(p.Roles, by.HasPrivilegesOf))
}

// FindPolicy returns the place in Policies of the one with that name, or -1.
func (r *Relation) FindPolicy(name string) int {
	return slices.IndexFunc(r.Policies, func(p Policy) bool { return p.Name == name })
}

// Policy returns the policy with that OID, and its table.
func (s *Snapshot) Policy(oid types.OID) (*Relation, *Policy) {
	owner, _ := s.owners.get(id(oid))
	if table := s.Relation(owner); table != nil {
		if i := slices.IndexFunc(table.Policies, func(p Policy) bool { return p.OID == oid }); i >= 0 {
			return table, &table.Policies[i]
		}
	}
	return nil, nil
}

// IsBoundBy reports whether a table's policies decide which of its rows the role may use.
func (a Authority) IsBoundBy(table *Relation) bool {
	return table.RowSecurity && !a.Superuser() && !a.Attributes().BypassRLS && (table.ForceRowSecurity || !a.Owns(table))
}

// ErrWouldBeBound is for a role that a table's policies bind, while row_security is off.
func (a Authority) ErrWouldBeBound(table *Relation) error {
	e := pgerr.New(pgerr.InsufficientPrivilege, `query would be affected by row-level security policy for table "%s"`, table.Name)
	if a.Owns(table) {
		return e.WithHint("To disable the policy for the table's owner, use ALTER TABLE NO FORCE ROW LEVEL SECURITY.")
	}
	return e
}
