package session

import (
	"context"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/ddl"
)

// cleanUpPatience is how long the dropping of temporary schemas waits for a lock. What is left then
// goes after the next start.
const cleanUpPatience = 5 * time.Second

func errOthersTemporary() error {
	return pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
}

// isOthersData reports whether a relation has contents that only another session may use.
func isOthersData(snapshot *catalog.Snapshot, relation *catalog.Relation) bool {
	return relation != nil && relation.Kind != catalog.KindView && snapshot.IsOthersTemporary(relation)
}

// ownBindings has a session's bindings to its temporary relations. In a shared statement they would
// displace each other's.
type ownBindings map[*statement]*binding

// keepBinding stores a statement's new binding where it will be looked for.
func (s *Session) keepBinding(st *statement, b *binding) {
	if !st.worthCaching() || !slices.ContainsFunc(b.lookups, func(l lookup) bool { return l.temporary }) {
		delete(s.ownBindings, st)
		st.binding.Store(b)
		return
	}
	if s.ownBindings == nil || len(s.ownBindings) >= maxCachedStatements {
		s.ownBindings = ownBindings{}
	}
	s.ownBindings[st] = b
}

func (s *Session) lastBinding(st *statement) *binding {
	if b := s.ownBindings[st]; b != nil {
		return b
	}
	return st.binding.Load()
}

// writesOnlyTemporary reports whether all that a statement changes or locks is temporary.
func (s *Session) writesOnlyTemporary(bound *query.Statement) bool {
	snapshot := s.Catalog()
	return !slices.ContainsFunc(bound.Affected, func(r *catalog.Relation) bool { return !snapshot.IsTemporary(r) })
}

// checkWritableRelation is checkWritable for a command that changes one relation.
func (s *Session) checkWritableRelation(command string, relation *catalog.Relation) error {
	if s.readOnly && !s.isWorker() && s.Catalog().IsTemporary(relation) {
		return nil
	}
	return s.checkWritable(command)
}

func (s *Session) discardTemporary(f *frame) error {
	before := s.Catalog()
	if err := ddl.DiscardTemporary(s.ddlContext(f, nil)); err != nil {
		return err
	}
	return s.checkUnread("DROP TABLE", before)
}

// actOnCommit comes last in a transaction, when its portals are closed.
func (s *Session) actOnCommit() error {
	if !s.tx.catalog.UsedTemporary() {
		return nil
	}
	return ddl.ActOnCommit(s.ddlContext(s.spareFrame(), nil))
}

// dropTemporarySchemas drops schemas in a transaction of its own, even if the session has been told to end.
func (s *Session) dropTemporarySchemas(schemas ...*catalog.Schema) {
	if len(schemas) == 0 {
		return
	}
	values := *s.instance.Settings()
	values.LockTimeout = cleanUpPatience
	defer func(before state) { s.state = before }(s.state)
	s.settings, s.lasting = &values, &values
	s.begin()
	f := s.spareFrame()
	f.env.Context = context.WithoutCancel(s.user.ctx)
	err := ddl.DropSchemas(s.ddlContext(f, nil), schemas)
	if err == nil {
		err = s.commitWith(false)
	}
	if err != nil {
		s.rollback()
		s.instance.config.Logger.Warn("could not drop temporary objects", "error", err)
	}
}

// dropOrphans has a database's first session drop the temporary schemas that came with it: from before
// a crash, or from the sessions of what it is a copy of.
func (s *Session) dropOrphans() {
	if s.standby { // They are the primary's.
		return
	}
	s.database.orphans.Do(func() { s.dropTemporarySchemas(slices.Collect(s.Catalog().TemporarySchemas())...) })
}
