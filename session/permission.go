package session

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/settings"
)

func errRestricted(action string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, "cannot %s within security-restricted operation", action)
}

// permit decides whether the current user may begin a utility statement.
func (s *Session) permit(node *pg_query.Node) error {
	if s.settings.Users.Confinement == settings.Restricted {
		if err := checkLeavesNothing(node); err != nil {
			return err
		}
	}
	switch by, copying := s.Authority(), node.GetCopyStmt(); {
	case by.Superuser():
		return nil
	case node.GetCheckPointStmt() != nil && !by.HasPrivilegesOf(catalog.CheckpointRole):
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to execute CHECKPOINT command").
			WithDetail(`Only roles with privileges of the "pg_checkpoint" role may execute this command.`)
	case copying.GetFilename() != "" || copying.GetIsProgram():
		return errCopiesFile(copying)
	default:
		return ddl.Admit(by, node)
	}
}

func errCopiesFile(stmt *pg_query.CopyStmt) error {
	what := "to a file"
	if stmt.IsProgram {
		what = "to or from an external program"
	} else if stmt.IsFrom {
		what = "from a file"
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to COPY %s", what).
		WithDetail("Only roles with the SUPERUSER attribute may COPY %s.", what).
		WithHint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
}

// checkLeavesNothing refuses the statements by which a restricted operation could change what the session does later.
func checkLeavesNothing(node *pg_query.Node) error {
	switch n := node.GetNode().(type) {
	case *pg_query.Node_PrepareStmt, *pg_query.Node_DeallocateStmt, *pg_query.Node_ListenStmt, *pg_query.Node_UnlistenStmt,
		*pg_query.Node_DiscardStmt, *pg_query.Node_ClosePortalStmt:
		return errRestricted("execute " + ddl.CommandWords(node))
	case *pg_query.Node_DeclareCursorStmt:
		if n.DeclareCursorStmt.Options&holdCursor != 0 {
			return errRestricted("create a cursor WITH HOLD")
		}
	}
	return nil
}
