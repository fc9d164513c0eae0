package session

import (
	"context"
	"log/slog"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Subscribe gives the instance what runs its subscriptions, before any session connects. Close closes that first.
func (in *Instance) Subscribe(subscriber ddl.Subscriber) {
	in.subscriber.Store(&subscriber)
	in.ReviewSubscriptions()
}

// ReviewSubscriptions starts and stops their workers to match the catalog. None runs during recovery.
func (in *Instance) ReviewSubscriptions() {
	if subscriber := in.subscriber.Load(); subscriber != nil && !in.engine.InRecovery() {
		(*subscriber).Review()
	}
}

func (s origins) Subscriber() ddl.Subscriber {
	if subscriber := s.instance.subscriber.Load(); subscriber != nil {
		return *subscriber
	}
	return nil
}

// Subscribing returns where the workers of subscriptions tell of their work.
func (in *Instance) Subscribing() *activity.Subscriptions { return &in.subscribing }

func (b backend) Subscribing() *activity.Subscriptions { return b.s.instance.Subscribing() }

// SharedCatalog returns the newest committed list of databases, roles and subscriptions.
func (in *Instance) SharedCatalog() *catalog.Snapshot { return in.shared.Snapshot() }

func subscriptionWithOID(oid types.OID) func(*catalog.Snapshot) *catalog.Subscription {
	return func(s *catalog.Snapshot) *catalog.Subscription { return s.Subscription(oid) }
}

// Subscribed waits for any transaction that changes a subscription, and returns that, or nil, with its tables.
func (in *Instance) Subscribed(ctx context.Context, oid types.OID) (sub *catalog.Subscription, tables []*catalog.SubscribedTable, err error) {
	err = in.editShared(ctx, func(editor catalog.Editor, _ *storage.Tx) (err error) {
		if sub, err = editor.LockSubscription(storage.AccessShare, subscriptionWithOID(oid)); sub == nil || !sub.Enabled {
			return err
		}
		d, err := in.open(editor.Snapshot().Database(sub.Database)) // which cannot be dropped while it has a subscription
		if err == nil {
			tables = d.catalog.Snapshot().SubscribedTables(oid)
		}
		return err
	})
	return sub, tables, err
}

// DisableSubscription is for disable_on_error.
func (in *Instance) DisableSubscription(ctx context.Context, oid types.OID) error {
	defer in.ReviewSubscriptions()
	return in.editShared(ctx, func(editor catalog.Editor, _ *storage.Tx) error {
		sub, err := editor.LockSubscription(storage.AccessExclusive, subscriptionWithOID(oid))
		if sub == nil {
			return err
		}
		disabled := *sub
		disabled.Enabled = false
		return editor.Put(&disabled)
	})
}

// Log writes an entry about background work, without passwords.
func (in *Instance) Log(level slog.Level, report *pgerr.Error, facts ...any) {
	if report.IsInternal() {
		facts = append(facts, "backtrace", report.Stack())
	}
	in.log(logEntry{level: level, report: report, facts: facts})
}
