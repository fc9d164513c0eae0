package apply

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A target is the local table of a remote one, as of one catalog.
type target struct {
	remote *pgoutput.Relation
	table  *catalog.Relation        // nil if another table is catching up
	entry  *catalog.SubscribedTable // nil if the subscription lacks it

	// The rest is set when the first change is applied.
	writer    *access.Writer
	finder    *finder         // made for the first update or delete
	sources   []int           // by local column: its place among the remote ones, or -1
	defaults  []*expr.Program // by local column, for those that have no source
	limit     int             // of the rows in a batch
	fires     bool            // a row trigger
	permitted acl.Privileges

	parsed, oldParsed []types.Vector // by local column
	row, keys         []*types.Vector
}

func schemaOf(r *pgoutput.Relation) string { return cmp.Or(r.Schema, catalog.SystemSchema) }
func nameOf(r *pgoutput.Relation) string   { return schemaOf(r) + "." + r.Name }

func errNotReady(format string, args ...any) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, format, args...)
}

// open locks the local table of a remote one. It returns nil if the changes of that table are not for this worker.
func (a *Applier) open(remote *pgoutput.Relation, mode storage.LockMode) (*target, error) {
	for r := a.Replica; ; {
		if now := [2]*catalog.Snapshot{r.Catalog(), r.SharedCatalog()}; now != a.boundIn {
			a.boundIn = now
			clear(a.targets)
		}
		t := a.targets[remote.OID]
		if t == nil {
			t = &target{remote: remote, table: a.boundIn[0].FindRelation(nil, schemaOf(remote), remote.Name)}
			if t.table != nil {
				t.entry = a.boundIn[0].SubscribedTable(a.Subscription.OID, t.table.OID)
			} else if a.Only == 0 {
				return nil, errNotReady(`logical replication target relation "%s" does not exist`, nameOf(remote))
			}
			a.targets[remote.OID] = t
		}
		if !a.wants(t.entry) {
			return nil, nil
		}
		if err := r.Storage().Lock(r.Context(), catalog.RelationLock(t.table.OID), mode); err != nil || r.Catalog() == a.boundIn[0] {
			return t, err
		}
	}
}

// wants shares a table's changes between its own worker and the subscription's, so that each is applied once.
func (a *Applier) wants(entry *catalog.SubscribedTable) bool {
	switch {
	case entry == nil:
		return false
	case a.Only != 0:
		return entry.Table == a.Only && entry.State == catalog.Copied
	}
	return entry.State == catalog.Ready || entry.State == catalog.Synchronized && a.FinalLSN >= entry.LSN
}

// AsWriterOf runs do as the role that writes a table.
func (c Config) AsWriterOf(table *catalog.Relation, do func() error) error {
	by, owner := c.Replica.Authority(), catalog.OwnerOf(table)
	if c.Subscription.RunAsOwner || owner == by.Role {
		return do()
	}
	if !by.CanSetRole(owner) {
		return pgerr.New(pgerr.InsufficientPrivilege, `role "%s" cannot SET ROLE to "%s"`, by.Shared.RoleName(by.Role), by.Shared.RoleName(owner))
	}
	if by.As(owner).CanSetRole(by.Role) {
		return c.Replica.ActAs(owner, settings.Unconfined, do)
	}
	return c.Replica.ActAs(owner, settings.Restricted, do)
}

// CheckPrivilege checks that the current user may replicate into a table.
func (c Config) CheckPrivilege(table *catalog.Relation, privilege acl.Privileges) error {
	by := c.Replica.Authority()
	if err := by.Require(c.Replica.Catalog(), catalog.SecurableOf(table), privilege); err != nil || !by.IsBoundBy(table) {
		return err
	}
	return pgerr.New(pgerr.FeatureNotSupported, `user "%s" cannot replicate into relation with row-level security enabled: "%s"`, by.Shared.RoleName(by.Role), table.Name)
}

// MatchColumns gives for each column of a table its place among some remote ones, or -1. It must have them all.
func MatchColumns(table *catalog.Relation, remote *pgoutput.Relation) ([]int, error) {
	sources := slices.Repeat([]int{-1}, len(table.Columns))
	var missing []string
	for i, column := range remote.Columns {
		if at := table.FindColumn(column.Name); at >= 0 && !table.Columns[at].Generated && sources[at] < 0 {
			sources[at] = i
		} else {
			missing = append(missing, `"`+column.Name+`"`)
		}
	}
	switch len(missing) {
	case 0:
		return sources, nil
	case 1:
		return nil, errNotReady(`logical replication target relation "%s" is missing replicated column: %s`, nameOf(remote), missing[0])
	}
	return nil, errNotReady(`logical replication target relation "%s" is missing replicated columns: %s`, nameOf(remote), strings.Join(missing, ", "))
}

