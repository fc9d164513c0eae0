// Package textsearch declares the functions and operators of full-text search.
//
// Invariant: a call site keeps a configuration only while the catalog stays the same.
//
// This package is internal to pgcalf; its API may change.
package textsearch

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

var vector, query, text = types.TSVector, types.TSQuery, types.Text

// Family returns them all.
func Family() expr.Family {
	return expr.Family{Funcs: slices.Concat(vectorFuncs(), queryFuncs(), rankFuncs(), documentFuncs(), headlineFuncs(), inspectionFuncs(), statementFuncs())}
}

// A Site is what one call site keeps from row to row. The zero Site is ready for use.
type Site struct {
	env       *expr.Env
	snapshot  *catalog.Snapshot
	analyzers map[types.OID]*tsearch.Analyzer

	settings      *settings.Values
	defaultConfig types.OID // under those settings

	query tsearch.Query
	tree  *tsearch.Node

	builder tsearch.Builder
	matcher tsearch.Matcher
	ranker  tsearch.Ranker
}

type body func(s *Site, args []types.Value) (types.Value, error)

func declare(oid types.OID, name string, run body, result *types.Type, args ...*types.Type) *expr.Func {
	return expr.PerSite(oid, name, func(*expr.Call) expr.Kernel {
		s := new(Site)
		return expr.LiftValues(func(env *expr.Env, args []types.Value) (types.Value, error) {
			s.Enter(env)
			return run(s, args)
		})
	}, result, args...)
}

// A configuredBody takes the arguments that follow a configuration.
type configuredBody func(s *Site, a *tsearch.Analyzer, args []types.Value) (types.Value, error)

// configured declares a function that takes a configuration first, and its stable twin that uses the default.
func configured(oid, twin types.OID, name string, run configuredBody, result *types.Type, args ...*types.Type) []*expr.Func {
	given := func(s *Site, args []types.Value) (types.Value, error) {
		a, err := s.Analyzer(types.OID(args[0].Int))
		if err != nil {
			return types.Value{}, err
		}
		return run(s, a, args[1:])
	}
	return []*expr.Func{
		declare(oid, name, given, result, append([]*types.Type{types.Regconfig}, args...)...),
		declare(twin, name, withDefault(run), result, args...).With(expr.Stable),
	}
}

func withDefault(run configuredBody) body {
	return func(s *Site, args []types.Value) (types.Value, error) {
		config, err := s.currentConfig()
		if err != nil {
			return types.Value{}, err
		}
		a, err := s.Analyzer(config)
		if err != nil {
			return types.Value{}, err
		}
		return run(s, a, args)
	}
}

// Enter comes before each row.
func (s *Site) Enter(env *expr.Env) {
	if s.env = env; env.Session == nil {
		return
	}
	if snapshot := env.Session.Catalog(); snapshot != s.snapshot {
		s.snapshot, s.analyzers, s.settings = snapshot, nil, nil
	}
}

func (s *Site) interrupted() error { return s.env.Interrupted() }

func (s *Site) notice(e *pgerr.Error) {
	if s.env.Session != nil {
		s.env.Session.Notify(e)
	}
}

// Analyzer returns one for a configuration.
func (s *Site) Analyzer(config types.OID) (*tsearch.Analyzer, error) {
	if a := s.analyzers[config]; a != nil {
		return a, nil
	}
	mapping, err := s.snapshot.SearchMapping(config)
	if err != nil {
		return nil, err
	}
	a := &tsearch.Analyzer{Notice: s.notice, Interrupted: s.interrupted}
	if a.SetMapping(mapping); s.analyzers == nil {
		s.analyzers = map[types.OID]*tsearch.Analyzer{}
	}
	s.analyzers[config] = a
	return a, nil
}

func (s *Site) currentConfig() (types.OID, error) {
	if now := s.env.Session.Settings(); now != s.settings {
		config, err := s.env.Style.Names.ObjectOID(types.Regconfig, now.TextSearch.Configuration)
		if err != nil {
			return 0, err
		}
		s.settings, s.defaultConfig = now, config
	}
	return s.defaultConfig, nil
}

// treeOf decodes a query only if it is not the last one. The caller must not change the tree.
func (s *Site) treeOf(v types.Value) *tsearch.Node {
	if q := tsearch.Query(v.Str); q != s.query {
		s.query, s.tree = q, q.Tree()
	}
	return s.tree
}

func valueOf[T ~string](value T, err error) (types.Value, error) {
	return types.StringValue(string(value)), err
}

func texts(list ...string) (types.Value, error) {
	values := make([]types.Value, len(list))
	for i, s := range list {
		values[i] = types.StringValue(s)
	}
	return types.NewArray(values...).Value(text)
}
