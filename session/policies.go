package session

import (
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
)

func (s *Session) viewer() query.Viewer {
	return query.Viewer{Authority: s.Authority(), RowSecurity: s.settings.RowSecurity}
}

// Viewer makes a resolver a binder.Securer.
func (r *resolver) Viewer() query.Viewer { return r.session.viewer() }

// checkUnbound refuses COPY FROM to a role that the table's policies bind.
func (c *copier) checkUnbound() error {
	switch by := c.Authority(); {
	case !by.IsBoundBy(c.table):
		return nil
	case !c.settings.RowSecurity:
		return by.ErrWouldBeBound(c.table)
	}
	return pgerr.New(pgerr.FeatureNotSupported, "COPY FROM not supported with row-level security").WithHint("Use INSERT statements instead.")
}
