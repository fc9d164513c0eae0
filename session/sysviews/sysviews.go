// Package sysviews is pg_catalog: the system relations, whose rows are computed from a catalog
// snapshot when a query reads them, and the system functions.
//
// Invariants:
//   - One Go struct declares a relation's columns and is its row. Its zero fields are the values of
//     what pgcalf does not have, and a relation of such objects is empty.
//   - Names, OIDs and column types are PostgreSQL 16's.
//   - Nothing here changes the catalog, and only sequences are locked.
//
// This package is internal to pgcalf; its API may change.
package sysviews

import (
	"iter"
	"slices"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/expr/extension"
	"github.com/pgcalf/pgcalf/types"
)

// shared is what every instance in the process uses. It is built once and never changes.
type shared struct {
	registry    *expr.Registry
	catalog     *catalog.Snapshot
	definitions map[types.OID]definition
	extensions  []expr.Extension
}

var (
	buildOnce sync.Once
	built     shared
)

func builtins() *shared {
	buildOnce.Do(func() {
		built.registry = expr.NewRegistry(append(builtin.Families(),
			sessionFuncs(), roleFuncs(), settingFuncs(), notifyFuncs(), backendFuncs(), objectFuncs(), partitionFuncs(), publicationFuncs(), originFuncs(), definitionFuncs(), triggerFuncs(), policyFuncs(), textSearchFuncs(), routineFuncs(), sizeFuncs(), tablespaceFuncs(), activityFuncs(), walFuncs(), recoveryFuncs(), walFileFuncs(), slotFuncs(), decodingFuncs(), archivingFuncs(), hasPrivilegeFuncs(), aclFuncs(), nameFuncs(), inputFuncs(), keywordFuncs(), toolFuncs(), sequenceFuncs())...)
		built.definitions = map[types.OID]definition{}
		var relations []*catalog.Relation
		for _, d := range slices.Concat(relationCatalogs(), partitionCatalogs(), publicationCatalogs(), subscriptionCatalogs(), typeCatalogs(), operatorCatalogs(), textSearchCatalogs(), absentCatalogs(), extensionCatalogs(), instanceCatalogs(), roleCatalogs(), settingCatalogs(), workViews(), senderViews(), backupViews(), views(), activityViews(), connectionViews(), sequenceCatalogs(), aclCatalogs(), policyCatalogs()) {
			built.definitions[d.relation.OID], relations = d, append(relations, d.relation)
		}
		built.catalog = catalog.Builtin(relations...).WithInformationSchema(func() []*catalog.Relation { return information().relations })
		built.extensions = extension.All(built.registry)
		for _, e := range built.extensions {
			built.catalog = built.catalog.Offering(built.registry.Add(e))
		}
		stats, members := statementStats()
		offered := built.registry.Add(stats)
		offered.Untrusted = true
		for _, d := range members {
			built.definitions[d.relation.OID], offered.Relations = d, append(offered.Relations, d.relation)
		}
		built.catalog = built.catalog.Offering(offered)
	})
	return &built
}

// Registry returns every built-in function, operator and cast.
func Registry() *expr.Registry { return builtins().registry }

// Catalog returns the built-in objects, for catalog.Open.
func Catalog() *catalog.Snapshot { return builtins().catalog }

// Rows computes a system relation, with a vector for each column. The caller wants only the rows in
// which some columns, given by their places, equal keys, though it may get others.
func Rows(env *expr.Env, rel *catalog.Relation, keys map[int]types.Value) ([]*types.Vector, error) {
	if rel.Sequence != nil {
		return sequenceRow(env, rel)
	}
	s := sourceOf(env)
	if s.read, s.keys = rel, keys; rel.Schema == catalog.InformationSchemaOID {
		return information().definitions[rel.OID].rows(s)
	}
	return builtins().definitions[rel.OID].rows(s)
}

// source is what rows and system functions are computed from.
type source struct {
	*catalog.Snapshot
	env  *expr.Env
	read *catalog.Relation
	keys map[int]types.Value
	key  types.Value // the one that keyedBy last found
	err  error       // why a relation's rows ended early
}

func sourceOf(env *expr.Env) *source { return &source{Snapshot: env.Session.Catalog(), env: env} }

func (s *source) searchPath() []string { return s.env.Session.Settings().SearchPath }

// keyedBy reports whether there is a key for a column, and then leaves it in s.key.
func (s *source) keyedBy(column string) bool {
	for place, key := range s.keys {
		if s.read.Columns[place].Name == column {
			s.key = key
			return true
		}
	}
	return false
}

// relations yields the relations that can match the key, given the columns that hold a relation's
// OID and its name.
func (s *source) relations(oidColumn, nameColumn string) iter.Seq[*catalog.Relation] {
	var found []*catalog.Relation
	switch {
	case s.keyedBy(oidColumn):
		found = append(found, s.Relation(oidOf(s.key)))
	case s.keyedBy(nameColumn):
		for schema := range s.Schemas() {
			found = append(found, s.RelationByName(schema.OID, s.key.Str))
		}
	default:
		return slices.Values(append(slices.Collect(catalog.All[*catalog.Relation](s.Snapshot)), s.InformationViews()...))
	}
	return slices.Values(slices.DeleteFunc(found, func(r *catalog.Relation) bool { return r == nil }))
}

func oidOf(v types.Value) types.OID      { return types.OID(v.Int) }
func oidValue(oid types.OID) types.Value { return types.IntValue(int64(oid)) }
