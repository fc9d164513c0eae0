package sysviews

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Subscriber is the part of a session's expr.Backend that tells of subscriptions and keeps replication origins.
type Subscriber interface {
	Subscribing() *activity.Subscriptions
	Origins() Origins
}

func (s *source) subscriber() Subscriber { return s.env.Session.Backend().(Subscriber) }

func subscriptionCatalogs() []definition {
	return []definition{
		declare(catalog.SubscriptionCatalog, "pg_subscription", listSubscriptions),
		declare(6102, "pg_subscription_rel", listSubscribedTables),
		declare(12244, "pg_stat_subscription", listSubscriptionWorkers),
		declare(12340, "pg_stat_subscription_stats", listSubscriptionErrors),
		declare(6000, "pg_replication_origin", listOrigins),
		declare(12336, "pg_replication_origin_status", listOriginStatus),
	}
}

func lsnOf(position uint64) lsn { return lsn(types.LSNValue(position).Int) }

// knownLSN returns a field that is NULL in place of position 0.
func knownLSN(position uint64) *lsn {
	if position == 0 {
		return nil
	}
	return new(lsnOf(position))
}

type pgSubscription struct {
	OID, SubDBID                                        oid
	SubSkipLSN                                          lsn
	SubName                                             name
	SubOwner                                            oid
	SubEnabled, SubBinary                               bool
	SubStream, SubTwoPhaseState                         char
	SubDisableOnErr, SubPasswordRequired, SubRunAsOwner bool
	SubConnInfo                                         string
	SubSlotName                                         *name
	SubSyncCommit                                       string
	SubPublications                                     []string
	SubOrigin                                           *string
}

// listSubscriptions shows a connection string only to its owner and superusers, whoever else may read the column.
func listSubscriptions(s *source, add func(pgSubscription)) {
	by := s.env.Session.Authority()
	for sub := range catalog.All[*catalog.Subscription](by.Shared) {
		connInfo := "********"
		if by.Owns(sub) {
			connInfo = sub.ConnInfo
		}
		add(pgSubscription{
			sub.OID, sub.Database, lsnOf(sub.SkipLSN), name(sub.Name), sub.Owner, sub.Enabled, sub.Binary, char(sub.Streaming), char(sub.TwoPhase),
			sub.DisableOnError, sub.PasswordRequired, sub.RunAsOwner, connInfo, nonZero(name(sub.Slot)), sub.SynchronousCommit, sub.Publications, &sub.Origin,
		})
	}
}

type pgSubscriptionRel struct {
	SrSubID, SrRelID oid
	SrSubState       char
	SrSubLSN         *lsn
}

func listSubscribedTables(s *source, add func(pgSubscriptionRel)) {
	by := s.env.Session.Authority()
	for sub := range by.Shared.Subscriptions() {
		if sub.Database == by.Database { // A copy of a database has the tables of the original's.
			for _, t := range s.SubscribedTables(sub.OID) {
				add(pgSubscriptionRel{t.Subscription, t.Table, char(t.State), knownLSN(t.LSN)})
			}
		}
	}
}

type pgStatSubscription struct {
	SubID      oid
	SubName    name
	PID        *int32
	LeaderPID  *int32 `sql:"leader_pid"`
	RelID      *oid
	Received   *lsn         `sql:"received_lsn"`
	Sent       *timestamptz `sql:"last_msg_send_time"`
	Arrived    *timestamptz `sql:"last_msg_receipt_time"`
	LatestEnd  *lsn         `sql:"latest_end_lsn"`
	LatestTime *timestamptz `sql:"latest_end_time"`
}

func listSubscriptionWorkers(s *source, add func(pgStatSubscription)) {
	for sub := range catalog.All[*catalog.Subscription](s.env.Session.SharedCatalog()) {
		workers := s.subscriber().Subscribing().Workers(sub.OID)
		if len(workers) == 0 {
			workers = make([]activity.Subscribing, 1)
		}
		for _, w := range workers {
			add(pgStatSubscription{
				sub.OID, name(sub.Name), nonZero(w.PID), nonZero(w.LeaderPID), nonZero(w.Table),
				knownLSN(w.Received), moment(w.Sent), moment(w.Arrived), knownLSN(w.LatestEnd), moment(w.LatestTime),
			})
		}
	}
}

type pgStatSubscriptionStats struct {
	SubID   oid
	SubName name
	Apply   int64        `sql:"apply_error_count"`
	Sync    int64        `sql:"sync_error_count"`
	Reset   *timestamptz `sql:"stats_reset"`
}

func listSubscriptionErrors(s *source, add func(pgStatSubscriptionStats)) {
	for sub := range catalog.All[*catalog.Subscription](s.env.Session.SharedCatalog()) {
		counts := s.subscriber().Subscribing().Errors(sub.OID)
		add(pgStatSubscriptionStats{sub.OID, name(sub.Name), counts.Apply, counts.Sync, moment(counts.Reset)})
	}
}

// resetSubscriptionErrors takes NULL for all.
func resetSubscriptionErrors(s *source, args []types.Value) (types.Value, error) {
	if !args[0].Null && args[0].Int == 0 {
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, "invalid subscription OID 0")
	}
	for sub := range s.env.Session.SharedCatalog().Subscriptions() {
		if args[0].Null || oidOf(args[0]) == sub.OID {
			s.subscriber().Subscribing().ChangeErrors(sub.OID, func(counts *activity.SubscriptionErrors) {
				*counts = activity.SubscriptionErrors{Reset: time.Now()}
			})
		}
	}
	return text("")
}
