package ddl

import (
	"cmp"
	"math/rand/v2"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// aboutSubscription runs a statement about a subscription. The tag is "" if it is about something else.
func (c *command) aboutSubscription(node *pg_query.Node) (tag string, err error) {
	const alter, kind = "ALTER SUBSCRIPTION", pg_query.ObjectType_OBJECT_SUBSCRIPTION
	switch n := node.Node.(type) {
	case *pg_query.Node_CreateSubscriptionStmt:
		return write(c, "CREATE SUBSCRIPTION", c.createSubscription, n.CreateSubscriptionStmt)
	case *pg_query.Node_AlterSubscriptionStmt:
		return write(c, alter, c.alterSubscription, n.AlterSubscriptionStmt)
	case *pg_query.Node_DropSubscriptionStmt:
		return write(c, "DROP SUBSCRIPTION", c.dropSubscription, n.DropSubscriptionStmt)
	case *pg_query.Node_RenameStmt:
		if n.RenameStmt.RenameType == kind {
			return write(c, alter, c.renameSubscription, n.RenameStmt)
		}
	case *pg_query.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == kind {
			return write(c, alter, c.alterSubscriptionOwner, n.AlterOwnerStmt)
		}
	}
	return "", nil
}

// aloneIf runs work that changes the publisher, which no rollback would undo, in a transaction of its own.
func (c *command) aloneIf(alone bool, command string, work func() error) error {
	if alone {
		return c.Databases.Alone(command, work)
	}
	return work()
}

func (c *command) createSubscription(stmt *pg_query.CreateSubscriptionStmt) error {
	if c.Subscriptions.Subscriber() == nil {
		return pgerr.Unsupported("a subscription in this instance")
	}
	o := subscriptionOptions{connect: true, createSlot: true, copyData: true, Subscription: &catalog.Subscription{
		Database: c.authority().Database, Owner: c.user(), Name: stmt.Subname, ConnInfo: stmt.Conninfo, Slot: stmt.Subname,
		Streaming: catalog.StreamingOff, TwoPhase: catalog.TwoPhaseDisabled, SynchronousCommit: "off", Origin: "any", Enabled: true, PasswordRequired: true,
		Nonce: rand.Uint64(),
	}}
	if err := o.read(c, stmt.Options, "connect enabled create_slot copy_data two_phase "+alterableSubscriptionOptions); err != nil {
		return err
	}
	if err := o.reconcile(); err != nil {
		return err
	}
	return c.aloneIf(o.createSlot, "CREATE SUBSCRIPTION ... WITH (create_slot = true)", func() (err error) {
		sub, editor := o.Subscription, c.Databases.Edit()
		if !c.authority().HasPrivilegesOf(catalog.CreateSubscriptionRole) {
			return denied("create subscription").WithDetail(`Only roles with privileges of the "pg_create_subscription" role may create subscriptions.`)
		}
		if err := cmp.Or(c.checkDatabaseCreate(c.user()), c.checkMayHandle(sub)); err != nil {
			return err
		}
		if err := editor.LockSubscriptionName(sub.Database, sub.Name); err != nil {
			return err
		}
		if err := c.checkConnInfo(sub); err != nil {
			return err
		}
		if sub.Publications, err = distinctPublications(stmt.Publication); err != nil {
			return err
		}
		if sub.OID, err = editor.NewOID(); err != nil {
			return err
		}
		if _, err := c.Subscriptions.CreateOrigin(sub.OriginName(0)); err != nil {
			return err
		}
		if o.connect {
			return c.subscribe(o)
		}
		c.Warn(pgerr.New(pgerr.Warning, "subscription was created, but is not connected").
			WithHint("To initiate replication, you must manually create the replication slot, enable the subscription, and refresh the subscription."))
		return editor.Put(sub)
	})
}

// checkMayHandle keeps a subscription that may use the host's credentials for superusers.
func (c *command) checkMayHandle(sub *catalog.Subscription) error {
	if sub.PasswordRequired || c.authority().Superuser() {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "password_required=false is superuser-only").
		WithHint("Subscriptions with the password_required option set to false may only be created or modified by the superuser.")
}

func (c *command) checkConnInfo(sub *catalog.Subscription) error {
	return c.Subscriptions.Subscriber().CheckConnInfo(sub.ConnInfo, sub.Untrusted(c.authority().Shared))
}

func undefinedSubscription(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `subscription "%s" does not exist`, name)
}

