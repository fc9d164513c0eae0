package settings

import (
	"slices"
	"strings"
	"time"
)

// Logging is the settings that say what is logged.
type Logging struct {
	Statements           StatementClass
	Durations            bool
	MinDurationStatement time.Duration // negative for never
	MinMessages          string
	MinErrorStatement    string
	BacktraceFunctions   []string
}

// StatementClass is a value of log_statement. Each includes those before it.
type StatementClass uint8

// The classes.
const (
	NoStatements StatementClass = iota
	Definitions
	Modifications
	AllStatements
)

// StatementStats is the settings whose names begin with "pg_stat_statements.".
type StatementStats struct {
	Max          int
	Track        string
	TrackUtility bool
}

// logLevels are in the order of the server's log, in which LOG outranks ERROR.
var logLevels = [...]string{"debug5", "debug4", "debug3", "debug2", "debug1", "info", "notice", "warning", "error", "log", "fatal", "panic"}

// Logs reports whether log_min_messages lets the messages of a level through.
func (l *Logging) Logs(level string) bool { return reaches(level, l.MinMessages) }

// LogsStatementWith reports whether the messages of a level are logged with their statement.
func (l *Logging) LogsStatementWith(level string) bool { return reaches(level, l.MinErrorStatement) }

func reaches(level, threshold string) bool {
	return slices.Index(logLevels[:], level) >= slices.Index(logLevels[:], threshold)
}

// AsksForErrors reports whether anybody has said which errors are to be logged.
func (v *Values) AsksForErrors() bool {
	return max(v.changed["log_min_messages"].Source, v.changed["log_min_error_statement"].Source) > FromDefault
}

func logging() []*Setting {
	return []*Setting{
		logStatement(),
		boolean("log_duration", false, "Whether the duration of every statement is logged.", func(v *Values) *bool { return &v.Logging.Durations }),
		integer("log_min_duration_statement", bounds{-1, -1, maxInt, "ms"}, "How long a statement must take to be logged; -1 is never.",
			func(v *Values) *time.Duration { return &v.Logging.MinDurationStatement }),
		enum("log_min_messages", "warning", logLevels[:], "The least severe messages that are logged.",
			func(v *Values) *string { return &v.Logging.MinMessages }),
		enum("log_min_error_statement", "error", logLevels[:], "The least severe messages that are logged with their statement.",
			func(v *Values) *string { return &v.Logging.MinErrorStatement }),
		parsed("backtrace_functions", "", "The Go functions whose errors are logged with a stack.", assignBacktraceFunctions),
		parsed("shared_preload_libraries", "", "Accepted if it names only what is compiled in; has no effect.", assignLibraries).
			in(AtStartup).with(List | QuotedList | NoEffect),
		integer("pg_stat_statements.max", bounds{5000, 100, maxInt / 2, ""}, "The most statements that pg_stat_statements keeps.",
			func(v *Values) *int { return &v.StatementStats.Max }).in(AtStartup),
		trackStatements(),
		boolean("pg_stat_statements.track_utility", true, "Whether pg_stat_statements counts statements other than queries.",
			func(v *Values) *bool { return &v.StatementStats.TrackUtility }),
		boolean("pg_stat_statements.track_planning", false, "Whether pg_stat_statements times planning apart.", nil).fixed(),
		boolean("pg_stat_statements.save", false, "Whether pg_stat_statements outlasts a restart.", nil).fixed().in(PerServer),
	}
}

func logStatement() *Setting {
	classes := []string{NoStatements: "none", Definitions: "ddl", Modifications: "mod", AllStatements: "all"}
	return enum("log_statement", "none", classes, "Which statements are logged.", nil).then(func(v *Values, choice string) error {
		v.Logging.Statements = StatementClass(slices.Index(classes, choice))
		return nil
	})
}

func trackStatements() *Setting {
	const name = "pg_stat_statements.track"
	return enum(name, "top", []string{"none", "top", "all"}, "Which statements pg_stat_statements counts.", nil).then(func(v *Values, choice string) error {
		if v.StatementStats.Track = choice; choice == "all" {
			return errUnsupportedValue(name, choice)
		}
		return nil
	})
}

// then adds a step that gets the canonical form of a valid value.
func (s *Setting) then(step func(v *Values, canonical string) error) *Setting {
	assign := s.assign
	s.assign = func(v *Values, value string) (string, error) {
		canonical, err := assign(v, value)
		if err == nil {
			err = step(v, canonical)
		}
		return canonical, err
	}
	return s
}

func assignBacktraceFunctions(v *Values, value string) (string, error) {
	v.Logging.BacktraceFunctions = nil
	for name := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(", \t\n", c) }) {
		if !isSimpleIdentifier(strings.ReplaceAll(name, ".", "_")) {
			return "", errInvalidValue("backtrace_functions", value).WithDetail("invalid character")
		}
		v.Logging.BacktraceFunctions = append(v.Logging.BacktraceFunctions, name)
	}
	return value, nil
}

func assignLibraries(_ *Values, value string) (string, error) {
	names, ok := SplitIdentifiers(value)
	if !ok || slices.ContainsFunc(names, func(name string) bool { return name != "" && name != "pg_stat_statements" && name != "plpgsql" }) {
		return "", errUnsupportedValue("shared_preload_libraries", value)
	}
	return value, nil
}
