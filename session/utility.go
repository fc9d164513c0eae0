package session

import (
	"cmp"
	"maps"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// runUtility runs any statement but a query. If it has rows, it leaves them in the portal.
func (s *Session) runUtility(p *portal) (tag Tag, err error) {
	if s.isWorker() {
		if err := s.checkUtilityInWorker(p.statement.Node); err != nil {
			return tag, err
		}
	}
	if users := &s.settings.Users; users.Current != catalog.SuperuserOID || users.Confinement == settings.Restricted {
		if err := s.permit(p.statement.Node); err != nil {
			return tag, err
		}
	}
	if s.standby {
		if err := s.checkOnStandby(p.statement.Node); err != nil {
			return tag, err
		}
	}
	switch n := p.statement.Node.GetNode().(type) {
	case nil:
	case *pg_query.Node_TransactionStmt:
		tag.Command, err = s.control(n.TransactionStmt)
	case *pg_query.Node_VariableSetStmt:
		tag.Command, err = s.runSet(n.VariableSetStmt)
	case *pg_query.Node_AlterSystemStmt:
		tag.Command, err = "ALTER SYSTEM", s.alterSystem(n.AlterSystemStmt.Setstmt)
	case *pg_query.Node_VariableShowStmt:
		tag.Command = "SHOW"
		p.rows, err = s.show(n.VariableShowStmt)
	case *pg_query.Node_ExplainStmt:
		tag.Command = "EXPLAIN"
		p.rows, err = s.explain(p, n.ExplainStmt)
	case *pg_query.Node_CopyStmt:
		tag = Tag{Command: "COPY", Counted: true}
		tag.Rows, err = s.copy(&p.frame, n.CopyStmt)
	case *pg_query.Node_PrepareStmt:
		tag.Command, err = "PREPARE", s.prepareNamed(p.statement, n.PrepareStmt)
	case *pg_query.Node_ExecuteStmt:
		err = s.execute(p, n.ExecuteStmt)
		tag = p.tag
	case *pg_query.Node_DeclareCursorStmt:
		tag.Command, err = "DECLARE CURSOR", s.declare(p, n.DeclareCursorStmt)
	case *pg_query.Node_FetchStmt:
		tag, err = s.startFetch(p, n.FetchStmt)
	case *pg_query.Node_ClosePortalStmt:
		tag.Command, err = s.closeCursor(n.ClosePortalStmt.Portalname)
	case *pg_query.Node_ListenStmt:
		tag.Command = "LISTEN"
		s.channels.Listen(n.ListenStmt.Conditionname)
	case *pg_query.Node_UnlistenStmt:
		tag.Command = "UNLISTEN"
		s.channels.Unlisten(n.UnlistenStmt.Conditionname)
	case *pg_query.Node_NotifyStmt:
		tag.Command, err = "NOTIFY", s.channels.Notify(n.NotifyStmt.Conditionname, n.NotifyStmt.Payload)
	case *pg_query.Node_DeallocateStmt:
		tag.Command, err = s.deallocate(n.DeallocateStmt.Name)
	case *pg_query.Node_DiscardStmt:
		tag.Command, err = s.discard(&p.frame, n.DiscardStmt.Target)
	case *pg_query.Node_ConstraintsSetStmt:
		tag.Command, err = "SET CONSTRAINTS", s.setConstraints(&p.frame, n.ConstraintsSetStmt)
	case *pg_query.Node_CallStmt:
		tag.Command, err = "CALL", s.callProcedure(p)
	case *pg_query.Node_DoStmt:
		tag.Command, err = "DO", s.do(p, n.DoStmt)
	case *pg_query.Node_CheckPointStmt:
		tag.Command, err = "CHECKPOINT", s.checkpoint()
	default:
		tag.Command, err = s.runDDL(&p.frame, p.statement)
	}
	return tag, err
}

func (s *Session) runDDL(f *frame, st *statement) (command string, err error) {
	before := s.Catalog()
	command, err = ddl.Execute(s.ddlContext(f, func(bound *query.Statement) (int64, error) {
		return s.runQuery(f, bound, func(*types.Batch) error { return nil })
	}), st.Statement)
	if err != nil {
		return "", err
	}
	if s.tx.phase == inBlock && !s.tx.queried && st.Node.GetLockStmt() == nil {
		s.takeSnapshot(f) // It counts as the block's first query.
	}
	return command, s.checkUnread(command, before)
}

// ddlContext has no snapshot: DDL takes its own once it holds its locks.
func (s *Session) ddlContext(f *frame, run func(*query.Statement) (int64, error)) *ddl.Context {
	f.Catalog = s.Catalog()
	context := &ddl.Context{
		Context: f.Context.Context, CatalogTx: s.tx.catalog, Binder: s.binderContext(&resolver{session: s}), Stats: s.database.stats,
		Databases: databaseCommands{s}, Functions: functionCommands{s}, Subscriptions: origins{s}, InBlock: s.sharesTransaction() || s.tx.pipelined, ReadOnly: s.readOnly, Notice: s.notice, Warn: s.warn, Inform: s.inform,
		BindSource: func(node *pg_query.Node) (*query.Statement, error) { return s.bindSource(f, node) },
		Run:        run, Commit: s.commitAndGoOn,
		Read: func(bound *query.Statement, consume func(*types.Batch) error) error {
			_, err := s.runQuery(f, bound, consume)
			return err
		},
		SearchingFirst: func(schema string, do func(*ddl.Context) error) error {
			path := types.QuoteIdentifier(schema)
			for _, later := range s.settings.SearchPath {
				path += ", " + types.QuoteIdentifier(later)
			}
			return s.ddlWithSettings(f, run, []catalog.Option{{Name: "search_path", Value: path}}, do)
		},
	}
	if s.instance.engine.Logical() {
		context.WithSettings = func(options []catalog.Option, do func(*ddl.Context) error) error {
			return s.ddlWithSettings(f, run, options, do)
		}
	}
	return context
}

func (s *Session) ddlWithSettings(f *frame, run func(*query.Statement) (int64, error), options []catalog.Option, do func(*ddl.Context) error) error {
	defer s.refreshFrame(f)
	return s.withSettings(options, func() error {
		s.refreshFrame(f)
		return do(s.ddlContext(f, run))
	})
}

// runQuery plans a query that is part of a utility statement, and runs it to its end.
func (s *Session) runQuery(f *frame, bound *query.Statement, consume func(*types.Batch) error) (rowsAffected int64, err error) {
	s.takeSnapshot(f)
	ready, err := s.planOnce(bound, f)
	if err != nil {
		return 0, err
	}
	run, err := ready.Start(&f.Context)
	if err != nil {
		return 0, err
	}
	defer run.Close()
	for {
		batch, err := run.Next(types.BatchSize)
		if err != nil || batch == nil {
			return run.RowsAffected(), err
		}
		if err := consume(batch); err != nil {
			return 0, err
		}
	}
}

func (s *Session) deallocate(name string) (command string, err error) {
	if name == "" {
		maps.DeleteFunc(s.prepared, func(name string, _ *prepared) bool { return name != "" })
		return "DEALLOCATE ALL", nil
	}
	_, err = s.findPrepared(name)
	s.CloseStatement(name)
	return "DEALLOCATE", err
}

// discard has nothing to do for PLANS, which are shared and checked at each use.
func (s *Session) discard(f *frame, target pg_query.DiscardMode) (command string, err error) {
	command = "DISCARD " + target.String()[len("DISCARD_"):]
	if target == pg_query.DiscardMode_DISCARD_SEQUENCES {
		s.drawn = drawnValues{}
	}
	if target == pg_query.DiscardMode_DISCARD_TEMP {
		return command, s.discardTemporary(f)
	}
	if target != pg_query.DiscardMode_DISCARD_ALL {
		return command, nil
	}
	if s.sharesTransaction() || s.tx.pipelined {
		return "", pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	}
	s.closeAllPortals()
	s.channels.Unlisten("")
	clear(s.prepared)
	s.drawn = drawnValues{}
	s.tx.storage.UnlockAllAdvisory()
	return command, cmp.Or(s.reset(settings.SessionUserSetting, false), s.reset(settings.RoleSetting, false), s.resetAll(), s.discardTemporary(f))
}
