package catalog

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// SubscriptionCatalog is the OID of pg_subscription.
const SubscriptionCatalog types.OID = 6100

// Subscription is an object of the shared catalog, so that its workers can start before its database is opened.
type Subscription struct {
	OID, Database, Owner types.OID
	Name                 string
	ConnInfo             string
	Publications         []string
	Slot                 string // "" for none
	Streaming            Streaming
	TwoPhase             TwoPhaseState
	SynchronousCommit    string
	Origin               string // "any" or "none"
	SkipLSN              uint64 `json:",omitempty"`
	// Nonce tells the slots of its first copies from those of other instances, whose OIDs may be the same.
	Nonce uint64

	Enabled, Binary, DisableOnError, PasswordRequired, RunAsOwner bool
	// DDL and Sequences are options that PostgreSQL lacks.
	DDL, Sequences bool `json:",omitempty"`
}

// Streaming is pg_subscription.substream.
type Streaming byte

// The ways to take a transaction that is still in progress.
const (
	StreamingOff      Streaming = 'f'
	StreamingOn       Streaming = 't'
	StreamingParallel Streaming = 'p'
)

// TwoPhaseState is pg_subscription.subtwophasestate.
type TwoPhaseState byte

// Two-phase commit is pending until every table has been copied.
const (
	TwoPhaseDisabled TwoPhaseState = 'd'
	TwoPhasePending  TwoPhaseState = 'p'
	TwoPhaseEnabled  TwoPhaseState = 'e'
)

// ID returns the OID.
func (s *Subscription) ID() types.OID           { return s.OID }
func (s *Subscription) references() []types.OID { return nil }
func (s *Subscription) name() name {
	return name{class: subscriptionClass, table: s.Database, text: s.Name}
}

// Untrusted reports whether the subscription may connect only with the password that it gives.
func (s *Subscription) Untrusted(shared *Snapshot) bool {
	return s.PasswordRequired && !Authority{Shared: shared, Role: s.Owner}.Superuser()
}

// OriginName names the origin that has the progress of the subscription or, unless it is 0, of one table's first copy.
func (s *Subscription) OriginName(table types.OID) string {
	if table == 0 {
		return fmt.Sprintf("pg_%d", s.OID)
	}
	return fmt.Sprintf("pg_%d_%d", s.OID, table)
}

// SyncSlot names the slot of a table's first copy.
func (s *Subscription) SyncSlot(table types.OID) string {
	return fmt.Sprintf("pg_%d_sync_%d_%d", s.OID, table, s.Nonce)
}

// Subscription returns the subscription with that OID.
func (s *Snapshot) Subscription(oid types.OID) *Subscription { return byOID[*Subscription](s, oid) }

// SubscriptionByName returns a database's subscription with that name.
func (s *Snapshot) SubscriptionByName(database types.OID, text string) *Subscription {
	return byName[*Subscription](s, (&Subscription{Database: database, Name: text}).name())
}

// Subscriptions yields those of every database, in the order of their names.
func (s *Snapshot) Subscriptions() iter.Seq[*Subscription] {
	return ofClass[*Subscription](s, subscriptionClass)
}

// LockSubscription locks the subscription that find returns, and returns its newest version, or nil. Those who change
// it take AccessExclusive, and those who change the state of one of its tables AccessShare.
func (e Editor) LockSubscription(mode storage.LockMode, find func(*Snapshot) *Subscription) (*Subscription, error) {
	return lockFound(e, find, func(s *Subscription) error { return e.lockShared(subscriptionRow, uint64(s.OID), mode) })
}

// LockSubscriptionName waits for any transaction that gives a subscription the name, and fails if one then has it.
func (e Editor) LockSubscriptionName(database types.OID, text string) error {
	err := e.lockShared(subscriptionName, xxhash.Sum64String(text)+uint64(database), storage.AccessExclusive)
	if err == nil && e.Snapshot().SubscriptionByName(database, text) != nil {
		return pgerr.New(pgerr.DuplicateObject, `subscription "%s" already exists`, text)
	}
	return err
}

