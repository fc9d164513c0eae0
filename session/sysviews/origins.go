package sysviews

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// Origins is a session as one who keeps replication origins.
type Origins interface {
	CreateOrigin(name string) (*catalog.Origin, error)
	DropOrigin(name string, ifExists bool) error
	AdvanceOrigin(name string, to uint64) error
	// SetUpOrigin marks the session's work as coming from an origin, which no other session may then use.
	SetUpOrigin(name string) error
	ResetOrigin()
	// StampOrigin says where and when the transaction ended at that origin, whose progress its commit advances.
	StampOrigin(lsn uint64, at time.Time)
	OriginInUse(logical.OriginID) bool
}

type pgReplicationOrigin struct {
	RoIdent oid
	RoName  string
}

func (s *source) origins() []*catalog.Origin {
	return slices.SortedFunc(s.env.Session.SharedCatalog().Origins(), func(a, b *catalog.Origin) int { return cmp.Compare(a.Number, b.Number) })
}

func listOrigins(s *source, add func(pgReplicationOrigin)) {
	for _, o := range s.origins() {
		add(pgReplicationOrigin{oid(o.Number), o.Name})
	}
}

type pgOriginStatus struct {
	ID     oid    `sql:"local_id"`
	Name   string `sql:"external_id"`
	Remote lsn    `sql:"remote_lsn"`
	Local  lsn    `sql:"local_lsn"`
}

func listOriginStatus(s *source, add func(pgOriginStatus)) {
	for _, o := range s.origins() {
		if p := s.env.Session.Database().Engine().OriginProgress(o.Number); p.Remote != 0 || s.subscriber().Origins().OriginInUse(o.Number) {
			add(pgOriginStatus{oid(o.Number), o.Name, lsnOf(p.Remote), lsnOf(p.Local)})
		}
	}
}

// originFuncs keep replication origins, and reset the counts of subscriptions.
func originFuncs() expr.Family {
	const writes, needsOwn = 1, 2
	declare := func(id oid, suffix string, needs int, f body, result *types.Type, args ...*types.Type) *expr.Func {
		return leaderOnly(forSuperusers(stable(id, "pg_replication_origin_"+suffix, func(s *source, args []types.Value) (types.Value, error) {
			if needs&writes != 0 && s.env.Session.Database().Engine().InRecovery() {
				return types.Value{}, pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot manipulate replication origins during recovery")
			}
			if needs&needsOwn != 0 && s.ownOrigin() == 0 {
				return types.Value{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "no replication origin is configured")
			}
			return f(s, args)
		}, result, args...).With(expr.Volatile)))
	}
	action := func(id oid, suffix string, needs int, do func(Origins, []types.Value) error, args ...*types.Type) *expr.Func {
		return declare(id, suffix, writes|needs, func(s *source, args []types.Value) (types.Value, error) {
			return types.Value{}, do(s.subscriber().Origins(), args)
		}, types.Void, args...)
	}
	return expr.Family{Funcs: []*expr.Func{
		declare(6003, "create", writes, createOrigin, types.Oid, types.Text),
		action(6004, "drop", 0, func(o Origins, args []types.Value) error { return o.DropOrigin(args[0].Str, false) }, types.Text),
		declare(6005, "oid", 0, originNumber, types.Oid, types.Text).With(expr.Stable),
		action(6006, "session_setup", 0, func(o Origins, args []types.Value) error { return o.SetUpOrigin(args[0].Str) }, types.Text),
		action(6007, "session_reset", needsOwn, func(o Origins, _ []types.Value) error { o.ResetOrigin(); return nil }),
		declare(6008, "session_is_setup", 0, func(s *source, _ []types.Value) (types.Value, error) { return boolean(s.ownOrigin() != 0) }, types.Bool),
		declare(6009, "session_progress", needsOwn, func(s *source, args []types.Value) (types.Value, error) {
			return s.originProgress(s.ownOrigin(), args[0].Bool())
		}, types.LSN, types.Bool),
		action(6010, "xact_setup", needsOwn, func(o Origins, args []types.Value) error {
			o.StampOrigin(args[0].LSN(), datetime.Timestamp(args[1].Int).Time())
			return nil
		}, types.LSN, types.Timestamptz),
		action(6011, "xact_reset", 0, func(o Origins, _ []types.Value) error { o.StampOrigin(0, time.Time{}); return nil }),
		action(6012, "advance", 0, func(o Origins, args []types.Value) error { return o.AdvanceOrigin(args[0].Str, args[1].LSN()) }, types.Text, types.LSN),
		declare(6013, "progress", 0, func(s *source, args []types.Value) (types.Value, error) {
			origin := s.env.Session.SharedCatalog().OriginByName(args[0].Str)
			if origin == nil {
				return types.Value{}, catalog.UndefinedOrigin(args[0].Str)
			}
			return s.originProgress(origin.Number, args[1].Bool())
		}, types.LSN, types.Text, types.Bool),
		leaderOnly(forSuperusers(lenient(stable(6232, "pg_stat_reset_subscription_stats", resetSubscriptionErrors, types.Void, types.Oid).With(expr.Volatile)))),
	}}
}

func (s *source) ownOrigin() logical.OriginID {
	return s.env.Session.Backend().Transaction().Origin().ID
}

func createOrigin(s *source, args []types.Value) (types.Value, error) {
	const maxLength = 512
	name := args[0].Str
	if strings.HasPrefix(name, "pg_") || strings.EqualFold(name, "any") || strings.EqualFold(name, "none") {
		return types.Value{}, pgerr.New(pgerr.ReservedName, `replication origin name "%s" is reserved`, name).
			WithDetail(`Origin names "any", "none", and names starting with "pg_" are reserved.`)
	}
	if len(name) > maxLength {
		return types.Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "replication origin name is too long").
			WithDetail("Replication origin names must be no longer than %d bytes.", maxLength)
	}
	origin, err := s.subscriber().Origins().CreateOrigin(strings.Clone(name))
	if err != nil {
		return types.Value{}, err
	}
	return oidValue(oid(origin.Number)), nil
}

func originNumber(s *source, args []types.Value) (types.Value, error) {
	if origin := s.env.Session.SharedCatalog().OriginByName(args[0].Str); origin != nil {
		return oidValue(oid(origin.Number)), nil
	}
	return null()
}

func (s *source) originProgress(id logical.OriginID, flush bool) (v types.Value, err error) {
	engine := s.env.Session.Database().Engine()
	p := engine.OriginProgress(id)
	if flush {
		err = engine.FlushOrigin(id)
	}
	if p.Remote == 0 {
		return types.Null(), err
	}
	return types.LSNValue(p.Remote), err
}
