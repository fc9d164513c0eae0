package ddl

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// An indexMethod is what an access method can do, besides what only a B-tree can.
type indexMethod struct {
	multicolumn, includes bool
	parameters            map[string]parameter // all are hints
}

var indexMethods = map[types.OID]indexMethod{
	catalog.BTreeOID:  {true, true, map[string]parameter{"fillfactor": integer(10, 100), "deduplicate_items": boolean}},
	catalog.HashOID:   {false, false, map[string]parameter{"fillfactor": integer(10, 100)}},
	catalog.GinOID:    {true, false, map[string]parameter{"fastupdate": boolean, "gin_pending_list_limit": integer(64, math.MaxInt32)}},
	catalog.GistOID:   {true, true, map[string]parameter{"fillfactor": integer(10, 100), "buffering": booleanOrAuto}},
	catalog.SPGistOID: {false, true, map[string]parameter{"fillfactor": integer(10, 100)}},
	catalog.BrinOID:   {true, false, map[string]parameter{"pages_per_range": integer(1, 131072), "autosummarize": boolean}},
}

func (c *command) methodName(index *catalog.Index) string {
	return c.snapshot().Object(index.Method()).(*catalog.AccessMethod).Name
}

// refuseForMethod returns an error that names the first clause that was given.
func (c *command) refuseForMethod(index *catalog.Index, clauses ...clause) error {
	for _, clause := range clauses {
		if clause.given {
			return pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support %s`, c.methodName(index), clause.name)
		}
	}
	return nil
}

// defineIndex reads what CREATE INDEX says of the entries.
func (c *command) defineIndex(table *catalog.Relation, stmt *pg_query.IndexStmt) (*catalog.Index, error) {
	index := &catalog.Index{Table: table.OID, Unique: stmt.Unique, NullsNotDistinct: stmt.NullsNotDistinct}
	method, err := c.lockMethod(stmt.AccessMethod, storage.AccessShare)
	if err != nil {
		return nil, err
	}
	if index.Hashed = method.OID == catalog.HashOID; !index.Hashed && method.OID != catalog.BTreeOID {
		index.OtherMethod = method.OID
	}
	can := indexMethods[method.OID]
	if err := c.refuseForMethod(index,
		clause{stmt.Unique && !index.Ordered(), "unique indexes"},
		clause{len(stmt.IndexIncludingParams) > 0 && !can.includes, "included columns"},
		clause{len(stmt.IndexParams) > 1 && !can.multicolumn, "multicolumn indexes"},
	); err != nil {
		return nil, err
	}
	if stmt.WhereClause != nil {
		predicate, err := binder.BindIndexPredicate(c.Binder, stmt.WhereClause, table)
		if err != nil {
			return nil, err
		}
		index.Predicate = predicate.SQL
	}
	for _, node := range stmt.IndexParams {
		key, err := c.indexKey(table, index, node.GetIndexElem())
		if err != nil {
			return nil, err
		}
		index.Keys = append(index.Keys, key)
	}
	for _, node := range stmt.IndexIncludingParams {
		column, err := includedColumn(table, node.GetIndexElem())
		if err != nil {
			return nil, err
		}
		index.Include = append(index.Include, column)
	}
	return index, nil
}

func indexedColumn(table *catalog.Relation, name string) (int, error) {
	if isSystemColumn(table, name) {
		return 0, pgerr.New(pgerr.FeatureNotSupported, "index creation on system columns is not supported")
	}
	if column := table.FindColumn(name); column >= 0 {
		return column, nil
	}
	return 0, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
}

func (c *command) indexKey(table *catalog.Relation, index *catalog.Index, element *pg_query.IndexElem) (key catalog.IndexKey, err error) {
	if element.Expr == nil {
		key.Column, err = indexedColumn(table, element.Name)
	} else {
		var part binder.IndexPart
		part, err = binder.BindIndexKey(c.Binder, element.Expr, table)
		key.Collation = part.Collate
		if column, ok := part.Expr.(*expr.Column); ok {
			key.Column = int(column.ID)
		} else {
			key.Column, key.Expression = -1, part.SQL
		}
	}
	if err == nil && len(element.Collation) > 0 {
		key.Collation, err = c.writtenCollation(element.Collation)
	}
	if err := cmp.Or(err, c.refuseForMethod(index,
		clause{!index.Ordered() && element.Ordering != pg_query.SortByDir_SORTBY_DEFAULT, "ASC/DESC options"},
		clause{!index.Ordered() && element.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_DEFAULT, "NULLS FIRST/LAST options"},
	)); err != nil {
		return key, err
	}
	key.Order.Descending = element.Ordering == pg_query.SortByDir_SORTBY_DESC
	key.Order.NullsFirst = element.NullsOrdering == pg_query.SortByNulls_SORTBY_NULLS_FIRST ||
		key.Order.Descending && element.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_LAST
	if len(element.Opclass) == 0 {
		return key, nil
	}
	class, err := binder.NamedOperatorClass(element.Opclass, index.Method(), c.methodName(index))
	switch {
	case err != nil:
		return key, err
	case class.Extension() != 0 && c.snapshot().Extension(class.Extension()) == nil:
		return key, pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, class.Name, c.methodName(index))
	case len(element.Opclassopts) > 0 && index.Hollow() && (class.Input == types.TSVector.OID || class.Extension() == types.TrigramExtension):
		options, err := setParameters(nil, element.Opclassopts, map[string]parameter{"siglen": integer(1, 2024)})
		if err != nil {
			return key, err
		}
		key.Siglen = options[0].Value
	case len(element.Opclassopts) > 0 && index.Hollow():
		return key, pgerr.Unsupported("an operator class with options")
	case len(element.Opclassopts) > 0:
		return key, pgerr.New(pgerr.InvalidParameterValue, "operator class %s has no options", class.Name)
	}
	key.Class = class.Name
	return key, nil
}

func includedColumn(table *catalog.Relation, element *pg_query.IndexElem) (int, error) {
	if element.Expr != nil {
		return 0, pgerr.New(pgerr.FeatureNotSupported, "expressions are not supported in included columns")
	}
	for _, c := range []clause{
		{len(element.Collation) > 0, "a collation"},
		{len(element.Opclass) > 0, "an operator class"},
		{element.Ordering != pg_query.SortByDir_SORTBY_DEFAULT, "ASC/DESC options"},
		{element.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_DEFAULT, "NULLS FIRST/LAST options"},
	} {
		if c.given {
			return 0, pgerr.New(pgerr.InvalidObjectDefinition, "including column does not support %s", c.name)
		}
	}
	return indexedColumn(table, element.Name)
}

// newIndex describes an index that has no name or storage yet. It checks a copy of the definition
// against the table's columns as they are, and binds its SQL afresh.
func (c *command) newIndex(table *catalog.Relation, definition *catalog.Index, parameters []*pg_query.Node) (*catalog.Relation, error) {
	if len(definition.Keys)+len(definition.Include) > maxIndexKeys {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxIndexKeys)
	}
	options, err := setParameters(nil, parameters, indexMethods[definition.Method()].parameters)
	if err != nil {
		return nil, err
	}
	definition = definition.Clone()
	definition.Reads = nil
	index := &catalog.Relation{Schema: table.Schema, Kind: catalog.KindIndex, Owner: table.Owner, Index: definition, Options: options}
	for i := range definition.Keys {
		if err := c.addKeyColumn(table, index, &definition.Keys[i]); err != nil {
			return nil, err
		}
	}
	for _, column := range definition.Include {
		source := table.Columns[column]
		addIndexColumn(index, source.Name, expr.Typed{Typ: source.Type, Mod: source.Typmod})
	}
	if definition.Predicate != "" {
		part, err := binder.RebindIndexPredicate(c.Binder, definition.Predicate, table)
		if err != nil {
			return nil, err
		}
		definition.Predicate = notePart(index, part)
	}
	return index, nil
}

// notePart records what an index's SQL depends on, and returns that SQL.
func notePart(index *catalog.Relation, part binder.IndexPart) string {
	index.Index.Reads = slices.Compact(slices.Sorted(slices.Values(append(index.Index.Reads, part.Columns...))))
	index.Uses = slices.Compact(slices.Sorted(slices.Values(append(index.Uses, part.Uses...))))
	return part.SQL
}

func (c *command) addKeyColumn(table, index *catalog.Relation, key *catalog.IndexKey) error {
	var name string
	var t expr.Typed
	var own types.Collation
	if key.Computed() {
		part, err := binder.RebindIndexKey(c.Binder, key.Expression, table)
		if err != nil {
			return err
		}
		name, t, key.Expression = part.Name, expr.TypeOf(part.Expr), notePart(index, part)
		own = part.Collation
		if column, ok := part.Expr.(*expr.Column); ok { // A cast has become needless.
			key.Column, key.Expression = int(column.ID), ""
		}
	} else {
		source := table.Columns[key.Column]
		name, t, own = source.Name, expr.Typed{Typ: source.Type, Mod: source.Typmod}, source.EffectiveCollation()
	}
	if class := catalog.FindOperatorClass(index.Index.Method(), key.Class, t.Typ); class != nil && class.Extension() != 0 {
		index.Uses = slices.Compact(slices.Sorted(slices.Values(append(index.Uses, class.Extension()))))
	}
	stored, err := c.checkClass(index.Index, key, t)
	if err == nil && t.Typ.Category == types.CategoryPseudo {
		err = pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, name, t.Typ)
	}
	if err != nil {
		return err
	}
	if key.Operator != "" {
		if err := c.checkExclusionOperator(index.Index, key, t.Typ); err != nil {
			return err
		}
	}
	addIndexColumn(index, name, stored)
	return c.collateKey(index, key, t.Typ, own)
}

// checkClass checks a key's operator class, which it forgets if it is the default, and returns the type that it stores.
func (c *command) checkClass(index *catalog.Index, key *catalog.IndexKey, t expr.Typed) (stored expr.Typed, err error) {
	class, fallback := catalog.FindOperatorClass(index.Method(), key.Class, t.Typ), catalog.FindOperatorClass(index.Method(), "", t.Typ)
	if class != nil && class.Extension() != 0 && c.snapshot().Extension(class.Extension()) == nil {
		class = nil
	}
	if key.Class != "" && !class.Accepts(t.Typ) {
		return stored, pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, class.Name, t.Typ)
	}
	if class != fallback && index.Unique && class.Input == types.Bpchar.OID && t.Typ.Underlying() != types.Bpchar {
		return stored, pgerr.Unsupported("a unique index that compares text as character") // It would not ignore trailing spaces.
	}
	if class == fallback && key.Siglen == "" {
		key.Class = ""
	}
	comparable := t.Typ.Ordered() && t.Typ != types.Unknown && (index.Hashed || t.Typ != types.Xid)
	switch element := t.Typ.Underlying().Elem; {
	case index.OtherMethod == 0 && !comparable, index.OtherMethod != 0 && class == nil:
		return stored, pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t.Typ, c.methodName(index)).
			WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
	case index.Hashed:
		return expr.Of(types.Int4), nil
	case !index.Inverted():
		return t, nil
	case element == nil:
		return expr.Of(c.snapshot().Type(class.Stored)), nil
	case !element.Ordered():
		return stored, pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", element)
	default:
		return expr.Of(element), nil
	}
}

func addIndexColumn(index *catalog.Relation, base string, t expr.Typed) {
	name := base
	for n := 1; index.FindColumn(name) >= 0; n++ {
		suffix := strconv.Itoa(n)
		name = catalog.ClipName(base, catalog.MaxNameLength-len(suffix)) + suffix
	}
	index.Columns = append(index.Columns, newColumn(name, t))
}

// addIndexUsing takes in an index whose SQL names an object that is being dropped.
func (d *deletion) addIndexUsing(index *catalog.Relation, cause string) error {
	if _, err := d.lockOID(index.Index.Table, storage.AccessExclusive); err != nil || d.seen[index.OID] {
		return err
	}
	index, err := d.lockOID(index.OID, storage.AccessExclusive)
	if index == nil || err != nil {
		return err
	}
	d.seen[index.OID] = true
	if !d.targets[index.OID] {
		object, table := d.describe(index), d.snapshot().Relation(index.Index.Table)
		if key := table.KeyOf(index); key != nil {
			object = d.describeConstraint(table, key)
		}
		d.cascades = append(d.cascades, cascade{object: object, cause: cause, table: index.Index.Table})
	}
	d.steps = append(d.steps, func() error {
		if current := d.snapshot().Relation(index.OID); current != nil { // It may have gone with a column.
			return d.removeIndexUsing(current)
		}
		return nil
	})
	return nil
}
