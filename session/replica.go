package session

import (
	"context"
	"io"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Replica is the session of a subscription's worker: it has no client, and writes rows without SQL. Its
// transactions are explicit, and after an error it is only closed.
type Replica struct {
	*Session
	client *noClient
	frame  *frame
}

// OpenReplica starts a session of a subscription's owner. When ctx ends, so do its waits.
func (in *Instance) OpenReplica(ctx context.Context, sub *catalog.Subscription, kind activity.ProcessKind, leaderPID int32) (*Replica, error) {
	shared := in.shared.Snapshot()
	listed := shared.Database(sub.Database)
	if listed == nil {
		return nil, pgerr.New(pgerr.DatabaseDropped, "database %d has been dropped", sub.Database)
	}
	role, err := in.roleFor(Login{User: shared.RoleName(sub.Owner)})
	if err != nil {
		return nil, err
	}
	u, err := in.enter(ctx, listed.Name)
	if err != nil {
		return nil, err
	}
	configured, by := in.configuration.State(), catalog.Authority{Shared: shared, Role: role.OID, Database: listed.OID}
	values := in.withDefaults(loggedInAs(role, configured.Values), role, by, u.database.catalog.Snapshot())
	for _, p := range []Parameter{
		{"session_replication_role", "replica"}, {"search_path", ""}, {"synchronous_commit", sub.SynchronousCommit},
		{"default_transaction_isolation", "read committed"}, {"default_transaction_read_only", "off"}, {"statement_timeout", "0"}, {"lock_timeout", "0"},
		{"client_encoding", "UTF8"}, {"standard_conforming_strings", "on"}, {"array_nulls", "on"},
	} {
		if values, err = values.Give(p.Name, p.Value, settings.Origin{Source: settings.FromClient}); err != nil {
			u.leave()
			return nil, err
		}
	}
	r := &Replica{client: new(noClient)}
	r.Session = newSession(in, u, r.client, values)
	r.configured = configured
	r.identity.User, r.identity.Database, r.identity.DatabaseOID = role.Name, listed.Name, listed.OID
	r.appearAs(&activity.Process{Kind: kind, LeaderPID: leaderPID, Cancel: u.stop})
	r.interrupter.begin()
	r.publish(activity.Idle, time.Now())
	return r, nil
}

// Stop ends the session's context. Any goroutine may call it.
func (r *Replica) Stop(cause error) { r.user.stop(cause) }

// Origins returns the session as one who keeps replication origins.
func (r *Replica) Origins() sysviews.Origins { return origins{r.Session} }

// Storage returns the session's transaction, which is the same from one to the next.
func (r *Replica) Storage() *storage.Tx { return r.tx.storage }

// Editors returns those of the database's catalog and of the shared one.
func (r *Replica) Editors() (own, shared catalog.Editor) {
	return r.tx.catalog.Edit(r.interrupter.ctx, r.tx.storage), databaseCommands{r.Session}.Edit()
}

// Binder binds in the newest catalog.
func (r *Replica) Binder() *binder.Context { return keySession{r.Session}.Binder() }

// Begin starts a transaction.
func (r *Replica) Begin() {
	if r.received = time.Now(); r.configured != r.instance.configuration.State() {
		r.followReload()
	}
	r.begin()
	r.tx.phase = inBlock
	r.publish(activity.Active, r.received)
}

func (r *Replica) ended(err error) error {
	r.presence.status.Query = ""
	r.publish(activity.Idle, time.Now())
	return err
}

// Commit ends the transaction.
func (r *Replica) Commit() error { return r.ended(r.commit()) }

// Transact runs work in a transaction of its own, and waits until that is on disk.
func (r *Replica) Transact(work func() error) error {
	r.Begin()
	if err := work(); err != nil {
		return err
	}
	return r.ended(r.commitWith(true))
}

// Prepare is PREPARE TRANSACTION.
func (r *Replica) Prepare(name string) error {
	_, err := r.prepareTransaction(name)
	return r.ended(err)
}

// FinishPrepared is COMMIT PREPARED or ROLLBACK PREPARED, outside a transaction.
func (r *Replica) FinishPrepared(name string, commit bool) error {
	r.Begin()
	r.tx.phase = implicit
	err := r.finishPrepared("COMMIT PREPARED", name, commit)
	r.rollback()
	return r.ended(err)
}

// Savepoint adds a savepoint. They are numbered from 0.
func (r *Replica) Savepoint() { r.pushSavepoint("") }

// RollbackTo undoes what was done since a savepoint, and releases that.
func (r *Replica) RollbackTo(savepoint int) error {
	defer r.popSavepoints(savepoint)
	return r.rollbackTo(savepoint)
}

// Command starts a command, which sees every commit and every earlier command. Its relations must be locked.
func (r *Replica) Command() *executor.Context {
	r.releaseSnapshots()
	r.takeSnapshot(r.ownFrame(&r.frame))
	return &r.frame.Context
}

// Rest lets old versions of rows go, while a transaction waits for more to do.
func (r *Replica) Rest() { r.releaseSnapshots() }

// Execute runs SQL in the transaction. COPY FROM STDIN reads input.
func (r *Replica) Execute(sql string, input io.Reader) error {
	r.client.input = input
	return r.Query(sql)
}

// Text runs a query for one row of one string, which is not NULL. With no row it returns "".
func (r *Replica) Text(sql string) (string, error) {
	r.client.text = ""
	err := r.Execute(sql, nil)
	return r.client.text, err
}

// WithSettings calls do with some settings changed.
func (r *Replica) WithSettings(options []catalog.Option, do func() error) error {
	return r.withSettings(options, do)
}

// noClient drops what a session would tell its client, but for the last value of the first column.
type noClient struct {
	input io.Reader
	text  string
}

func (c *noClient) Rows(result *Result, style *types.Style, batch *types.Batch) error {
	for _, row := range batch.Sel {
		if len(batch.Columns) > 0 && !batch.Columns[0].IsNull(row) {
			c.text = string(types.AppendText(nil, style, result.Columns[0].Typ, batch.Columns[0], row))
		}
	}
	return nil
}

func (c *noClient) CopyIn(int, Format) io.ReadCloser {
	if c.input == nil {
		return io.NopCloser(io.MultiReader())
	}
	return io.NopCloser(c.input)
}

func (*noClient) Describe(*Result)              {}
func (*noClient) Complete(Tag)                  {}
func (*noClient) Notice(string, *pgerr.Error)   {}
func (*noClient) SettingChanged(string, string) {}
func (*noClient) CopyOut(int, Format)           {}
func (*noClient) CopyLine([]byte) error         { return nil }
func (*noClient) CopyDone()                     {}
