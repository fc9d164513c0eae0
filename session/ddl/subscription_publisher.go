package ddl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Subscriptions is what statements about subscriptions need of their session.
type Subscriptions interface {
	Subscriber() Subscriber
	CreateOrigin(name string) (*catalog.Origin, error)
	DropOrigin(name string, ifExists bool) error
}

// Subscriber runs an instance's subscriptions.
type Subscriber interface {
	CheckConnInfo(connInfo string, untrusted bool) error
	Connect(ctx context.Context, sub *catalog.Subscription, untrusted bool) (Publisher, error)
	// Stop ends the workers of a subscription that the caller has locked. No others start until that lock goes.
	Stop(subscription types.OID)
	// Inherited reports whether the instance is a fork of one that had the subscription.
	Inherited(subscription types.OID) bool
	// Review starts and stops workers to match the catalog, without waiting.
	Review()
	Close()
}

// Publisher is a connection for one statement.
type Publisher interface {
	// Existing returns those of some publications that exist.
	Existing(publications []string) ([]string, error)
	// Tables lists what some publications, which exist, publish.
	Tables(publications []string) ([]RemoteTable, error)
	// Relayed lists by publication the tables that the publisher itself subscribes to.
	Relayed(publications []string) (map[string][]RemoteTable, error)
	CreateSlot(name string, twoPhase bool) error
	DropSlot(name string) error
	// DropSyncSlot drops the slot of a table's first copy, if there is one.
	DropSyncSlot(table types.OID) error
	Close()
}

// RemoteTable names a table of a publisher.
type RemoteTable struct{ Schema, Name string }

func (c *command) connectTo(sub *catalog.Subscription) (Publisher, error) {
	return c.Subscriptions.Subscriber().Connect(c.Env.Context, sub, sub.Untrusted(c.authority().Shared))
}

// subscribe stores a new subscription. Its slot comes last, since nothing would drop that after an error.
func (c *command) subscribe(o subscriptionOptions) error {
	publisher, err := c.connectTo(o.Subscription)
	if err != nil {
		return err
	}
	defer publisher.Close()
	if err := c.followTables(publisher, o); err != nil {
		return err
	}
	if o.createSlot && o.TwoPhase == catalog.TwoPhasePending && !o.copyData && len(c.snapshot().SubscribedTables(o.OID)) > 0 {
		o.TwoPhase = catalog.TwoPhaseEnabled
	}
	if err := c.Databases.Edit().Put(o.Subscription); err != nil || !o.createSlot {
		return err
	}
	if err := publisher.CreateSlot(o.Slot, o.TwoPhase == catalog.TwoPhaseEnabled); err != nil {
		return err
	}
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `created replication slot "%s" on publisher`, o.Slot))
	return nil
}

func quotedList(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }

// followTables makes a subscription's tables those that its publications have now.
func (c *command) followTables(publisher Publisher, o subscriptionOptions) error {
	existing, err := publisher.Existing(o.Publications)
	if err != nil {
		return err
	}
	switch missing := slices.DeleteFunc(slices.Clone(o.Publications), func(name string) bool { return slices.Contains(existing, name) }); {
	case len(missing) == 1:
		c.Warn(pgerr.New(pgerr.UndefinedObject, "publication %s does not exist on the publisher", quotedList(missing)))
	case len(missing) > 1:
		c.Warn(pgerr.New(pgerr.UndefinedObject, "publications %s do not exist on the publisher", quotedList(missing)))
	}
	remote, err := publisher.Tables(existing)
	if err != nil {
		return err
	}
	published, added := map[types.OID]bool{}, map[RemoteTable]bool{}
	for _, name := range remote {
		table, err := c.openRelation(&pg_query.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: -1}, storage.AccessShare)
		if err == nil {
			err = c.snapshot().CheckSubscribable(table)
		}
		if err != nil {
			return err
		}
		if published[table.OID] = true; c.snapshot().SubscribedTable(o.OID, table.OID) == nil {
			if added[name], err = true, c.addSubscribedTable(o, table); err != nil {
				return err
			}
		}
	}
	for _, table := range c.snapshot().SubscribedTables(o.OID) {
		if !published[table.Table] {
			if _, err := c.editor.SetSyncState(table, 0, 0); err != nil {
				return err
			}
		}
	}
	if !o.copyData || !strings.EqualFold(o.Origin, "none") || len(added) == 0 {
		return nil
	}
	return c.warnOfRelayed(publisher, o.Name, existing, added)
}

func (c *command) addSubscribedTable(o subscriptionOptions, table *catalog.Relation) (err error) {
	entry := &catalog.SubscribedTable{Subscription: o.OID, Table: table.OID, State: catalog.Ready}
	if o.copyData {
		entry.State = catalog.AwaitingCopy
	}
	if entry.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	return c.editor.Put(entry)
}