// SubscribedTable is a row of pg_subscription_rel, in the catalog of the table's database. The Editor removes it with the table.
type SubscribedTable struct {
	OID, Subscription, Table types.OID
	State                    SyncState
	// LSN is, from Synchronized on, the publisher's position up to which the table's own worker has applied changes.
	LSN uint64 `json:",omitempty"`
	// HadRows says, from Copied on, that the table was not empty before its copy.
	HadRows bool `json:",omitempty"`
}

// SyncState is pg_subscription_rel.srsubstate.
type SyncState byte

// The states, in their order.
const (
	AwaitingCopy SyncState = 'i'
	BeingCopied  SyncState = 'd'
	Copied       SyncState = 'f'
	Synchronized SyncState = 's'
	Ready        SyncState = 'r'
)

// ID returns the OID.
func (t *SubscribedTable) ID() types.OID           { return t.OID }
func (t *SubscribedTable) references() []types.OID { return nil }
func (t *SubscribedTable) name() name {
	return name{class: subscribedClass, schema: t.Table, table: t.Subscription}
}

// SubscribedTable returns the state of a table in a subscription.
func (s *Snapshot) SubscribedTable(subscription, table types.OID) *SubscribedTable {
	return byName[*SubscribedTable](s, (&SubscribedTable{Subscription: subscription, Table: table}).name())
}

// SubscribedTables lists the tables of a subscription.
func (s *Snapshot) SubscribedTables(subscription types.OID) (tables []*SubscribedTable) {
	for t := range ofClass[*SubscribedTable](s, subscribedClass) {
		if t.Subscription == subscription {
			tables = append(tables, t)
		}
	}
	return tables
}

// SetSyncState changes the state of a table whose subscription the caller has locked. With 0 it takes the table out of
// that. It reports whether the table was still there.
func (e Editor) SetSyncState(t *SubscribedTable, state SyncState, lsn uint64) (found bool, err error) {
	if err := e.storage.Lock(e.ctx, RelationLock(t.Table), storage.AccessShare); err != nil || e.Snapshot().Object(t.OID) == nil {
		return false, err
	}
	if state == 0 {
		return true, e.erase(t.OID)
	}
	return true, e.Put(&SubscribedTable{t.OID, t.Subscription, t.Table, state, lsn, t.HadRows})
}

// unsubscribe takes a table that is being dropped out of its subscriptions.
func (e Editor) unsubscribe(object Object) error {
	if table, ok := object.(*Relation); !ok || table.Kind != KindTable {
		return nil
	}
	for n, oid := range e.Snapshot().names.from(name{class: subscribedClass, schema: object.ID()}) {
		if n.class != subscribedClass || n.schema != object.ID() {
			break
		}
		if err := e.erase(oid); err != nil {
			return err
		}
	}
	return nil
}

// SyncOrigins returns by table the origins of first copies. Such an origin lasts for as long as the copy's slot may exist.
func (s *Snapshot) SyncOrigins(sub *Subscription) map[types.OID]*Origin {
	origins, prefix := map[types.OID]*Origin{}, sub.OriginName(0)+"_"
	for o := range s.Origins() {
		if suffix, ok := strings.CutPrefix(o.Name, prefix); ok {
			table, _ := strconv.ParseUint(suffix, 10, 32) // Nobody else may make such a name.
			origins[types.OID(table)] = o
		}
	}
	return origins
}

// CheckSubscribable refuses a relation to which changes cannot be applied.
func (s *Snapshot) CheckSubscribable(r *Relation) error {
	if r.Kind == KindTable && !r.Computed && !s.IsTemporary(r) {
		return nil
	}
	kinds := cmp.Or(map[RelationKind]string{KindIndex: "indexes", KindComposite: "composite types", KindTable: "system or temporary tables"}[r.Kind], SecurableOf(r).Noun+"s")
	return pgerr.New(pgerr.WrongObjectType, `cannot use relation "%s.%s" as logical replication target`, s.schemaName(r.Schema), r.Name).
		WithDetail("This operation is not supported for %s.", kinds)
}
