package session

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// maxCountedText is how much of a statement pg_stat_statements keeps.
const maxCountedText = 16 << 10

// usage is what a client's statement has taken and given so far.
type usage struct {
	elapsed time.Duration
	rows    int64
}

func (u usage) with(began time.Time, rows int64) usage {
	return usage{u.elapsed + time.Since(began), u.rows + rows}
}

// watching reports whether anybody wants to know of the statements that end.
func (s *Session) watching() bool {
	logging := &s.settings.Logging
	return logging.MinDurationStatement >= 0 || logging.Durations || s.instance.countsStatements.Load()
}

// announce is log_statement, for a client's statement that is about to run.
func (s *Session) announce(st *statement, text string) {
	if class := s.settings.Logging.Statements; class != settings.NoStatements && st.Node != nil && s.classify(st.Node) <= class {
		s.log(logEntry{level: slog.LevelInfo, report: plainReport("statement"), statement: strings.TrimSpace(text), showSQL: true})
	}
}

// classify returns the first value of log_statement that includes a statement.
func (s *Session) classify(node *pg_query.Node) settings.StatementClass {
	if explain := node.GetExplainStmt(); explain != nil {
		if !slices.ContainsFunc(explain.Options, func(o *pg_query.Node) bool { return o.GetDefElem().Defname == "analyze" }) {
			return settings.AllStatements
		}
		node = explain.Query
	}
	if target := s.executedBy(node); target != nil {
		node = target.Node
	} else if prepare := node.GetPrepareStmt(); prepare != nil {
		node = prepare.Query
	}
	switch n := node.GetNode().(type) {
	case *pg_query.Node_InsertStmt, *pg_query.Node_UpdateStmt, *pg_query.Node_DeleteStmt, *pg_query.Node_MergeStmt, *pg_query.Node_TruncateStmt:
		return settings.Modifications
	case *pg_query.Node_CopyStmt:
		if n.CopyStmt.IsFrom {
			return settings.Modifications
		}
	case *pg_query.Node_SelectStmt:
		if ddl.IsSelectInto(node) {
			return settings.Definitions
		}
	case nil, *pg_query.Node_TransactionStmt, *pg_query.Node_VariableSetStmt, *pg_query.Node_VariableShowStmt, *pg_query.Node_ExplainStmt,
		*pg_query.Node_ExecuteStmt, *pg_query.Node_DeallocateStmt, *pg_query.Node_DeclareCursorStmt, *pg_query.Node_FetchStmt, *pg_query.Node_ClosePortalStmt,
		*pg_query.Node_ListenStmt, *pg_query.Node_UnlistenStmt, *pg_query.Node_NotifyStmt, *pg_query.Node_DiscardStmt, *pg_query.Node_ConstraintsSetStmt,
		*pg_query.Node_CallStmt, *pg_query.Node_DoStmt, *pg_query.Node_CheckPointStmt, *pg_query.Node_LockStmt, *pg_query.Node_VacuumStmt,
		*pg_query.Node_ReindexStmt, *pg_query.Node_LoadStmt:
	default:
		return settings.Definitions
	}
	return settings.AllStatements
}

// executedBy returns the prepared statement that an EXECUTE names, or else nil.
func (s *Session) executedBy(node *pg_query.Node) *statement {
	if execute := node.GetExecuteStmt(); execute != nil && s.prepared[execute.Name] != nil {
		return s.prepared[execute.Name].statement
	}
	return nil
}

// account logs and counts a client's statement that has succeeded.
func (s *Session) account(st *statement, text string, used usage) {
	if st.Node == nil {
		return
	}
	logging := &s.settings.Logging
	if slow := logging.MinDurationStatement >= 0 && used.elapsed >= logging.MinDurationStatement; slow || logging.Durations {
		s.log(logEntry{level: slog.LevelInfo, report: plainReport("duration"), statement: strings.TrimSpace(text), showSQL: slow, facts: []any{"duration", used.elapsed}})
	}
	if target := s.executedBy(st.Node); target != nil {
		st = target
	}
	wanted := &s.settings.StatementStats
	if !s.instance.countsStatements.Load() || wanted.Track == "none" || st.isUtility() && !wanted.TrackUtility ||
		st.Node.GetPrepareStmt() != nil || st.Node.GetDeallocateStmt() != nil {
		return
	}
	form := st.normalForm()
	key := activity.StatementKey{User: s.settings.Users.Current, Database: s.database.oid, QueryID: form.id}
	s.instance.statements.Count(key, form.text, used.elapsed, used.rows, wanted.Max)
}

// A normalForm is a statement as pg_stat_statements shows it.
type normalForm struct {
	id   int64
	text string
}

// normalForm is the same for all the texts that share a cached statement, which differ only in their constants.
func (st *statement) normalForm() *normalForm {
	if form := st.normal.Load(); form != nil {
		return form
	}
	text := strings.TrimSpace(st.Text)
	if !st.isUtility() {
		text = parser.Normalize(text)
	}
	text = parser.HidePasswords(text)
	form := &normalForm{parser.Fingerprint(text), strings.Clone(catalog.ClipName(text, maxCountedText))}
	st.normal.Store(form)
	return form
}

func (d *database) hasStatementStats() bool {
	return d.catalog.Snapshot().Extension(types.StatementStatsExtension) != nil
}

// reviewStatementStats counts statements for as long as some open database has the extension.
func (in *Instance) reviewStatementStats() {
	in.databases.Lock()
	defer in.databases.Unlock()
	installed := false
	for _, d := range in.databases.open {
		installed = installed || d.hasStatementStats()
	}
	in.countsStatements.Store(installed)
}

func (b backend) Statements() *activity.Statements { return &b.s.instance.statements }

func (b backend) ActivityOf(oid types.OID) *activity.Database {
	if d := b.s.instance.opened(oid); d != nil {
		return d.activity
	}
	return nil
}
