package sysviews

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// An inquiry is a has_*_privilege function, in all its overloads.
type inquiry struct {
	first  oid // of consecutive OIDs
	object string
	kind   acl.Kind
	byName func(s *source, objectName string) (oid, error)
	// byOID returns nothing if there is no such object.
	byOID func(s *source, id oid) (catalog.Securable, error)
}

func hasPrivilegeFuncs() expr.Family {
	parsed := func(regType *types.Type) func(*source, string) (oid, error) {
		return func(s *source, written string) (oid, error) { return s.names().ObjectOID(regType, written) }
	}
	missing := func(noun string) func(*source, string) (oid, error) {
		return func(_ *source, written string) (oid, error) { return 0, undefinedObject(noun, written) }
	}
	relation := func(s *source, written string) (oid, error) { return s.names().relationOID(written) }
	none := func(*source, oid) (_ catalog.Securable, _ error) { return }
	funcs := parameterInquiries()
	for _, q := range []inquiry{
		{1922, "table", acl.Table, relation, securableRelation},
		{2181, "sequence", acl.Sequence, relation, securableSequence},
		{3012, "column", acl.Column, relation, securableRelation},
		{3024, "any_column", acl.Column, relation, securableRelation},
		{2250, "database", acl.Database, databaseOID, securableDatabase},
		{2256, "function", acl.Function, parsed(types.Regprocedure), securableFunction},
		{2262, "language", acl.Language, languageOID, securableLanguage},
		{2268, "schema", acl.Schema, func(s *source, nspname string) (oid, error) { return s.names().schemaOID(nspname) }, securableSchema},
		{3138, "type", acl.Type, parsed(types.Regtype), securableType},
		{2390, "tablespace", acl.Tablespace, tablespaceNamed, securableTablespace},
		{3000, "foreign_data_wrapper", acl.Wrapper, missing("foreign-data wrapper"), none},
		{3006, "server", acl.Server, missing("server"), none},
	} {
		funcs = append(funcs, q.funcs()...)
	}
	return expr.Family{Funcs: funcs}
}

// askedRoles has the types of the first argument, which may be left out.
func askedRoles() [][]*types.Type { return [][]*types.Type{{types.Name}, {types.Oid}, nil} }

func (q inquiry) funcs() (funcs []*expr.Func) {
	columns := [][]*types.Type{nil}
	if q.object == "column" {
		columns = [][]*types.Type{{types.Text}, {types.Int2}}
	}
	for _, role := range askedRoles() {
		for _, object := range []*types.Type{types.Text, types.Oid} {
			for _, column := range columns {
				funcs = append(funcs, stable(q.first+oid(len(funcs)), "has_"+q.object+"_privilege", q.body(role, object, column),
					types.Bool, slices.Concat(role, []*types.Type{object}, column, []*types.Type{types.Text})...))
			}
		}
	}
	return funcs
}

func (q inquiry) body(role []*types.Type, object *types.Type, column []*types.Type) body {
	return func(s *source, args []types.Value) (types.Value, error) {
		user, err := s.askedRole(role, args)
		if err != nil {
			return types.Value{}, err
		}
		args = args[len(role):]
		id := oidOf(args[0])
		if object == types.Text {
			if id, err = q.byName(s, args[0].Str); err != nil {
				return types.Value{}, err
			}
		}
		wanted, options, err := askedPrivileges(args[len(args)-1].Str, q.kind.All())
		if err != nil {
			return types.Value{}, err
		}
		of, err := q.byOID(s, id)
		if of.OID == 0 || err != nil {
			return types.Null(), err
		}
		held, grantable := user.Privileges(s.Snapshot, of)
		var onColumn, optionsOnColumn acl.Privileges
		if column != nil {
			attnum, err := askedColumn(s.Relation(id), column[0], args[1])
			if attnum == 0 {
				return types.Null(), err
			}
			onColumn, optionsOnColumn = user.ColumnPrivileges(s.Snapshot, of, attnum)
		} else if q.kind == acl.Column {
			onColumn, optionsOnColumn = user.AnyColumnPrivileges(s.Snapshot, of)
		}
		return boolean((held|onColumn)&wanted != 0 || (grantable|optionsOnColumn)&options != 0)
	}
}

