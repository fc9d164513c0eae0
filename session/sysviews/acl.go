package sysviews

import (
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (n names) RoleNamed(rolname string) (oid, bool) {
	if role := n.session.SharedCatalog().RoleByName(rolname); role != nil {
		return role.OID, true
	}
	return 0, false
}

func (n names) NameOfRole(id oid) (string, bool) {
	if role := n.session.SharedCatalog().Role(id); role != nil {
		return role.Name, true
	}
	return "", false
}

// aclItems returns a list as a column shows it.
func aclItems(list acl.List) []aclitem {
	if list == nil {
		return nil
	}
	items := make([]aclitem, len(list))
	for i, item := range list {
		items[i] = aclitem(item.Encode())
	}
	return items
}

func (s *source) storedACL(of catalog.Securable) []aclitem { return aclItems(s.StoredACL(of)) }

// relationACL is NULL for a composite type, whose list is in pg_type.
func (s *source) relationACL(r *catalog.Relation) []aclitem {
	if r.Kind == catalog.KindComposite {
		return nil
	}
	return s.storedACL(catalog.SecurableOf(r))
}

// typeACL is NULL for an array, which follows its elements.
func (s *source) typeACL(t *types.Type) []aclitem {
	if t.Elem != nil && t.Elem.Array == t {
		return nil
	}
	return s.storedACL(s.SecurableType(t))
}

func aclCatalogs() []definition {
	return []definition{declare(826, "pg_default_acl", listDefaultACLs), declare(3394, "pg_init_privs", listInitialACLs)}
}

type pgDefaultACL struct {
	OID, DefACLRole, DefACLNamespace oid
	DefACLObjType                    char
	DefACLACL                        []aclitem
}

func listDefaultACLs(s *source, add func(pgDefaultACL)) {
	for g := range s.AllGrants() {
		kind := char(g.Kind)
		if g.Kind == acl.Sequence {
			kind = 'S'
		}
		if g.Creator != 0 {
			add(pgDefaultACL{g.OID, g.Creator, g.Holder, kind, aclItems(g.List)})
		}
	}
}

type pgInitPrivs struct {
	ObjOID, ClassOID oid
	ObjSubID         int32
	PrivType         char
	InitPrivs        []aclitem
}

// listInitialACLs lets pg_dump tell what has been granted on built-ins since.
func listInitialACLs(s *source, add func(pgInitPrivs)) {
	initial := func(class oid, object catalog.Object) {
		of := catalog.SecurableOf(object)
		if of.OID == catalog.PublicSchemaOID {
			of.Owner = catalog.DatabaseOwnerOID
		}
		if list := of.InitialACL(); list != nil {
			add(pgInitPrivs{of.OID, class, 0, 'i', aclItems(list)})
		}
		columns := catalog.InitialColumnACLs(of.Kind, of.OID)
		for _, attnum := range slices.Sorted(maps.Keys(columns)) {
			add(pgInitPrivs{of.OID, class, int32(attnum), 'i', aclItems(columns[attnum])})
		}
	}
	for r := range s.Dependents(catalog.SystemSchemaOID) {
		initial(catalog.ClassCatalog, r)
	}
	for schema := range s.Schemas() {
		if schema.OID != catalog.InformationSchemaOID {
			initial(catalog.NamespaceCatalog, schema)
		}
	}
}

func aclFuncs() expr.Family {
	immutable := func(id oid, proname string, f body, result *types.Type, args ...*types.Type) *expr.Func {
		kernel := expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) { return f(nil, args) })
		return expr.Strict(id, proname, kernel, result, args...)
	}
	equal := func(_ *source, args []types.Value) (types.Value, error) { return boolean(args[0].Str == args[1].Str) }
	explode := expr.Strict(1689, "aclexplode", nil, types.Record, types.Aclitem.Array).With(expr.Stable).Named("acl")
	explode.Columns = []expr.ResultColumn{
		{Name: "grantor", Type: types.Oid}, {Name: "grantee", Type: types.Oid}, {Name: "privilege_type", Type: types.Text}, {Name: "is_grantable", Type: types.Bool},
	}
	explode.NewRows = func(*expr.Call) expr.RowSource { return &aclRows{familyRows{columns: explode.Columns}} }
	return expr.Family{Funcs: []*expr.Func{
		explode,
		immutable(3943, "acldefault", defaultACL, types.Aclitem.Array, types.Char, types.Oid),
		immutable(1365, "makeaclitem", makeACLItem, types.Aclitem, types.Oid, types.Oid, types.Text, types.Bool),
		immutable(1062, "aclitemeq", equal, types.Bool, types.Aclitem, types.Aclitem).AsOperator("="),
		immutable(1037, "aclcontains", aclContains, types.Bool, types.Aclitem.Array, types.Aclitem).AsOperator("@>"),
	}}
}

func defaultACL(_ *source, args []types.Value) (types.Value, error) {
	if len(args[0].Str) != 1 || acl.Kind(args[0].Str[0]).All() == 0 {
		return types.Value{}, pgerr.New(pgerr.InvalidParameterValue, "unrecognized object type abbreviation: %s", args[0].Str)
	}
	var items []types.Value
	for _, item := range acl.Default(acl.Kind(args[0].Str[0]), oidOf(args[1])) {
		items = append(items, types.StringValue(item.Encode()))
	}
	return types.NewArray(items...).Value(types.Aclitem)
}

func makeACLItem(_ *source, args []types.Value) (types.Value, error) {
	privileges, options, err := askedPrivileges(args[2].Str, acl.Every)
	if options != 0 {
		err = pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, args[2].Str)
	}
	item := acl.Item{Grantee: oidOf(args[0]), Grantor: oidOf(args[1]), Privileges: privileges}
	if args[3].Bool() {
		item.Grantable = privileges
	}
	return types.StringValue(item.Encode()), err
}

func decodeACL(v types.Value) (list acl.List, _ error) {
	array := types.DecodeArray(types.Aclitem, v.Str)
	if len(array.Lower) > 1 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "ACL arrays must be one-dimensional")
	}
	for _, element := range array.Elements {
		if element.Null {
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "ACL arrays must not contain null values")
		}
		list = append(list, acl.Decode(element.Str))
	}
	return list, nil
}

func aclContains(_ *source, args []types.Value) (types.Value, error) {
	list, err := decodeACL(args[0])
	sought := acl.Decode(args[1].Str)
	return types.BoolValue(slices.ContainsFunc(list, func(item acl.Item) bool {
		return item.Grantee == sought.Grantee && item.Grantor == sought.Grantor && sought.Privileges&^item.Privileges == 0 && sought.Grantable&^item.Grantable == 0
	})), err
}

// aclRows is aclexplode.
type aclRows struct{ familyRows }

func (r *aclRows) Start(_ *expr.Env, args []types.Value) error {
	list, err := decodeACL(args[0])
	r.rows = nil
	for _, item := range list {
		for privilege := range item.Privileges.Each() {
			r.rows = append(r.rows, []types.Value{
				oidValue(item.Grantor), oidValue(item.Grantee), types.StringValue(privilege.String()), types.BoolValue(item.Grantable&privilege != 0),
			})
		}
	}
	return err
}