// findSubscription locks one of the current user's, and returns a copy that may be changed, or nil.
func (c *command) findSubscription(name string) (*catalog.Subscription, error) {
	sub, err := c.Databases.Edit().Guarded(c.checkOwner).LockSubscription(storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Subscription {
		return s.SubscriptionByName(c.authority().Database, name)
	})
	if sub == nil {
		return nil, err
	}
	return new(*sub), nil
}

func (c *command) lockSubscription(name string) (*catalog.Subscription, error) {
	sub, err := c.findSubscription(name)
	if sub == nil {
		return nil, cmp.Or[error](err, undefinedSubscription(name))
	}
	return sub, c.checkMayHandle(sub)
}

func notInState(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, format, args...)
}

func (c *command) alterSubscription(stmt *pg_query.AlterSubscriptionStmt) error {
	sub, err := c.lockSubscription(stmt.Subname)
	if err != nil {
		return err
	}
	o := subscriptionOptions{Subscription: sub, copyData: true, refresh: true}
	switch stmt.Kind {
	case pg_query.AlterSubscriptionType_ALTER_SUBSCRIPTION_OPTIONS:
		if err = o.read(c, stmt.Options, alterableSubscriptionOptions); err == nil && sub.Enabled && sub.Slot == "" {
			err = notInState("cannot set slot_name = NONE for enabled subscription")
		}
		err = cmp.Or(err, c.checkMayHandle(sub))
	case pg_query.AlterSubscriptionType_ALTER_SUBSCRIPTION_ENABLED:
		if err = o.read(c, stmt.Options, "enabled"); err == nil && sub.Enabled && sub.Slot == "" {
			err = notInState("cannot enable subscription that does not have a slot name")
		} else if sub.Enabled && c.Subscriptions.Subscriber().Inherited(sub.OID) {
			err = notInState("cannot enable a subscription that a fork has inherited")
		}
	case pg_query.AlterSubscriptionType_ALTER_SUBSCRIPTION_CONNECTION:
		sub.ConnInfo = stmt.Conninfo
		err = c.checkConnInfo(sub)
	case pg_query.AlterSubscriptionType_ALTER_SUBSCRIPTION_SKIP:
		if err = o.read(c, stmt.Options, "lsn"); err == nil {
			err = c.checkSkipLSN(sub)
		}
	case pg_query.AlterSubscriptionType_ALTER_SUBSCRIPTION_REFRESH:
		return c.alterSubscriptionRefresh(o, stmt)
	default:
		return c.alterSubscriptionPublications(o, stmt)
	}
	if err != nil {
		return err
	}
	return c.Databases.Edit().Put(sub)
}

func (c *command) checkSkipLSN(sub *catalog.Subscription) error {
	origin := c.authority().Shared.OriginByName(sub.OriginName(0))
	if origin == nil || sub.SkipLSN == 0 {
		return nil
	}
	if reached := c.Database.Engine().OriginProgress(origin.Number).Remote; sub.SkipLSN < reached {
		return pgerr.New(pgerr.InvalidParameterValue, "skip WAL location (LSN %s) must be greater than origin LSN %s", wal.FormatLSN(sub.SkipLSN), wal.FormatLSN(reached))
	}
	return nil
}

func (c *command) renameSubscription(stmt *pg_query.RenameStmt) error {
	sub, err := c.lockSubscription(stmt.Object.GetString_().Sval)
	if err != nil {
		return err
	}
	sub.Name = stmt.Newname
	if err := cmp.Or(c.checkDatabaseCreate(c.user()), c.Databases.Edit().LockSubscriptionName(sub.Database, sub.Name)); err != nil {
		return err
	}
	return c.Databases.Edit().Put(sub)
}

