// Package apply writes the changes that a publisher sends to the tables of the same names.
//
// Invariants:
//   - Changes are written in the order in which they came. A run of them that is alike (one table, one
//     command, the same columns given) is one batch, and its values are parsed a column at a time.
//   - The rows of a batch are looked up under one snapshot. The batch is cut where that may be stale: at a row
//     that has been changed meanwhile, by anybody, and at one that is missing after others were written.
//   - A table with a row trigger that fires on a replica takes one row at a time.
//   - Whatever a table's owner chose (defaults, checks, triggers, index expressions) runs as that role,
//     unless the subscription says run_as_owner.
//   - The bytes of a message are never overwritten, so values alias them.
//
// This package is internal to pgcalf; its API may change.
package apply

import (
	"fmt"
	"maps"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Config says where changes go, and which of them.
type Config struct {
	Replica      *session.Replica
	Subscription *catalog.Subscription
	// Only, unless 0, is the one table whose changes are wanted, while it catches up after its first copy.
	Only types.OID
	// Conflict is told of a change that is passed over because its row is missing.
	Conflict func(*pgerr.Error)
}

// Transaction is the remote transaction in hand.
type Transaction struct {
	XID      uint32
	FinalLSN wal.LSN // 0 while it is in progress
}

// Applier applies changes, in the transaction that its caller has begun.
type Applier struct {
	Config
	Transaction

	relations map[types.OID]*pgoutput.Relation // by the publisher's OIDs
	targets   map[types.OID]*target            // likewise, as of boundIn
	boundIn   [2]*catalog.Snapshot             // the database's and the shared one
	batch     batch
	emptied   map[types.OID]digest // by local table, while its rows come again
}

// New returns an applier that knows no relation yet.
func New(config Config) *Applier {
	return &Applier{Config: config, relations: map[types.OID]*pgoutput.Relation{}, targets: map[types.OID]*target{}}
}

// Inherit gives the applier the relations that another has been told of.
func (a *Applier) Inherit(other *Applier) { a.relations = maps.Clone(other.relations) }

// Describe takes in a relation's description. No batch may be waiting.
func (a *Applier) Describe(relation *pgoutput.Relation) {
	a.relations[relation.OID] = relation
	delete(a.targets, relation.OID)
}

// Apply takes a message from within a transaction. A change of a row may wait for Flush.
func (a *Applier) Apply(message pgoutput.Message) error {
	switch m := message.(type) {
	case *pgoutput.Insert:
		return a.add(catalog.OnInsert, m.Relation, nil, m.New)
	case *pgoutput.Update:
		if m.OldKind == pgoutput.NoOld {
			return a.add(catalog.OnUpdate, m.Relation, nil, m.New)
		}
		return a.add(catalog.OnUpdate, m.Relation, m.Old, m.New)
	case *pgoutput.Delete:
		return a.add(catalog.OnDelete, m.Relation, m.Old, nil)
	}
	if err := a.Flush(); err != nil {
		return err
	}
	switch m := message.(type) {
	case *pgoutput.Relation:
		a.Describe(m)
	case *pgoutput.Truncate:
		return a.Explain(a.truncate(m), "TRUNCATE")
	case *pgoutput.LogicalMessage:
		if a.ChangesSchema(m) {
			return a.Explain(a.changeSchema(m), "MESSAGE")
		}
	case *pgoutput.Type, *pgoutput.Origin: // Values are read as the local columns' types.
	default:
		return pgerr.New(pgerr.ProtocolViolation, "logical replication message sent out of order")
	}
	return nil
}

// Explain adds to an error, unless that is nil, the message and the transaction that caused it.
func (a *Applier) Explain(err error, messageType string) error {
	return a.explainFor(err, messageType, nil, "")
}

func (a *Applier) explainFor(err error, messageType string, relation *pgoutput.Relation, column string) error {
	if err == nil {
		return nil
	}
	where := fmt.Sprintf(`processing remote data for replication origin "%s" during message type "%s"`, a.Subscription.OriginName(a.Only), messageType)
	if relation != nil {
		where += fmt.Sprintf(` for replication target relation "%s"`, nameOf(relation))
	}
	if column != "" {
		where += fmt.Sprintf(` column "%s"`, column)
	}
	if where += fmt.Sprintf(" in transaction %d", a.XID); a.FinalLSN != 0 {
		where += ", finished at " + wal.FormatLSN(a.FinalLSN)
	}
	e := *pgerr.From(err) // It may be the shared cause of a cancellation.
	return e.WithContext("%s", where)
}
