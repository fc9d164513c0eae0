// Package pgtrgm is the extension pg_trgm: the similarity of texts by their trigrams. Its operator class is in expr/gin.
//
// This package is internal to pgcalf; its API may change.
package pgtrgm

import (
	"strconv"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch/trigram"
)

// members numbers the functions in the order in which they are declared: add only at the end.
type members struct{ expr.Family }

func (m *members) add(f *expr.Func) *expr.Func {
	const firstOID = 15910
	f.OID, m.Funcs = types.OID(firstOID+len(m.Funcs)), append(m.Funcs, f)
	return f
}

// A measure gives the similarity of two texts.
type measure func(c *trigram.Comparer, env *expr.Env, a, b string) (float32, error)

func (m measure) commuted() measure {
	return func(c *trigram.Comparer, env *expr.Env, a, b string) (float32, error) { return m(c, env, b, a) }
}

// measuring declares a function of a similarity.
func measuring[R types.Scalar](name string, m measure, result *types.Type, finish func(*expr.Env, float32) R) *expr.Func {
	return expr.PerSite(0, name, func(*expr.Call) expr.Kernel {
		c := new(trigram.Comparer)
		return expr.Lift2(func(env *expr.Env, a, b string) (R, error) {
			similarity, err := m(c, env, a, b)
			return finish(env, similarity), err
		})
	}, result, types.Text, types.Text)
}

// family adds a similarity with its two operators, and if they have any their commutators.
func (m *members) family(name string, of measure, threshold func(*settings.TextSearch) float64, operators ...string) {
	m.add(measuring(name, of, types.Float4, func(_ *expr.Env, similarity float32) float32 { return similarity }))
	reaches := func(env *expr.Env, similarity float32) bool {
		return float64(similarity) >= threshold(&env.Session.Settings().TextSearch)
	}
	distance := func(_ *expr.Env, similarity float32) float32 { return 1 - similarity }
	m.add(measuring(name+"_op", of, types.Bool, reaches)).AsOperator(operators[0]).With(expr.Stable)
	if len(operators) == 2 {
		m.add(measuring(name+"_dist", of, types.Float4, distance)).AsOperator(operators[1])
		return
	}
	m.add(measuring(name+"_dist_op", of, types.Float4, distance)).AsOperator(operators[1])
	m.add(measuring(name+"_commutator_op", of.commuted(), types.Bool, reaches)).AsOperator(operators[2]).With(expr.Stable)
	m.add(measuring(name+"_dist_commutator_op", of.commuted(), types.Float4, distance)).AsOperator(operators[3])
}

// Extension declares the extension.
func Extension() expr.Extension {
	whole := func(c *trigram.Comparer, _ *expr.Env, a, b string) (float32, error) { return c.Similarity(a, b), nil }
	byWord := func(strict bool) measure {
		return func(c *trigram.Comparer, env *expr.Env, a, b string) (float32, error) {
			return c.WordSimilarity(a, b, strict, env.Interrupted)
		}
	}
	var m members
	m.family("similarity", whole, func(s *settings.TextSearch) float64 { return s.Similarity }, "%", "<->")
	m.family("word_similarity", byWord(false), func(s *settings.TextSearch) float64 { return s.WordSimilarity }, "<%", "<<->", "%>", "<->>")
	m.family("strict_word_similarity", byWord(true), func(s *settings.TextSearch) float64 { return s.StrictWordSimilarity }, "<<%", "<<<->", "%>>", "<->>>")
	m.add(expr.Strict(0, "show_trgm", expr.LiftValues(showTrigrams), types.Text.Array, types.Text))
	m.add(expr.Strict(0, "show_limit", expr.LiftValues(showLimit), types.Float4)).With(expr.Stable)
	m.add(expr.Strict(0, "set_limit", expr.LiftValues(setLimit), types.Float4, types.Float4)).With(expr.Volatile).Label(catalog.ParallelUnsafe)
	return expr.Extension{
		OID: types.TrigramExtension, Name: "pg_trgm", Version: "1.6", Family: m.Family,
		Comment: "text similarity measurement and index searching based on trigrams",
	}
}

func showTrigrams(_ *expr.Env, args []types.Value) (types.Value, error) {
	var shown []types.Value
	for _, t := range trigram.Set(nil, args[0].Str) {
		shown = append(shown, types.StringValue(t.String()))
	}
	return types.NewArray(shown...).Value(types.Text)
}

func showLimit(env *expr.Env, _ []types.Value) (types.Value, error) {
	return types.FloatValue(float64(float32(env.Session.Settings().TextSearch.Similarity))), nil
}

func setLimit(env *expr.Env, args []types.Value) (types.Value, error) {
	_, err := env.Session.SetSetting("pg_trgm.similarity_threshold", strconv.FormatFloat(args[0].Float(), 'g', -1, 32), false)
	return args[0], err
}