func (c *command) alterSubscriptionOwner(stmt *pg_query.AlterOwnerStmt) error {
	role, err := c.keepRole(stmt.Newowner)
	if err != nil {
		return err
	}
	sub, err := c.lockSubscription(stmt.Object.GetString_().Sval)
	if err != nil {
		return err
	}
	return c.giveSubscription(sub, role)
}

func (c *command) giveSubscription(sub *catalog.Subscription, role *catalog.Role) error {
	if sub.Owner == role.OID {
		return nil
	}
	if err := cmp.Or(c.checkMayHandle(sub), c.checkCanSetRole(role), c.checkDatabaseCreate(c.user())); err != nil {
		return err
	}
	return c.Databases.Edit().Put(catalog.WithOwner(sub, role.OID))
}

// reassignSubscriptions is their part in REASSIGN OWNED.
func (c *command) reassignSubscriptions(owners []types.OID, heir *catalog.Role) error {
	for listed := range c.authority().Shared.Subscriptions() {
		if !slices.Contains(owners, listed.Owner) {
			continue
		}
		sub, err := c.Databases.Edit().LockSubscription(storage.AccessExclusive, func(s *catalog.Snapshot) *catalog.Subscription { return s.Subscription(listed.OID) })
		if sub != nil && sub.Owner == listed.Owner {
			err = c.giveSubscription(sub, heir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func subscriptionAddress(sub *catalog.Subscription) catalog.Address {
	return catalog.Address{Class: catalog.SubscriptionCatalog, Object: sub.OID}
}

// lockSubscriptionSubject has no holder: as in PostgreSQL, the comment is in the subscription's database.
func (c *command) lockSubscriptionSubject(name string) (subject, error) {
	sub, err := c.findSubscription(name)
	if sub == nil {
		return subject{}, cmp.Or[error](err, undefinedSubscription(name))
	}
	return subject{Address: subscriptionAddress(sub)}, nil
}

// checkNoSubscriptions comes before a database is dropped, and again once nobody is left in it to make one.
func (c *command) checkNoSubscriptions(d *catalog.Database) error {
	subs := slices.DeleteFunc(slices.Collect(c.authority().Shared.Subscriptions()), func(s *catalog.Subscription) bool { return s.Database != d.OID })
	if len(subs) == 0 {
		return nil
	}
	verb := "are"
	if len(subs) == 1 {
		verb = "is"
	}
	return pgerr.New(pgerr.ObjectInUse, `database "%s" is being used by logical replication subscription`, d.Name).
		WithDetail("There %s %s.", verb, counted(len(subs), "subscription"))
}

func (c *command) dropSubscription(stmt *pg_query.DropSubscriptionStmt) error {
	sub, err := c.findSubscription(stmt.Subname)
	if sub == nil {
		return cmp.Or(err, c.skip(stmt.MissingOk && err == nil, undefinedSubscription(stmt.Subname)))
	}
	subscriber := c.Subscriptions.Subscriber()
	inherited := subscriber.Inherited(sub.OID) // Its slots are the original's.
	return c.aloneIf(sub.Slot != "" && !inherited, "DROP SUBSCRIPTION", func() error {
		subscriber.Stop(sub.OID)
		for _, table := range c.snapshot().SubscribedTables(sub.OID) {
			if _, err := c.editor.SetSyncState(table, 0, 0); err != nil {
				return err
			}
		}
		copies := c.authority().Shared.SyncOrigins(sub)
		for _, origin := range copies {
			if err := c.Subscriptions.DropOrigin(origin.Name, true); err != nil {
				return err
			}
		}
		err := cmp.Or(c.Subscriptions.DropOrigin(sub.OriginName(0), true), c.editor.SetComment(0, subscriptionAddress(sub), ""), c.Databases.Edit().Remove(sub))
		if err != nil || inherited || sub.Slot == "" && len(copies) == 0 {
			return err
		}
		return c.dropSlots(sub, copies)
	})
}
