package sysviews

import "github.com/pgcalf/pgcalf/types"

func myTemporarySchema(s *source, _ []types.Value) (types.Value, error) {
	if schema := s.TemporarySchema(); schema != nil {
		return oidValue(schema.OID), nil
	}
	return oidValue(0), nil
}

func isOthersTemporarySchema(s *source, args []types.Value) (types.Value, error) {
	schema := s.Schema(oidOf(args[0]))
	return boolean(schema.IsTemporary() && schema != s.TemporarySchema())
}
