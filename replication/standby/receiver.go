package standby

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/upstream"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// maxUnflushed is how much is gathered for one sync while more keeps coming.
	maxUnflushed = 1 << 20
	// feedbackInterval is how often hot_standby_feedback looks for a change.
	feedbackInterval = 100 * time.Millisecond
)

// errNotWanted ends a connection for a promotion, or for another that is to be made at once.
var errNotWanted = errors.New("the connection is no longer wanted")

// receiver is one connection to the primary.
type receiver struct {
	*fetcher
	ctx    context.Context
	values *settings.Values // that it connects by
	conn   *upstream.Conn
	slot   string
}

// connectionOf is the settings that a connection is made with.
func connectionOf(v *settings.Values) settings.Standby {
	return settings.Standby{PrimaryConnInfo: v.Standby.PrimaryConnInfo, PrimarySlotName: v.Standby.PrimarySlotName, CreateTempSlot: v.Standby.CreateTempSlot}
}

// receive streams the log until that fails, or is no longer wanted.
func (f *fetcher) receive(ctx context.Context) error {
	values := f.instance.Settings()
	ctx, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop(nil)
	watcher.Go(func() {
		for _, promoting, changed := f.requests(); ctx.Err() == nil; _, promoting, changed = f.requests() {
			if promoting || connectionOf(f.instance.Settings()) != connectionOf(values) {
				stop(errNotWanted)
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	})
	process := f.instance.Processes().Add(&activity.Process{Kind: activity.WalReceiver, Cancel: func(error) {}, Terminate: stop})
	defer process.Leave()
	defer process.Waits().Begin(waitevent.ReceiverMain).End()
	f.mu.Lock()
	f.streamed = f.engine.Log().Flushed()
	f.mu.Unlock()
	r := &receiver{fetcher: f, ctx: ctx, values: values, slot: values.Standby.PrimarySlotName}
	if err := r.run(process.PID); !errors.Is(err, errNotWanted) && !errors.Is(context.Cause(ctx), errNotWanted) {
		return err
	}
	return nil
}

// impatient returns a context for one exchange, which ends after wal_receiver_timeout.
func (r *receiver) impatient(ctx context.Context) (context.Context, context.CancelFunc) {
	if timeout := r.instance.Settings().Replication.ReceiverTimeout; timeout > 0 {
		return context.WithTimeoutCause(ctx, timeout, upstream.ErrTimeout)
	}
	return context.WithCancel(ctx)
}

func (r *receiver) timing() (statusInterval, timeout time.Duration) {
	v := &r.instance.Settings().Replication
	return v.ReceiverStatusInterval, v.ReceiverTimeout
}

func (r *receiver) connect(ctx context.Context) (*upstream.Conn, error) {
	ctx, cancel := r.impatient(ctx)
	defer cancel()
	conn, err := upstream.Connect(ctx, upstream.Config{ConnInfo: r.values.Standby.PrimaryConnInfo, ApplicationName: cmp.Or(r.values.Replication.ClusterName, "walreceiver")})
	if err != nil {
		return nil, pgerr.New(pgerr.ConnectionFailure, "could not connect to the primary server: %s", pgerr.From(err).Message)
	}
	return conn, nil
}

func (r *receiver) run(pid int32) error {
	values := r.values
	info, err := upstream.ParseConnInfo(values.Standby.PrimaryConnInfo)
	if err != nil {
		return err
	}
	if r.conn, err = r.connect(r.ctx); err != nil {
		return err
	}
	defer r.conn.Close()
	if r.slot == "" && values.Standby.CreateTempSlot {
		r.slot = fmt.Sprint("pg_walreceiver_", rand.Uint32())
		if _, err := r.ask("CREATE_REPLICATION_SLOT "+r.slot+" TEMPORARY PHYSICAL (RESERVE_WAL)", 1); err != nil {
			return err
		}
	}
	status := sysviews.ReceiverStatus{PID: pid, Slot: r.slot, Host: info["host"], ConnInfo: info.Redacted()}
	if address, ok := r.conn.RemoteAddr().(*net.TCPAddr); ok {
		if status.Port = int32(address.Port); status.Host == "" || strings.Contains(status.Host, ",") {
			status.Host = address.IP.String()
		}
	}
	defer r.publish(func(s *sysviews.ReceiverStatus) { *s = sysviews.ReceiverStatus{} })
	for {
		if err := r.identify(); err != nil {
			return err
		}
		timeline := r.engine.History().Timeline
		if err := r.streamTimeline(status); err != nil {
			return err
		}
		if err := r.identify(); err != nil {
			return err
		}
		if err := r.followForks(); err != nil {
			return err
		}
		if r.engine.History().Timeline == timeline {
			return pgerr.New(pgerr.ConnectionFailure, "replication terminated by primary server").
				WithDetail("End of WAL reached on timeline %d at %s.", timeline, wal.FormatLSN(r.engine.Log().Flushed()))
		}
	}
}

// ask runs a command that gives one row.
func (r *receiver) ask(command string, columns int) (upstream.Row, error) {
	ctx, cancel := r.impatient(r.ctx)
	defer cancel()
	rows, err := r.conn.Query(ctx, command)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 || len(rows[0]) < columns {
		return nil, errInvalidResponse()
	}
	return rows[0], nil
}

func errInvalidResponse() error {
	return pgerr.New(pgerr.ProtocolViolation, "invalid response from primary server")
}

// identify checks that the primary is of this system, and makes its history the goal.
func (r *receiver) identify() error {
	row, err := r.ask("IDENTIFY_SYSTEM", 3)
	if err != nil {
		return err
	}
	if ours := strconv.FormatUint(r.engine.SystemID(), 10); row[0] != ours {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "database system identifier differs between the primary and standby").
			WithDetail("The primary's identifier is %.30s, the standby's identifier is %s.", row[0], ours)
	}
	number, err := strconv.ParseUint(row[1], 10, 32)
	if err != nil {
		return errInvalidResponse()
	}
	theirs, ours := &wal.History{Timeline: wal.Timeline(number)}, r.engine.History().Timeline
	if theirs.Timeline < ours {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "highest timeline %d of the primary is behind recovery timeline %d", theirs.Timeline, ours)
	}
	if theirs.Timeline > wal.FirstTimeline {
		if row, err = r.ask(fmt.Sprint("TIMELINE_HISTORY ", theirs.Timeline), 2); err != nil {
			return err
		}
		if theirs, err = wal.ParseHistory(theirs.Timeline, []byte(row[1])); err != nil {
			return err
		}
	}
	switch wanted := r.plan.Timeline; wanted {
	case LatestTimeline:
	case CurrentTimeline:
		theirs = cmp.Or(theirs.Of(ours), theirs)
	default:
		if theirs = theirs.Of(wanted); theirs == nil {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery target timeline %d is not in the primary's history", wanted)
		}
	}
	return r.aim(theirs)
}

