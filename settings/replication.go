package settings

import (
	"slices"
	"time"
)

// The values of wal_level.
const (
	WalMinimal = "minimal"
	WalReplica = "replica"
	WalLogical = "logical"
)

// Replication are the settings of a server that sends its log, or subscribes to another's.
type Replication struct {
	WalLevel            string
	MaxWalSenders       int
	MaxReplicationSlots int
	WalKeepSize         int64
	MaxSlotWalKeepSize  int64 // negative for no limit
	WalSenderTimeout    time.Duration
	SynchronousStandbys *Standbys // nil if there are none
	LogCommands         bool
	ClusterName         string

	LogicalDecodingWorkMem int
	MaxLogicalWorkers      int
	MaxSyncWorkers         int // of each subscription
	MaxParallelApply       int // likewise

	// Of a standby's receiver, and of a subscription's.
	RetryInterval, ReceiverStatusInterval, ReceiverTimeout time.Duration
}

// Standby are the settings of a server in recovery. A negative delay is no limit.
type Standby struct {
	PrimaryConnInfo, PrimarySlotName   string
	CreateTempSlot                     bool
	Hot, Feedback                      bool
	MaxStreamingDelay, MaxArchiveDelay time.Duration
	MinApplyDelay                      time.Duration
}

// Archive are the settings of archiving the log, and of restoring it.
type Archive struct {
	Mode, Command                              string
	Timeout                                    time.Duration
	RestoreCommand, CleanupCommand, EndCommand string
}

// RecoveryTarget says where recovery stops. Each of the first five is "" unless it is the target.
type RecoveryTarget struct {
	Immediate, LSN, Name, Time, XID string
	Timeline, Action                string
	Inclusive                       bool
}

func replication() []*Setting { return slices.Concat(sending(), receiving(), archiving()) }

// kept declares a string that any value may be.
func kept(name, initial, description string, f field[string]) *Setting {
	return parsed(name, initial, description, func(v *Values, value string) (string, error) {
		f.store(v, value)
		return value, nil
	})
}