func firesOnReplica(t catalog.Trigger) bool {
	return t.Firing == catalog.FiresAlways || t.Firing == catalog.FiresOnReplica
}

func (a *Applier) bind(t *target) (err error) {
	if t.sources, err = MatchColumns(t.table, t.remote); err != nil {
		return err
	}
	dest, defaults, err := binder.BindDestination(a.Replica.Binder(), t.table)
	if err != nil {
		return err
	}
	width := len(t.table.Columns)
	t.defaults, t.row, t.keys = make([]*expr.Program, width), make([]*types.Vector, width), make([]*types.Vector, width)
	t.parsed, t.oldParsed = make([]types.Vector, width), make([]types.Vector, width)
	var computed []expr.Expr
	for i, value := range defaults {
		if t.sources[i] < 0 {
			t.defaults[i], computed = expr.Compile(value, expr.Layout{}), append(computed, value)
		}
	}
	for _, member := range a.boundIn[0].Family(t.table) {
		t.fires = t.fires || slices.ContainsFunc(member.Triggers, func(t catalog.Trigger) bool { return t.ForEachRow && firesOnReplica(t) })
	}
	if t.limit = types.BatchSize; t.fires || expr.Entangled(computed...) {
		t.limit = 1
	}
	t.writer = access.NewWriter(dest)
	return nil
}

// ready binds the target if need be, and checks that a command may be applied to it.
func (a *Applier) ready(t *target, command catalog.TriggerEvent) error {
	privilege := privilegeFor(command)
	if t.permitted&privilege != 0 {
		return nil
	}
	return a.AsWriterOf(t.table, func() (err error) {
		if t.writer == nil {
			err = a.bind(t)
		}
		if err == nil && command != catalog.OnInsert {
			err = a.CheckPrivilege(t.table, acl.Select)
		}
		if err = cmp.Or(err, a.CheckPrivilege(t.table, privilege)); err == nil {
			t.permitted |= privilege
		}
		return err
	})
}

func privilegeFor(command catalog.TriggerEvent) acl.Privileges {
	switch command {
	case catalog.OnInsert:
		return acl.Insert
	case catalog.OnUpdate:
		return acl.Update
	}
	return acl.Delete
}

func (a *Applier) described(oid types.OID) (*pgoutput.Relation, error) {
	if remote := a.relations[oid]; remote != nil {
		return remote, nil
	}
	return nil, pgerr.New(pgerr.ProtocolViolation, "no relation map entry for remote relation ID %d", oid)
}

// truncate does not cascade, whatever the publisher did: it names all that it emptied. Tables that fire
// triggers are emptied by their own writers, and so together only if they have the same.
func (a *Applier) truncate(m *pgoutput.Truncate) error {
	var tables []*catalog.Relation
	fires := false
	for _, oid := range m.Relations {
		remote, err := a.described(oid)
		if err != nil {
			return err
		}
		t, err := a.open(remote, storage.AccessExclusive)
		if err != nil {
			return err
		} else if t == nil {
			continue
		}
		if err := a.AsWriterOf(t.table, func() error { return a.CheckPrivilege(t.table, acl.Truncate) }); err != nil {
			return err
		}
		for _, member := range a.boundIn[0].Family(t.table) {
			fires = fires || slices.ContainsFunc(member.Triggers, func(t catalog.Trigger) bool { return t.Events&catalog.OnTruncate != 0 && firesOnReplica(t) })
		}
		tables = append(tables, t.table)
	}
	for len(tables) > 0 {
		first, mixed := tables[0], false
		var names []string
		tables = slices.DeleteFunc(tables, func(table *catalog.Relation) bool {
			if fires && table.Owner != first.Owner && !a.Subscription.RunAsOwner {
				return false
			}
			names, mixed = append(names, ownRows(a.boundIn[0], table)), mixed || table.Owner != first.Owner
			return true
		})
		sql := "TRUNCATE " + strings.Join(names, ", ")
		if m.RestartIdentity {
			sql += " RESTART IDENTITY"
		}
		run := func() error { return a.Replica.Execute(sql, nil) }
		if !mixed {
			run = func() error { return a.AsWriterOf(first, func() error { return a.Replica.Execute(sql, nil) }) }
		}
		if err := run(); err != nil {
			return err
		}
	}
	return nil
}

// QualifiedName spells a table for SQL.
func QualifiedName(s *catalog.Snapshot, table *catalog.Relation) string {
	return types.QuoteIdentifier(s.Schema(table.Schema).Name) + "." + types.QuoteIdentifier(table.Name)
}
