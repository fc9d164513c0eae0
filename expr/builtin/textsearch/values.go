package textsearch

import (
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

func vectorOf(v types.Value) tsearch.Vector { return tsearch.Vector(v.Str) }
func queryOf(v types.Value) tsearch.Query   { return tsearch.Query(v.Str) }

func vectorFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Comparison(3622, "tsvector_cmp", vector),
		expr.Sender(3638, "tsvectorsend", vector),
		expr.Strict(3711, "length", expr.Pure1(func(v string) int32 { return int32(tsearch.Vector(v).Len()) }), types.Int4, vector),
		declare(3625, "tsvector_concat", func(s *Site, args []types.Value) (types.Value, error) {
			s.builder.Concat(vectorOf(args[0]), vectorOf(args[1]))
			return valueOf(s.builder.Finish())
		}, vector, vector, vector).AsOperator("||"),
		declare(3623, "strip", func(s *Site, args []types.Value) (types.Value, error) {
			return s.edit(args[0], func(string, tsearch.Position) (tsearch.Position, bool) { return 0, true })
		}, vector, vector),
		declare(3624, "setweight", setWeight, vector, vector, types.Char),
		declare(3320, "setweight", setWeight, vector, vector, types.Char, text.Array),
		declare(3321, "ts_delete", func(s *Site, args []types.Value) (types.Value, error) {
			return s.edit(args[0], func(lexeme string, at tsearch.Position) (tsearch.Position, bool) { return at, lexeme != args[1].Str })
		}, vector, vector, text),
		declare(3323, "ts_delete", func(s *Site, args []types.Value) (types.Value, error) {
			listed := lexemeSet(args[1])
			return s.edit(args[0], func(lexeme string, at tsearch.Position) (tsearch.Position, bool) { return at, !listed[lexeme] })
		}, vector, vector, text.Array),
		declare(3319, "ts_filter", filter, vector, vector, types.Char.Array),
		declare(3327, "array_to_tsvector", fromArray, vector, text.Array),
		declare(3326, "tsvector_to_array", func(_ *Site, args []types.Value) (types.Value, error) {
			var lexemes []string
			for lexeme := range vectorOf(args[0]).All {
				lexemes = append(lexemes, lexeme)
			}
			return texts(lexemes...)
		}, text.Array, vector),
	}
}

func (s *Site) edit(v types.Value, edit func(string, tsearch.Position) (tsearch.Position, bool)) (types.Value, error) {
	s.builder.AddEdited(vectorOf(v), edit)
	return valueOf(s.builder.Finish())
}

func lexemeSet(array types.Value) map[string]bool {
	set := map[string]bool{}
	for _, element := range types.DecodeArray(text, array.Str).Elements {
		if !element.Null {
			set[element.Str] = true
		}
	}
	return set
}

func weightOf(letter types.Value) (tsearch.Weight, error) {
	if letter.Str != "" {
		if w, ok := tsearch.WeightOf(letter.Str[0]); ok {
			return w, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, `unrecognized weight: "%s"`, strings.ToValidUTF8(letter.Str, "?"))
}

func setWeight(s *Site, args []types.Value) (types.Value, error) {
	weight, err := weightOf(args[1])
	if err != nil {
		return types.Value{}, err
	}
	var only map[string]bool
	if len(args) > 2 {
		only = lexemeSet(args[2])
	}
	return s.edit(args[0], func(lexeme string, at tsearch.Position) (tsearch.Position, bool) {
		if at != 0 && (only == nil || only[lexeme]) {
			at = tsearch.At(at.Place(), weight)
		}
		return at, true
	})
}

func filter(s *Site, args []types.Value) (types.Value, error) {
	var kept tsearch.Weights
	for _, letter := range types.DecodeArray(types.Char, args[1].Str).Elements {
		if letter.Null {
			return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "weight array may not contain nulls")
		}
		weight, err := weightOf(letter)
		if err != nil {
			return types.Value{}, err
		}
		kept |= 1 << weight
	}
	return s.edit(args[0], func(_ string, at tsearch.Position) (tsearch.Position, bool) {
		return at, at != 0 && kept.Has(at.Weight())
	})
}

