package session

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

// maxLoggedText is how much of its statement is logged with an error.
const maxLoggedText = 1000

// A logEntry is how SQL, or a message that may quote it, reaches the log: without passwords.
type logEntry struct {
	level     slog.Level
	report    *pgerr.Error
	statement string
	showSQL   bool
	limit     int              // of the statement's length, unless 0
	others    map[int32]string // the statements of other processes
	facts     []any
}

func (in *Instance) log(entry logEntry) {
	logger, e := in.config.Logger, entry.report
	if !logger.Enabled(context.Background(), entry.level) {
		return
	}
	statement, where := parser.HidePasswords(entry.statement), parser.HidePasswordsInMessage(e.Where)
	message := parser.HidePasswordsInMessage(e.Message)
	if statement != entry.statement || where != e.Where || parser.HidePasswords(e.InternalQuery) != e.InternalQuery {
		message, _, _ = strings.Cut(message, " at or near ") // which may be the password
	}
	if !entry.showSQL {
		statement = ""
	} else if entry.limit > 0 {
		statement = statement[:min(len(statement), entry.limit)]
	}
	var facts []any
	if e.Code != pgerr.SuccessfulCompletion {
		facts = append(facts, "sqlstate", string(e.Code))
	}
	for _, fact := range [][2]string{{"detail", parser.HidePasswordsInMessage(e.Detail)}, {"context", where}, {"statement", statement}} {
		if fact[1] != "" {
			facts = append(facts, fact[0], fact[1])
		}
	}
	for _, pid := range slices.Sorted(maps.Keys(entry.others)) {
		facts = append(facts, fmt.Sprint("process_", pid), parser.HidePasswords(entry.others[pid]))
	}
	logger.Log(context.Background(), entry.level, message, append(facts, entry.facts...)...)
}

// log says whose entry it is.
func (s *Session) log(entry logEntry) {
	entry.facts = append(entry.facts, "pid", s.identity.PID, "user", s.identity.User, "database", s.identity.Database)
	s.instance.log(entry)
}

func plainReport(message string) *pgerr.Error {
	return pgerr.New(pgerr.SuccessfulCompletion, "%s", message)
}

// LogError logs an error that a client is told of. The session is nil if the client has none yet.
// Its own mistakes are logged at the debug level, unless a setting asks for them.
func (in *Instance) LogError(s *Session, severity string, e *pgerr.Error) {
	values, entry, write := in.Settings(), logEntry{level: slog.LevelDebug, report: e, limit: maxLoggedText}, in.log
	if s != nil {
		values, entry.statement, write = s.settings, s.source, s.log
	}
	level := strings.ToLower(severity)
	traced := e.IsInternal() || e.CameFrom(values.Logging.BacktraceFunctions)
	switch {
	case traced:
		entry.level, entry.facts = slog.LevelError, []any{"backtrace", e.Stack()}
	case e.Code[:2] == pgerr.SystemError[:2]:
		entry.level = slog.LevelError
	case !values.Logging.Logs(level):
		return
	case values.AsksForErrors():
		entry.level = slog.LevelError
	case level != "error":
		return // The server has said why the connection ends.
	}
	entry.showSQL = values.Logging.LogsStatementWith(level)
	write(entry)
}

// tell sends a message that is no error to the log and to the client, as far as each wants its level.
func (s *Session) tell(level string, e *pgerr.Error) {
	threshold := level
	if level == "debug" {
		threshold = "debug1"
	}
	if logging := &s.settings.Logging; logging.Logs(threshold) {
		s.log(logEntry{level: logLevel(level, s.settings), report: e, statement: s.source, showSQL: logging.LogsStatementWith(threshold), limit: maxLoggedText})
	}
	if level == "info" || s.settings.ClientGets(threshold) {
		s.client.Notice(strings.ToUpper(level), e)
	}
}

func logLevel(level string, values *settings.Values) slog.Level {
	switch {
	case level != "log" && !values.AsksForErrors():
		return slog.LevelDebug
	case level == "warning":
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

// trace says whether the session wants errors to record their stacks.
func (s *Session) trace(wanted bool) {
	if wanted == s.tracing {
		return
	}
	if s.tracing = wanted; wanted {
		pgerr.StartTracing()
	} else {
		pgerr.StopTracing()
	}
}