func sending() []*Setting {
	return []*Setting{
		enum("wal_level", WalReplica, []string{WalMinimal, WalReplica, WalLogical}, "What the log has: with logical, enough for decoding.",
			func(v *Values) *string { return &v.Replication.WalLevel }).in(AtStartup),
		integer("max_wal_senders", bounds{10, 0, 262143, ""}, "The most replication connections at one time.",
			func(v *Values) *int { return &v.Replication.MaxWalSenders }).in(AtStartup),
		integer("max_replication_slots", bounds{10, 0, 262143, ""}, "The most replication slots.",
			func(v *Values) *int { return &v.Replication.MaxReplicationSlots }).in(AtStartup),
		integer("wal_keep_size", bounds{0, 0, maxInt, "MB"}, "How much of the log stays for standbys that have no slot.",
			func(v *Values) *int64 { return &v.Replication.WalKeepSize }).in(PerServer),
		integer("max_slot_wal_keep_size", bounds{-1, -1, maxInt, "MB"}, "The most of the log that a slot may hold back; -1 is no limit.",
			func(v *Values) *int64 { return &v.Replication.MaxSlotWalKeepSize }).in(PerServer),
		integer("wal_sender_timeout", bounds{60_000, 0, maxInt, "ms"}, "The longest that a replication client may be silent; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.Replication.WalSenderTimeout }),
		parsed("synchronous_standby_names", "", "How many standbys a commit waits for, and which.", assignStandbys).in(PerServer).with(List),
		boolean("log_replication_commands", false, "Whether each replication command is logged.", func(v *Values) *bool { return &v.Replication.LogCommands }),
		kept("cluster_name", "", "The name by which a standby is known to its primary.", func(v *Values) *string { return &v.Replication.ClusterName }).in(AtStartup),
		integer("logical_decoding_work_mem", bounds{65536, 64, maxInt, "kB"}, "The memory of one decoder's open transactions.",
			func(v *Values) *int { return &v.Replication.LogicalDecodingWorkMem }),
		integer[int]("wal_segment_size", bounds{16 << 20, 1 << 20, 1 << 30, "B"}, "The size of each file of the log.", nil).in(Internal),
		integer[int]("data_directory_mode", bounds{0o700, 0, 0o777, ""}, "The permissions of the data directory.", nil).with(octal).in(Internal),
		boolean("track_commit_timestamp", false, "Whether the time of each commit can be looked up.", nil).in(AtStartup).fixed(),
	}
}

func receiving() []*Setting {
	delay := bounds{30_000, -1, maxInt, "ms"}
	return []*Setting{
		integer("max_logical_replication_workers", bounds{4, 0, 262143, ""}, "The most workers of all subscriptions together.",
			func(v *Values) *int { return &v.Replication.MaxLogicalWorkers }).in(AtStartup),
		integer("max_sync_workers_per_subscription", bounds{2, 0, 262143, ""}, "The most tables that a subscription copies at one time.",
			func(v *Values) *int { return &v.Replication.MaxSyncWorkers }).in(PerServer),
		integer("max_parallel_apply_workers_per_subscription", bounds{2, 0, 1024, ""}, "The most streamed transactions that a subscription applies at one time.",
			func(v *Values) *int { return &v.Replication.MaxParallelApply }).in(PerServer),
		integer("wal_retrieve_retry_interval", bounds{5000, 1, maxInt, "ms"}, "How long a standby or a subscription waits before it tries again.",
			func(v *Values) *time.Duration { return &v.Replication.RetryInterval }).in(PerServer),
		integer("wal_receiver_status_interval", bounds{10, 0, maxInt / 1000, "s"}, "The longest between a receiver's reports; 0 sends none unasked.",
			func(v *Values) *time.Duration { return &v.Replication.ReceiverStatusInterval }).in(PerServer),
		integer("wal_receiver_timeout", bounds{60_000, 0, maxInt, "ms"}, "The longest that a sender may be silent; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.Replication.ReceiverTimeout }).in(PerServer),
		boolean("wal_receiver_create_temp_slot", false, "Whether a standby that names no slot makes a temporary one.",
			func(v *Values) *bool { return &v.Standby.CreateTempSlot }).in(PerServer),
		kept("primary_conninfo", "", "How a standby connects to its primary.", func(v *Values) *string { return &v.Standby.PrimaryConnInfo }).in(PerServer).with(Secret),
		kept("primary_slot_name", "", "The slot that a standby uses on its primary.", func(v *Values) *string { return &v.Standby.PrimarySlotName }).in(PerServer),
		boolean("hot_standby", true, "Whether a server in recovery answers queries.", func(v *Values) *bool { return &v.Standby.Hot }).in(AtStartup),
		boolean("hot_standby_feedback", false, "Whether a standby's queries hold back its primary's vacuum.",
			func(v *Values) *bool { return &v.Standby.Feedback }).in(PerServer),
		integer("max_standby_streaming_delay", delay, "How long replay of the streamed log waits for queries; -1 is for ever.",
			func(v *Values) *time.Duration { return &v.Standby.MaxStreamingDelay }).in(PerServer),
		integer("max_standby_archive_delay", delay, "How long replay of the archived log waits for queries; -1 is for ever.",
			func(v *Values) *time.Duration { return &v.Standby.MaxArchiveDelay }).in(PerServer),
		integer("recovery_min_apply_delay", bounds{0, 0, maxInt, "ms"}, "How long after a commit a standby may replay it.",
			func(v *Values) *time.Duration { return &v.Standby.MinApplyDelay }).in(PerServer),
	}
}

func archiving() []*Setting {
	target := func(suffix, description string, f field[string]) *Setting {
		return kept("recovery_target"+suffix, "", description, f).in(AtStartup)
	}
	command := func(name, description string, f field[string]) *Setting {
		return kept(name+"_command", "", "The shell command "+description+".", f).in(PerServer)
	}
	return []*Setting{
		enum("archive_mode", "off", []string{"always", "on", "off"}, "Whether each full segment of the log is archived.",
			func(v *Values) *string { return &v.Archive.Mode }).in(AtStartup),
		text("archive_library", "", "The module that archives the log.").in(PerServer).fixed(),
		integer("archive_timeout", bounds{0, 0, maxInt / 2, "s"}, "The longest that a change waits for its segment to end; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.Archive.Timeout }).in(PerServer),
		command("archive", "that archives a segment", func(v *Values) *string { return &v.Archive.Command }),
		command("restore", "that fetches a segment from the archive", func(v *Values) *string { return &v.Archive.RestoreCommand }),
		command("archive_cleanup", "that follows each checkpoint in recovery", func(v *Values) *string { return &v.Archive.CleanupCommand }),
		command("recovery_end", "that follows recovery", func(v *Values) *string { return &v.Archive.EndCommand }),
		target("", "With immediate, recovery stops as soon as the data is consistent.", func(v *Values) *string { return &v.RecoveryTarget.Immediate }),
		target("_lsn", "The position at which recovery stops.", func(v *Values) *string { return &v.RecoveryTarget.LSN }),
		target("_name", "The restore point at which recovery stops.", func(v *Values) *string { return &v.RecoveryTarget.Name }),
		target("_time", "The time at which recovery stops.", func(v *Values) *string { return &v.RecoveryTarget.Time }),
		target("_xid", "The transaction at which recovery stops.", func(v *Values) *string { return &v.RecoveryTarget.XID }),
		kept("recovery_target_timeline", "latest", "The timeline that recovery follows.", func(v *Values) *string { return &v.RecoveryTarget.Timeline }).in(AtStartup),
		boolean("recovery_target_inclusive", true, "Whether recovery stops after its target, not before.",
			func(v *Values) *bool { return &v.RecoveryTarget.Inclusive }).in(AtStartup),
		enum("recovery_target_action", "pause", []string{"pause", "promote", "shutdown"}, "What the server does at the target.",
			func(v *Values) *string { return &v.RecoveryTarget.Action }).in(AtStartup),
	}
}
