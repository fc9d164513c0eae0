package settings

import "strings"

// categories has PostgreSQL's groups, each with its settings. A * ends a prefix.
const categories = `
Autovacuum: autovacuum autovacuum_analyze_* autovacuum_freeze_max_age autovacuum_max_workers
	autovacuum_multixact_freeze_max_age autovacuum_naptime autovacuum_vacuum_*;
Client Connection Defaults / Locale and Formatting: DateStyle IntervalStyle TimeZone client_encoding default_text_search_config extra_float_digits lc_monetary lc_numeric
	timezone_abbreviations;
Client Connection Defaults / Other Defaults: gin_fuzzy_search_limit;
Client Connection Defaults / Shared Library Preloading: shared_preload_libraries;
Client Connection Defaults / Statement Behavior: bytea_output check_function_bodies client_min_messages createrole_self_grant default_table_access_method
	default_tablespace default_toast_compression default_transaction_deferrable default_transaction_isolation
	default_transaction_read_only gin_pending_list_limit idle_in_transaction_session_timeout idle_session_timeout
	lock_timeout restrict_nonsystem_relation_kind row_security search_path session_replication_role
	statement_timeout temp_tablespaces transaction_deferrable transaction_isolation transaction_read_only vacuum_failsafe_age
	vacuum_freeze_min_age vacuum_freeze_table_age vacuum_multixact_failsafe_age vacuum_multixact_freeze_min_age
	vacuum_multixact_freeze_table_age xmloption;
Connections and Authentication / Authentication: authentication_timeout password_encryption scram_iterations;
Connections and Authentication / Connection Settings: listen_addresses max_connections port superuser_reserved_connections unix_socket_directories;
Connections and Authentication / SSL: ssl ssl_cert_file ssl_key_file;
Developer Options: allow_in_place_tablespaces backtrace_functions;
Lock Management: deadlock_timeout;
Preset Options: block_size data_directory_mode in_hot_standby integer_datetimes max_function_args max_identifier_length max_index_keys
	server_encoding server_version server_version_num wal_segment_size;
Query Tuning / Genetic Query Optimizer: geqo;
Query Tuning / Other Planner Options: constraint_exclusion default_statistics_target from_collapse_limit jit join_collapse_limit plan_cache_mode;
Query Tuning / Planner Cost Constants: cpu_index_tuple_cost cpu_operator_cost cpu_tuple_cost effective_cache_size min_parallel_index_scan_size
	min_parallel_table_scan_size parallel_setup_cost parallel_tuple_cost random_page_cost seq_page_cost;
Query Tuning / Planner Method Configuration: enable_*;
Replication / Primary Server: synchronous_standby_names;
Replication / Sending Servers: max_replication_slots max_slot_wal_keep_size max_wal_senders track_commit_timestamp wal_keep_size wal_sender_timeout;
Replication / Standby Servers: hot_standby* max_standby_* primary_* recovery_min_apply_delay wal_receiver_* wal_retrieve_retry_interval;
Replication / Subscribers: max_logical_replication_workers max_parallel_apply_workers_per_subscription max_sync_workers_per_subscription;
Reporting and Logging / Process Title: cluster_name;
Reporting and Logging / What to Log: application_name log_autovacuum_min_duration log_duration log_lock_waits log_replication_commands log_statement;
Reporting and Logging / When to Log: log_min_duration_statement log_min_error_statement log_min_messages;
Resource Usage / Asynchronous Behavior: effective_io_concurrency max_parallel_maintenance_workers max_parallel_workers max_parallel_workers_per_gather
	max_worker_processes parallel_leader_participation;
Resource Usage / Cost-Based Vacuum Delay: vacuum_cost_*;
Resource Usage / Memory: autovacuum_work_mem hash_mem_multiplier logical_decoding_work_mem maintenance_work_mem max_prepared_transactions shared_buffers
	temp_buffers vacuum_buffer_usage_limit work_mem;
Statistics / Cumulative Query and Index Statistics: stats_fetch_consistency track_counts;
Version and Platform Compatibility / Other Platforms and Clients: transform_null_equals;
Version and Platform Compatibility / Previous PostgreSQL Versions: array_nulls backslash_quote escape_string_warning quote_all_identifiers standard_conforming_strings
	synchronize_seqscans;
Write-Ahead Log / Archive Recovery: archive_cleanup_command recovery_end_command restore_command;
Write-Ahead Log / Archiving: archive_command archive_library archive_mode archive_timeout;
Write-Ahead Log / Checkpoints: checkpoint_timeout max_wal_size;
Write-Ahead Log / Recovery Target: recovery_target*;
Write-Ahead Log / Settings: fsync synchronous_commit wal_level;`

// Category is pg_settings.category.
func (s *Setting) Category() string {
	for group := range strings.SplitSeq(categories, ";") {
		category, names, _ := strings.Cut(group, ":")
		for name := range strings.FieldsSeq(names) {
			if prefix, wild := strings.CutSuffix(name, "*"); name == s.Name || wild && strings.HasPrefix(s.Name, prefix) {
				return strings.TrimSpace(category)
			}
		}
	}
	return "Customized Options"
}
