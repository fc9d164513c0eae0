package settings

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

// ServerVersion is the release of PostgreSQL that pgcalf behaves as.
const (
	ServerVersion       = "16.0"
	serverVersionNumber = 160000
)

// The isolation levels, as the settings spell them.
const (
	Serializable    = "serializable"
	RepeatableRead  = "repeatable read"
	ReadCommitted   = "read committed"
	ReadUncommitted = "read uncommitted"
)

const maxInt = math.MaxInt32

var declarations = sync.OnceValue(func() []*Setting {
	return slices.Concat(facts(), client(), transactions(), resources(), connections(), replication(), tablespaces(), vacuuming(), logging(), plpgsql(), textSearch(), flagged(AffectsPlans, planning()), flagged(NoEffect, hints()))
})

func flagged(flag Flag, list []*Setting) []*Setting {
	for _, s := range list {
		s.with(flag)
	}
	return list
}

// facts are what a client can ask about the server.
func facts() []*Setting {
	number := func(name string, n int, description string) *Setting {
		return integer[int](name, bounds{n, n, n, ""}, description, nil).in(Internal)
	}
	return []*Setting{
		text("server_version", ServerVersion, "The version of PostgreSQL that the server behaves as.").in(Internal).with(Reported),
		number("server_version_num", serverVersionNumber, "server_version as an integer."),
		text("server_encoding", "UTF8", "The encoding of stored text.").in(Internal).with(Reported),
		boolean("integer_datetimes", true, "Whether times are held as integers.", nil).in(Internal).with(Reported),
		boolean("is_superuser", true, "Whether the current user is a superuser.", nil).in(Internal).with(Reported),
		boolean("in_hot_standby", false, "Whether the server is a standby.", nil).in(Internal).with(Reported),
		number("block_size", 8192, "The size of the page in which sizes are given."),
		number("max_identifier_length", 63, "The most bytes that a name may have."),
		number("max_index_keys", 32, "The most columns that an index may have."),
		number("max_function_args", 100, "The most arguments that a function may have."),
	}
}

// client settings shape how statements are read and values printed.
func client() []*Setting {
	return []*Setting{
		text("application_name", "", "The name that the client gives itself.").with(Reported),
		text("session_authorization", User, "The session's user.").with(Reported),
		text("role", NoRole, "The current role."),
		parsed("createrole_self_grant", "", "The options with which a role that creates another is granted it.", assignSelfGrant).with(List),
		parsed("client_encoding", "UTF8", "The client's encoding.", assignClientEncoding).with(Reported),
		parsed("search_path", `"$user", public`, "The schemas in which unqualified names are sought.", assignSearchPath).
			with(List | QuotedList | AffectsPlans),
		parsed("DateStyle", "ISO, MDY", "The format of dates, and the order of their fields in input.", assignDateStyle).
			with(List | Reported | AffectsPlans),
		parsed("TimeZone", "UTC", "The time zone in which timestamps are read and shown.", assignTimeZone).with(Reported | AffectsPlans),
		intervalStyle().with(Reported | AffectsPlans),
		text("timezone_abbreviations", "Default", "The set of time zone abbreviations.").fixed(),
		cLocale("lc_numeric", "The locale for formatting numbers."),
		cLocale("lc_monetary", "The locale for formatting amounts of money."),
		fractional("seed", realBounds{0, -1, 1, ""}, "Seeds the generator of random numbers.", func(v *Values) *float64 { return &v.Seed }),
		integer("extra_float_digits", bounds{1, -15, 3, ""}, "The digits shown of floating-point values; above zero, as many as are exact.",
			func(v *Values) *int { return &v.ExtraFloatDigits }).with(AffectsPlans),
		enum("bytea_output", "hex", []string{"escape", "hex"}, "The format of bytea.",
			func(v *Values) *string { return &v.ByteaOutput }).with(AffectsPlans),
		clientMinMessages(),
		boolean("row_security", true, "Whether policies filter rows. If not, a query that they would affect fails.", func(v *Values) *bool { return &v.RowSecurity }),
		boolean("check_function_bodies", true, "Whether CREATE FUNCTION checks the body.", func(v *Values) *bool { return &v.CheckFunctionBodies }),
		boolean("standard_conforming_strings", true, "Whether a backslash in '...' is an ordinary character.",
			func(v *Values) *bool { return &v.StandardConformingStrings }).with(Reported),
		boolean("escape_string_warning", true, "Whether a backslash that acts as an escape in '...' draws a warning.",
			func(v *Values) *bool { return &v.EscapeStringWarning }),
		enum("backslash_quote", "safe_encoding", []string{"safe_encoding", "on", "off"}, `Whether \' may stand for a quote.`,
			func(v *Values) *string { return &v.BackslashQuote }),
		boolean("array_nulls", true, "Whether NULL in an array's text is a null element.", nil).fixed(),
		boolean("default_with_oids", false, "Whether new tables have OIDs.", nil).fixed(),
		boolean("transform_null_equals", false, "Whether x = NULL means x IS NULL.", nil).fixed(),
		boolean("quote_all_identifiers", false, "Whether printed SQL quotes every name.", nil).fixed(),
		text("default_table_access_method", "heap", "The access method of new tables.").fixed(),
		parsed("default_toast_compression", "lz4", "The compression method of columns that name none.", assignCompression),
	}
}

