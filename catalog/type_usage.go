package catalog

import (
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/types"
)

// checkTypeUsage refuses an object that the snapshot's user has made depend on a type without USAGE. It replaces old, unless that is nil.
func (s *Snapshot) checkTypeUsage(object, old Object) error {
	if s.user.Shared == nil {
		return nil
	}
	before := s.declaredTypes(old)
	for i, t := range s.declaredTypes(object) {
		if t == nil || i < len(before) && before[i] != nil && before[i].OID == t.OID {
			continue
		}
		if err := s.user.Require(s, s.SecurableType(t), acl.Usage); err != nil {
			return err
		}
	}
	return nil
}

// declaredTypes lists the types in a definition, each in a place that it keeps. Some may be nil.
func (s *Snapshot) declaredTypes(object Object) (list []*types.Type) {
	switch o := object.(type) {
	case *Relation:
		if o.Index != nil {
			return nil
		}
		list = append(list, s.TypeDefinedBy(o.OfType))
		for _, column := range o.Columns {
			list = append(list, column.Type)
		}
	case *Function:
		list = append(list, o.Result.Type)
		for _, p := range o.Params {
			list = append(list, p.Type.Type)
		}
	case *Type:
		if o.Domain != nil {
			list = append(list, o.Domain.Base.Type)
		}
	}
	return list
}