// streamTimeline returns when the primary has no more of the log's timeline.
func (r *receiver) streamTimeline(status sysviews.ReceiverStatus) error {
	log, timeline := r.engine.Log(), r.engine.History().Timeline
	end := log.Flushed()
	if fork, _, ok := r.goal.End(timeline); ok {
		end = min(end, fork)
	}
	status.State, status.StartTimeline, status.Timeline, status.Start, status.Flushed = "streaming", timeline, timeline, end, log.Flushed()
	from, err := r.follower.Overlap(end)
	if err != nil {
		return err
	}
	if r.removedBefore == wal.SegmentStart(end) {
		from = max(from, r.removedBefore)
	}
	err = r.streamFrom(from, status)
	// A slot keeps the segment with the end, and no more.
	if start := wal.SegmentStart(end); from < start && pgerr.Is(err, pgerr.UndefinedFile) {
		r.removedBefore = start
		return errNotWanted
	}
	return err
}

func (r *receiver) streamFrom(from wal.LSN, status sysviews.ReceiverStatus) error {
	command := "START_REPLICATION"
	if r.slot != "" {
		command += " SLOT " + types.QuoteIdentifier(r.slot)
	}
	command += fmt.Sprintf(" %s TIMELINE %d", wal.FormatLSN(from), status.Timeline)
	stream, _, err := r.conn.Start(r.ctx, command, r.timing)
	if stream == nil {
		return err
	}
	r.logger.Info("started streaming the log from the primary", "at", wal.FormatLSN(status.Start), "timeline", status.Timeline)
	r.publish(func(s *sysviews.ReceiverStatus) { *s = status })
	r.follower.Reset()
	r.setSource(false)
	err = r.pump(stream, from)
	r.mu.Lock()
	r.stream = nil
	r.mu.Unlock()
	// What has come whole is worth keeping, above all before a promotion.
	if err = cmp.Or(r.recovery.Flush(), err); !errors.Is(err, io.EOF) {
		stream.Close()
		return err
	}
	_, err = stream.Finish()
	return err
}

