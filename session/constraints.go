package session

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/event"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// keySession is the session as foreign keys see it.
type keySession struct{ *Session }

func (s keySession) Binder() *binder.Context { return s.binderContext(&resolver{session: s.Session}) }

// checkDeferred runs the checks that wait for the end of the transaction. If one fails, the caller
// must roll back.
func (s *Session) checkDeferred() error {
	if len(s.deferred.Due()) == 0 {
		return nil
	}
	return s.checkNow(s.ownFrame(&s.ending), nil)
}

// checkNow handles the deferred events of some constraints, or with nil of all, and those that their triggers add.
func (s *Session) checkNow(f *frame, named []types.OID) error {
	defer f.ClearEvents()
	for {
		runs := slices.DeleteFunc(s.deferred.Due(), func(r *event.Run) bool { return named != nil && !slices.Contains(named, r.Constraint) })
		if len(runs) == 0 {
			return nil
		}
		s.takeSnapshot(f)
		if err := f.triggers.Handle(runs, &f.Context); err != nil {
			return err
		}
	}
}

// setConstraints is SET CONSTRAINTS.
func (s *Session) setConstraints(f *frame, stmt *pg_query.ConstraintsSetStmt) error {
	if !s.sharesTransaction() {
		s.warn(errNeedsBlock("SET CONSTRAINTS"))
	}
	var named []types.OID
	for _, node := range stmt.Constraints {
		constraints, err := s.findConstraints(node.GetRangeVar())
		if err != nil {
			return err
		}
		for _, c := range constraints {
			if c.Kind == catalog.ConstraintTrigger && s.nameDeferrable(c, &named) {
				continue
			}
			if c.Reference != nil && c.Reference.Deferrable || c.Index != 0 && s.Catalog().Relation(c.Index).Index.Deferrable {
				named = append(named, s.Catalog().WithCopies(c.OID)...)
			} else if stmt.Deferred {
				return pgerr.New(pgerr.WrongObjectType, `constraint "%s" is not deferrable`, c.Name)
			}
		}
	}
	all := len(stmt.Constraints) == 0
	if all {
		s.deferred.SetAll(stmt.Deferred)
	} else {
		s.deferred.Set(named, stmt.Deferred)
	}
	if stmt.Deferred || !all && named == nil {
		return nil
	}
	return s.checkNow(f, named)
}

// findConstraints returns all the constraints with a name in the first schema that has any.
func (s *Session) findConstraints(name *pg_query.RangeVar) ([]*catalog.Constraint, error) {
	snapshot, path := s.Catalog(), s.settings.SearchPath
	switch {
	case name.Catalogname != "" && name.Catalogname != s.identity.Database:
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s.%s"`, name.Catalogname, name.Schemaname, name.Relname)
	case name.Schemaname == "":
	case snapshot.SchemaByName(name.Schemaname) == nil:
		return nil, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schemaname)
	default:
		path = []string{name.Schemaname}
	}
	for schema := range snapshot.SearchSchemas(path, false) {
		if found := snapshot.ConstraintsNamed(schema.OID, name.Relname); len(found) > 0 {
			return found, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" does not exist`, name.Relname)
}