// parameterInquiries is has_parameter_privilege. Nothing is granted on parameters.
func parameterInquiries() (funcs []*expr.Func) {
	for i, role := range askedRoles() {
		funcs = append(funcs, stable(6205+oid(i), "has_parameter_privilege", func(s *source, args []types.Value) (types.Value, error) {
			user, err := s.askedRole(role, args)
			if err == nil {
				_, _, err = askedPrivileges(args[len(args)-1].Str, acl.Parameter.All())
			}
			return types.BoolValue(user.Superuser()), err
		}, types.Bool, append(role, types.Text, types.Text)...))
	}
	return funcs
}

func (s *source) askedRole(given []*types.Type, args []types.Value) (catalog.Authority, error) {
	switch user := s.env.Session.Authority(); {
	case given == nil:
		return user, nil
	case given[0] == types.Oid:
		return user.As(oidOf(args[0])), nil
	case args[0].Str == "public":
		return user.As(acl.Public), nil
	case user.Shared.RoleByName(args[0].Str) == nil:
		return user, catalog.UndefinedRole(args[0].Str)
	default:
		return user.As(user.Shared.RoleByName(args[0].Str).OID), nil
	}
}

// askedPrivileges reads a list of privileges and grant options.
func askedPrivileges(list string, allowed acl.Privileges) (privileges, options acl.Privileges, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		word, isOption := strings.CutSuffix(strings.ToLower(item), " with grant option")
		switch privilege, known := acl.Named(word); {
		case !known || privilege&^allowed != 0 || privilege == 0 && allowed&acl.Trigger == 0:
			return 0, 0, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, item)
		case isOption:
			options |= privilege
		default:
			privileges |= privilege
		}
	}
	return privileges, options, nil
}

// askedColumn returns 0 for a column that has been dropped, and for a number that no column has.
func askedColumn(r *catalog.Relation, given *types.Type, column types.Value) (int16, error) {
	if given == types.Int2 && r.Attname(int16(column.Int)) != "" {
		return int16(column.Int), nil
	}
	isDropped := func(c catalog.Column) bool { return c.Dropped && c.Name == column.Str }
	if given == types.Int2 || slices.ContainsFunc(r.Columns, isDropped) {
		return 0, nil
	}
	if attnum := r.Attnum(column.Str); attnum != 0 {
		return attnum, nil
	}
	return 0, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column.Str, r.Name)
}

func undefinedObject(noun, written string) error {
	return pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, noun, written)
}

func securableRelation(s *source, id oid) (of catalog.Securable, _ error) {
	if r := s.Relation(id); r != nil {
		if of = catalog.SecurableOf(r); of.Kind != acl.Sequence {
			of.Kind = acl.Table
		}
	}
	return of, nil
}

func securableSequence(s *source, id oid) (catalog.Securable, error) {
	if r := s.Relation(id); r != nil && r.Sequence == nil {
		return catalog.Securable{}, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, r.Name)
	}
	return securableRelation(s, id)
}

func databaseOID(s *source, datname string) (oid, error) {
	if d := s.databases().DatabaseByName(datname); d != nil {
		return d.OID, nil
	}
	return 0, catalog.UndefinedDatabase(datname)
}

func securableDatabase(s *source, id oid) (of catalog.Securable, _ error) {
	if d := s.databases().Database(id); d != nil {
		of = catalog.SecurableOf(d)
	}
	return of, nil
}

func securableFunction(s *source, id oid) (of catalog.Securable, _ error) {
	if s.Function(id) != nil || funcByOID(id) != nil {
		of = s.SecurableFunction(id, "")
	}
	return of, nil
}

func languageOID(_ *source, lanname string) (oid, error) {
	if id := catalog.SecurableLanguage(lanname).OID; id != 0 {
		return id, nil
	}
	return 0, undefinedObject("language", lanname)
}

func securableLanguage(s *source, id oid) (of catalog.Securable, _ error) {
	listLanguages(s, func(l pgLanguage) {
		if l.OID == id {
			of = catalog.SecurableLanguage(string(l.LanName))
		}
	})
	return of, nil
}

func securableSchema(s *source, id oid) (of catalog.Securable, _ error) {
	if schema := s.Schema(id); schema != nil {
		of = catalog.SecurableOf(schema)
	}
	return of, nil
}

func securableType(s *source, id oid) (of catalog.Securable, _ error) {
	if t := s.Type(id); t != nil {
		of = s.SecurableType(t)
	}
	return of, nil
}