func transactions() []*Setting {
	levels := []string{Serializable, RepeatableRead, ReadCommitted, ReadUncommitted}
	timeout := bounds{0, 0, maxInt, "ms"}
	return []*Setting{
		enum("default_transaction_isolation", ReadCommitted, levels, "The isolation level of new transactions.",
			func(v *Values) *string { return &v.DefaultTransactionIsolation }),
		boolean("default_transaction_read_only", false, "Whether new transactions are read-only.",
			func(v *Values) *bool { return &v.DefaultTransactionReadOnly }).with(Reported),
		boolean("default_transaction_deferrable", false, "Whether new transactions are deferrable.",
			func(v *Values) *bool { return &v.DefaultTransactionDeferrable }),
		enum("session_replication_role", "origin", []string{"origin", "replica", "local"}, "Which triggers fire, and whether foreign keys act.",
			func(v *Values) *string { return &v.SessionReplicationRole }),
		boolean("transaction_deferrable", false, "Whether this transaction, if serializable and read-only, waits for a safe snapshot.", nil),
		enum("transaction_isolation", ReadCommitted, levels, "The isolation level of this transaction.", nil),
		boolean("transaction_read_only", false, "Whether this transaction is read-only.", nil),
		integer("statement_timeout", timeout, "The longest that a statement may take; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.StatementTimeout }),
		integer("lock_timeout", timeout, "The longest that a statement may wait for a lock; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.LockTimeout }),
		integer("deadlock_timeout", bounds{1000, 1, maxInt, "ms"}, "How long a statement waits for a lock before it looks for a deadlock.",
			func(v *Values) *time.Duration { return &v.DeadlockTimeout }),
		boolean("log_lock_waits", false, "Whether a wait that outlasts deadlock_timeout is logged.", func(v *Values) *bool { return &v.LogLockWaits }),
		integer("idle_in_transaction_session_timeout", timeout, "The longest that a transaction may be idle; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.IdleInTransactionTimeout }),
		integer("idle_session_timeout", timeout, "The longest that a session may be idle; 0 is no limit.",
			func(v *Values) *time.Duration { return &v.IdleSessionTimeout }),
		parsed("initial_locale", "", "The locale of a new instance's databases.", func(v *Values, value string) (string, error) {
			v.InitialLocale = value
			return value, nil
		}).in(PerServer).with(readOnce),
		boolean("fsync", true, "Whether writes are forced to disk.", func(v *Values) *bool { return &v.Fsync }).in(PerServer).with(readOnce),
		enum("synchronous_commit", "on", []string{"local", "remote_write", "remote_apply", "on", "off"},
			"Whether a commit waits until it is on disk, and for how much of the synchronous standbys.", func(v *Values) *string { return &v.SynchronousCommit }),
	}
}

func resources() []*Setting {
	return []*Setting{
		integer("max_connections", bounds{100, 1, 262143, ""}, "The most sessions at one time.",
			func(v *Values) *int { return &v.MaxConnections }).in(AtStartup),
		integer("max_prepared_transactions", bounds{0, 0, 262143, ""}, "The most transactions that may be prepared at one time.",
			func(v *Values) *int { return &v.MaxPreparedTransactions }).in(AtStartup),
		integer("shared_buffers", bounds{16384, 16, maxInt / 2, "8kB"}, "The size of the block cache.",
			func(v *Values) *int { return &v.SharedBuffers }).in(AtStartup),
		integer("max_wal_size", bounds{1024, 2, maxInt, "MB"}, "The growth of the log that starts a checkpoint.",
			func(v *Values) *int { return &v.MaxWalSize }).in(PerServer),
		integer("checkpoint_timeout", bounds{300, 30, 86400, "s"}, "The longest that a change waits for a checkpoint.",
			func(v *Values) *time.Duration { return &v.CheckpointTimeout }).in(PerServer),
		integer("work_mem", bounds{4096, 64, maxInt, "kB"}, "The memory of one query's sorts and hash tables.",
			func(v *Values) *int { return &v.WorkMem }).with(AffectsPlans),
		integer("maintenance_work_mem", bounds{65536, 1024, maxInt, "kB"}, "The memory of an index build or a vacuum.",
			func(v *Values) *int { return &v.MaintenanceWorkMem }),
		integer("max_parallel_maintenance_workers", bounds{2, 0, 1024, ""}, "The most workers that an index build or a vacuum may use.",
			func(v *Values) *int { return &v.MaxParallelMaintenanceWorkers }),
	}
}

func planning() []*Setting {
	enable := func(name, plans string, f field[bool]) *Setting {
		return boolean("enable_"+name, true, "Whether the planner favours "+plans+".", f)
	}
	cores := min(runtime.GOMAXPROCS(0), 1024)
	return []*Setting{
		integer("max_parallel_workers", bounds{max(cores, 8), 0, 1024, ""}, "The most workers that run at one time.",
			func(v *Values) *int { return &v.MaxParallelWorkers }),
		integer("max_parallel_workers_per_gather", bounds{max(cores-1, 1), 0, 1024, ""}, "The most workers under one Gather.",
			func(v *Values) *int { return &v.MaxParallelWorkersPerGather }),
		cost("parallel_setup_cost", 100, "The cost of starting workers.", func(v *Values) *float64 { return &v.ParallelSetupCost }),
		cost("parallel_tuple_cost", 0.005, "The cost of passing a row from a worker to its leader.",
			func(v *Values) *float64 { return &v.ParallelTupleCost }),
		integer("min_parallel_table_scan_size", bounds{128, 0, maxInt / 3, "8kB"}, "The least of a table that is worth scanning in parallel.",
			func(v *Values) *int { return &v.MinParallelTableScanSize }),
		integer("min_parallel_index_scan_size", bounds{64, 0, maxInt / 3, "8kB"}, "The least of an index that is worth scanning in parallel.",
			func(v *Values) *int { return &v.MinParallelIndexScanSize }),
		boolean("parallel_leader_participation", true, "Whether the leader runs the plan beside its workers.",
			func(v *Values) *bool { return &v.ParallelLeaderParticipation }),
		enum("constraint_exclusion", "partition", []string{"partition", "on", "off"},
			"Whether the planner skips a table whose constraints contradict a query.", func(v *Values) *string { return &v.ConstraintExclusion }),
		enum("plan_cache_mode", "auto", []string{"auto", "force_generic_plan", "force_custom_plan"},
			"Whether a prepared statement keeps one plan for all its parameters.", func(v *Values) *string { return &v.PlanCacheMode }),
		enable("seqscan", "sequential scans", func(v *Values) *bool { return &v.EnableSeqScan }),
		enable("bitmapscan", "bitmap scans", func(v *Values) *bool { return &v.EnableBitmapScan }),
		enable("indexscan", "index scans", func(v *Values) *bool { return &v.EnableIndexScan }),
		enable("indexonlyscan", "index-only scans", func(v *Values) *bool { return &v.EnableIndexOnlyScan }),
		enable("hashjoin", "hash joins", func(v *Values) *bool { return &v.EnableHashJoin }),
		enable("mergejoin", "merge joins", func(v *Values) *bool { return &v.EnableMergeJoin }),
		enable("memoize", "caching the inner rows of nested loops", func(v *Values) *bool { return &v.EnableMemoize }),
		enable("incremental_sort", "incremental sorts", func(v *Values) *bool { return &v.EnableIncrementalSort }),
		enable("nestloop", "nested loops", func(v *Values) *bool { return &v.EnableNestLoop }),
		enable("hashagg", "hashed aggregation", func(v *Values) *bool { return &v.EnableHashAgg }),
		enable("sort", "explicit sorts", func(v *Values) *bool { return &v.EnableSort }),
		enable("partition_pruning", "partition pruning", func(v *Values) *bool { return &v.EnablePartitionPruning }),
		enable("gathermerge", "Gather Merge", func(v *Values) *bool { return &v.EnableGatherMerge }),
		enable("parallel_hash", "shared hash tables", func(v *Values) *bool { return &v.EnableParallelHash }),
		enable("parallel_append", "Parallel Append", func(v *Values) *bool { return &v.EnableParallelAppend }),
		boolean("enable_partitionwise_join", false, "Whether the planner considers joining matching partitions.",
			func(v *Values) *bool { return &v.EnablePartitionwiseJoin }),
		boolean("enable_partitionwise_aggregate", false, "Whether the planner considers grouping each partition apart.",
			func(v *Values) *bool { return &v.EnablePartitionwiseAggregate }),
	}
}

const hintDescription = "Accepted for compatibility; has no effect."

// hints tune parts of PostgreSQL that pgcalf does not have. Tools and tuning scripts set them.
func hints() []*Setting {
	list := []*Setting{
		cost("seq_page_cost", 1, hintDescription, nil),
		cost("random_page_cost", 4, hintDescription, nil),
		cost("cpu_tuple_cost", 0.01, hintDescription, nil),
		cost("cpu_index_tuple_cost", 0.005, hintDescription, nil),
		cost("cpu_operator_cost", 0.0025, hintDescription, nil),
		cost("hash_mem_multiplier", 2, hintDescription, nil),
		integer[int]("effective_cache_size", bounds{524288, 1, maxInt, "8kB"}, hintDescription, nil),
		integer[int]("effective_io_concurrency", bounds{1, 0, 1000, ""}, hintDescription, nil),
		integer[int]("default_statistics_target", bounds{100, 1, 10000, ""}, hintDescription, nil),
		integer[int]("gin_fuzzy_search_limit", bounds{0, 0, maxInt, ""}, hintDescription, nil),
		integer[int]("gin_pending_list_limit", bounds{4096, 64, maxInt, "kB"}, hintDescription, nil),
		integer[int]("from_collapse_limit", bounds{8, 1, maxInt, ""}, hintDescription, nil),
		integer[int]("join_collapse_limit", bounds{8, 1, maxInt, ""}, hintDescription, nil),
		integer[int]("temp_buffers", bounds{1024, 100, maxInt / 2, "8kB"}, hintDescription, nil),
		integer[int]("max_worker_processes", bounds{8, 0, 262143, ""}, hintDescription, nil).in(AtStartup),
		enum("xmloption", "content", []string{"content", "document"}, hintDescription, nil),
		text("restrict_nonsystem_relation_kind", "", hintDescription).with(List),
	}
	for _, name := range []string{
		"geqo", "synchronize_seqscans",
		"enable_material",
		"enable_async_append",
		"enable_presorted_aggregate", "enable_tidscan",
	} {
		list = append(list, boolean(name, true, hintDescription, nil))
	}
	return append(list, boolean("jit", false, hintDescription, nil))
}
