package catalog

import (
	"slices"

	"github.com/pgcalf/pgcalf/types"
)

// InformationSchemaOID is followed by the OIDs of the schema's views, up to lastInformationOID.
const (
	InformationSchemaOID types.OID = 12404
	lastInformationOID   types.OID = 12799
)

// WithInformationSchema returns a snapshot that has that schema. Its views are in none of the
// snapshot's trees, so that views is not called until somebody names one or lists them.
func (s *Snapshot) WithInformationSchema(views func() []*Relation) *Snapshot {
	s = s.With(&Schema{OID: InformationSchemaOID, Name: "information_schema", Owner: SuperuserOID})
	s.information = views
	return s
}

// InformationViews lists the relations of information_schema, which All leaves out.
func (s *Snapshot) InformationViews() []*Relation {
	if s.information == nil {
		return nil
	}
	return s.information()
}

func (s *Snapshot) informationView(match func(*Relation) bool) *Relation {
	views := s.InformationViews()
	if i := slices.IndexFunc(views, match); i >= 0 {
		return views[i]
	}
	return nil
}