// warnOfRelayed says that a copy cannot keep to origin = none.
func (c *command) warnOfRelayed(publisher Publisher, subscription string, publications []string, copied map[RemoteTable]bool) error {
	relayed, err := publisher.Relayed(publications)
	publications = slices.DeleteFunc(publications, func(name string) bool {
		return !slices.ContainsFunc(relayed[name], func(t RemoteTable) bool { return copied[t] })
	})
	if err != nil || len(publications) == 0 {
		return err
	}
	detail := "The subscription being created subscribes to a publication (%s) that contains tables that are written to by other subscriptions."
	if len(publications) > 1 {
		detail = "The subscription being created subscribes to publications (%s) that contain tables that are written to by other subscriptions."
	}
	c.Warn(notInState(`subscription "%s" requested copy_data with origin = NONE but might copy data that had a different origin`, subscription).
		WithDetail(detail, quotedList(publications)).WithHint("Verify that initial data copied from the publisher tables did not come from other origins."))
	return nil
}

// refreshSubscription stores the subscription even if that is as it was, which wakes its workers.
func (c *command) refreshSubscription(o subscriptionOptions, command string) error {
	return c.Databases.Alone(command, func() error {
		publisher, err := c.connectTo(o.Subscription)
		if err != nil {
			return err
		}
		defer publisher.Close()
		if err := c.followTables(publisher, o); err != nil {
			return err
		}
		return c.Databases.Edit().Put(o.Subscription)
	})
}

func (c *command) alterSubscriptionRefresh(o subscriptionOptions, stmt *pg_query.AlterSubscriptionStmt) error {
	if !o.Enabled {
		return notInState("ALTER SUBSCRIPTION ... REFRESH is not allowed for disabled subscriptions")
	}
	if err := o.read(c, stmt.Options, "copy_data"); err != nil {
		return err
	}
	if o.TwoPhase == catalog.TwoPhaseEnabled && o.copyData {
		return pgerr.New(pgerr.SyntaxError, "ALTER SUBSCRIPTION ... REFRESH with copy_data is not allowed when two_phase is enabled").
			WithHint("Use ALTER SUBSCRIPTION ... REFRESH with copy_data = false, or use DROP/CREATE SUBSCRIPTION.")
	}
	return c.refreshSubscription(o, "ALTER SUBSCRIPTION ... REFRESH")
}

func (c *command) alterSubscriptionPublications(o subscriptionOptions, stmt *pg_query.AlterSubscriptionStmt) error {
	named, err := distinctPublications(stmt.Publication)
	if err := cmp.Or(o.read(c, stmt.Options, "copy_data refresh"), err); err != nil {
		return err
	}
	verb := strings.Split(stmt.Kind.String(), "_")[2]
	if o.Publications, err = changedPublications(o.Subscription, verb, named); err != nil {
		return err
	}
	switch {
	case !o.refresh:
		return c.Databases.Edit().Put(o.Subscription)
	case !o.Enabled:
		return notInState("ALTER SUBSCRIPTION with refresh is not allowed for disabled subscriptions").
			WithHint("Use ALTER SUBSCRIPTION ... %s PUBLICATION ... WITH (refresh = false).", verb)
	case o.TwoPhase == catalog.TwoPhaseEnabled && o.copyData:
		return notInState("ALTER SUBSCRIPTION with refresh and copy_data is not allowed when two_phase is enabled").
			WithHint("Use ALTER SUBSCRIPTION ... %s PUBLICATION with refresh = false, or with copy_data = false, or use DROP/CREATE SUBSCRIPTION.", verb)
	}
	return c.refreshSubscription(o, "ALTER SUBSCRIPTION with refresh")
}

func changedPublications(sub *catalog.Subscription, verb string, named []string) ([]string, error) {
	if verb == "SET" {
		return named, nil
	}
	list := slices.Clone(sub.Publications)
	for _, name := range named {
		switch i := slices.Index(list, name); {
		case verb == "ADD" && i >= 0:
			return nil, pgerr.New(pgerr.DuplicateObject, `publication "%s" is already in subscription "%s"`, name, sub.Name)
		case verb == "ADD":
			list = append(list, name)
		case i < 0:
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, `publication "%s" is not in subscription "%s"`, name, sub.Name)
		default:
			list = slices.Delete(list, i, i+1)
		}
	}
	if len(list) == 0 {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "cannot drop all the publications from a subscription")
	}
	return list, nil
}

// dropSlots drops those of a subscription that is going. Without a slot of its own, it may have no publisher any more.
func (c *command) dropSlots(sub *catalog.Subscription, copies map[types.OID]*catalog.Origin) error {
	publisher, err := c.connectTo(sub)
	switch {
	case err != nil && sub.Slot == "":
		return c.Env.Interrupted()
	case pgerr.Is(err, pgerr.ConnectionFailure):
		_, reason, _ := strings.Cut(pgerr.From(err).Message, ": ")
		return pgerr.New(pgerr.ConnectionFailure, `could not connect to publisher when attempting to drop replication slot "%s": %s`, sub.Slot, reason).
			WithHint("Use ALTER SUBSCRIPTION ... DISABLE to disable the subscription, and then use ALTER SUBSCRIPTION ... SET (slot_name = NONE) to disassociate it from the slot.")
	case err != nil:
		return err
	}
	defer publisher.Close()
	for table := range copies {
		if err := publisher.DropSyncSlot(table); err != nil {
			return err
		}
	}
	if sub.Slot == "" {
		return nil
	}
	if err := publisher.DropSlot(sub.Slot); err != nil {
		return err
	}
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `dropped replication slot "%s" on publisher`, sub.Slot))
	return nil
}