func fromArray(_ *Site, args []types.Value) (types.Value, error) {
	var b tsearch.Builder
	for _, lexeme := range types.DecodeArray(text, args[0].Str).Elements {
		if lexeme.Null {
			return types.Value{}, pgerr.New(pgerr.NullValueNotAllowed, "lexeme array may not contain nulls")
		} else if lexeme.Str == "" {
			return types.Value{}, pgerr.New(pgerr.ZeroLengthCharacterString, "lexeme array may not contain empty strings")
		}
		b.Add(lexeme.Str, 0)
	}
	return valueOf(b.Finish())
}

func queryFuncs() []*expr.Func {
	join := func(op tsearch.Op, distance int) body {
		return func(_ *Site, args []types.Value) (types.Value, error) {
			distance := distance
			if len(args) > 2 {
				distance = int(args[2].Int)
			}
			if err := tsearch.CheckDistance(distance); err != nil {
				return types.Value{}, err
			}
			return valueOf(tsearch.Join(op, distance, queryOf(args[0]).Tree(), queryOf(args[1]).Tree()).Query())
		}
	}
	match := func(oid types.OID, name, operator string, vectorAt int, args ...*types.Type) *expr.Func {
		return expr.PerSite(oid, name, func(*expr.Call) expr.Kernel {
			s := new(Site)
			return expr.Pure2(func(left, right string) bool {
				sides := [2]string{left, right}
				return s.matcher.Matches(tsearch.Vector(sides[vectorAt]), s.treeOf(types.StringValue(sides[1-vectorAt])))
			})
		}, types.Bool, args...).AsOperator(operator)
	}
	contains := func(a, b string) bool { return tsearch.Query(a).Contains(tsearch.Query(b)) }
	return []*expr.Func{
		match(3634, "ts_match_vq", "@@", 0, vector, query),
		match(3635, "ts_match_qv", "@@", 1, query, vector),
		match(3660, "ts_match_vq_deprecated", "@@@", 0, vector, query),
		match(3661, "ts_match_qv_deprecated", "@@@", 1, query, vector),
		expr.Comparison(3668, "tsquery_cmp", query),
		expr.Sender(3640, "tsquerysend", query),
		declare(3669, "tsquery_and", join(tsearch.And, 0), query, query, query).AsOperator("&&"),
		declare(3670, "tsquery_or", join(tsearch.Or, 0), query, query, query).AsOperator("||"),
		declare(5003, "tsquery_phrase", join(tsearch.Phrase, 1), query, query, query).AsOperator("<->"),
		declare(5004, "tsquery_phrase", join(tsearch.Phrase, 1), query, query, query, types.Int4),
		declare(3671, "tsquery_not", func(_ *Site, args []types.Value) (types.Value, error) {
			return valueOf(tsearch.Negate(queryOf(args[0]).Tree()).Query())
		}, query, query).AsOperator("!!"),
		expr.Strict(3691, "tsq_mcontains", expr.Pure2(contains), types.Bool, query, query).AsOperator("@>"),
		expr.Strict(3692, "tsq_mcontained", expr.Pure2(func(a, b string) bool { return contains(b, a) }), types.Bool, query, query).AsOperator("<@"),
		expr.Strict(3672, "numnode", expr.Pure1(func(q string) int32 { return int32(tsearch.Query(q).Len()) }), types.Int4, query),
		expr.Strict(3673, "querytree", expr.Pure1(func(q string) string {
			root := tsearch.Query(q).Tree()
			if root != nil && root.Positive() == nil {
				return "T"
			}
			return string(root.Positive().AppendText(nil))
		}), text, query),
		declare(3684, "ts_rewrite", func(s *Site, args []types.Value) (types.Value, error) {
			if queryOf(args[1]).Len() == 0 {
				return args[0], nil
			}
			return valueOf(tsearch.Rewrite(queryOf(args[0]), [][2]tsearch.Query{{queryOf(args[1]), queryOf(args[2])}}, s.interrupted))
		}, query, query, query, query),
	}
}