// pump moves the stream into the log until it fails or ends. At is where it begins.
func (r *receiver) pump(stream *upstream.Stream, at wal.LSN) error {
	ctx, stop := context.WithCancel(r.ctx)
	var aside sync.WaitGroup
	defer aside.Wait()
	defer stop()
	aside.Go(func() { r.giveFeedback(ctx, stream) })
	aside.Go(func() { r.fetchForSlots(ctx) })
	var last upstream.Message
	for log := r.engine.Log(); ; {
		if !stream.Ready() || r.follower.Unflushed() >= maxUnflushed {
			if err := r.recovery.Flush(); err != nil {
				return err
			}
			// Until the overlap has been compared, this may be another log of the same length.
			if flushed := log.Flushed(); at >= flushed {
				r.acknowledge(stream, flushed, last)
			}
		}
		var err error
		if last, err = stream.Receive(); err != nil {
			return err
		}
		if last.Data == nil {
			continue
		}
		if last.Start != at {
			return errInvalidResponse()
		}
		if err := r.add(at, last.Data); errors.Is(err, wal.ErrNoFrame) {
			return errDiverged("Its log has %v.", err)
		} else if err != nil {
			return err
		}
		at += wal.LSN(len(last.Data))
	}
}

func (r *receiver) acknowledge(stream *upstream.Stream, flushed wal.LSN, last upstream.Message) {
	now := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream, r.streamed, r.lastSaid = stream, flushed, ""
	stream.Report(upstream.Position{Write: flushed, Flush: flushed, Apply: r.recovery.Replayed()})
	s := &r.receiver
	if s.Written, s.Flushed = flushed, flushed; last.End == 0 {
		return
	}
	if s.LastSent, s.LastReceived = last.Sent(), now; last.End > s.SenderEnd {
		s.SenderEnd, s.SenderEndTime = last.End, last.Sent()
	}
}

func (s *Standby) publish(change func(*sysviews.ReceiverStatus)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.receiver)
}

// giveFeedback tells the primary what the queries need. Even with hot_standby_feedback off it says so once,
// since a slot remembers.
func (r *receiver) giveFeedback(ctx context.Context, stream *upstream.Stream) {
	for said := ^wal.LSN(0); ctx.Err() == nil; {
		_, _, changed := r.requests()
		var needed wal.LSN
		var again <-chan time.Time
		if r.instance.Settings().Standby.Feedback {
			needed, again = max(r.recovery.Needed(), 1), time.After(feedbackInterval)
		}
		if needed != said {
			stream.HotStandbyFeedback(needed, 0)
		}
		select {
		case <-again:
		case <-changed:
		case <-ctx.Done():
		}
		said = needed
	}
}
