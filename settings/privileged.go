package settings

import (
	"slices"
	"strings"
)

// superuserOnly has the settings by which a session could hide from the log, or harm more than its own work.
var superuserOnly = strings.Fields(`allow_in_place_tablespaces allow_system_table_mods backtrace_functions commit_delay compute_query_id deadlock_timeout
	dynamic_library_path ignore_checksum_failure lc_messages lo_compat_privileges max_stack_depth plpgsql.variable_conflict
	session_preload_libraries session_replication_role temp_file_limit update_process_title zero_damaged_pages`)

// SuperuserOnly reports whether only a superuser may change the setting in a session.
func (s *Setting) SuperuserOnly() bool {
	name := s.Name
	return !s.Is(custom) && name != "wal_sender_timeout" && (slices.Contains(superuserOnly, name) ||
		slices.ContainsFunc([]string{"log_", "track_", "wal_", "pg_stat_statements."}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }))
}
