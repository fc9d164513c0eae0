package textsearch

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

// The trigger functions that keep a tsvector column up to date.
const (
	UpdateTrigger       types.OID = 3752
	UpdateTriggerColumn types.OID = 3753
)

func documentFuncs() []*expr.Func {
	notATrigger := func(*Site, []types.Value) (types.Value, error) {
		return types.Value{}, pgerr.New(pgerr.ERIETriggerProtocolViolated, "tsvector_update_trigger: not fired by trigger manager")
	}
	return slices.Concat(
		configured(3745, 3749, "to_tsvector", toVector, vector, text),
		configured(4211, 4209, "to_tsvector", jsonToVector(types.JSONB), vector, types.JSONB),
		configured(4212, 4210, "to_tsvector", jsonToVector(types.JSON), vector, types.JSON),
		configured(4214, 4213, "jsonb_to_tsvector", jsonToVector(types.JSONB), vector, types.JSONB, types.JSONB),
		configured(4216, 4215, "json_to_tsvector", jsonToVector(types.JSON), vector, types.JSON, types.JSONB),
		configured(3746, 3750, "to_tsquery", toQuery((*tsearch.Analyzer).ToQuery), query, text),
		configured(3747, 3751, "plainto_tsquery", toQuery((*tsearch.Analyzer).PlainQuery), query, text),
		configured(5006, 5001, "phraseto_tsquery", toQuery((*tsearch.Analyzer).PhraseQuery), query, text),
		configured(5007, 5009, "websearch_to_tsquery", toQuery((*tsearch.Analyzer).WebQuery), query, text),
		[]*expr.Func{
			declare(3761, "ts_match_tq", withDefault(matchText), types.Bool, text, query).AsOperator("@@").With(expr.Stable),
			declare(3760, "ts_match_tt", withDefault(matchTexts), types.Bool, text, text).AsOperator("@@").With(expr.Stable),
			declare(3759, "get_current_ts_config", func(s *Site, _ []types.Value) (types.Value, error) {
				config, err := s.currentConfig()
				return types.IntValue(int64(config)), err
			}, types.Regconfig).With(expr.Stable),
			declare(UpdateTrigger, "tsvector_update_trigger", notATrigger, types.Trigger).With(expr.Volatile),
			declare(UpdateTriggerColumn, "tsvector_update_trigger_column", notATrigger, types.Trigger).With(expr.Volatile),
		},
	)
}

func toVector(_ *Site, a *tsearch.Analyzer, args []types.Value) (types.Value, error) {
	if err := a.Add(args[0].Str, false); err != nil {
		return types.Value{}, err
	}
	return valueOf(a.Finish())
}

func toQuery(parse func(*tsearch.Analyzer, string) (*tsearch.Node, error)) configuredBody {
	return func(s *Site, a *tsearch.Analyzer, args []types.Value) (types.Value, error) {
		root, err := parse(a, args[0].Str)
		switch {
		case err != nil:
			return types.Value{}, err
		case root != nil:
		case strings.TrimSpace(args[0].Str) == "":
			s.notice(pgerr.New(pgerr.SuccessfulCompletion, `text-search query doesn't contain lexemes: "%s"`, args[0].Str))
		default:
			s.notice(pgerr.New(pgerr.SuccessfulCompletion, "text-search query contains only stop words or doesn't contain lexemes, ignored"))
		}
		return valueOf(root.Query())
	}
}

func matchText(s *Site, a *tsearch.Analyzer, args []types.Value) (types.Value, error) {
	document, err := toVector(s, a, args)
	return types.BoolValue(err == nil && s.matcher.Matches(vectorOf(document), s.treeOf(args[1]))), err
}

func matchTexts(s *Site, a *tsearch.Analyzer, args []types.Value) (types.Value, error) {
	wanted, err := toQuery((*tsearch.Analyzer).PlainQuery)(s, a, args[1:])
	if err != nil {
		return types.Value{}, err
	}
	return matchText(s, a, []types.Value{args[0], wanted})
}

func headlineFuncs() []*expr.Func {
	const name = "ts_headline"
	return slices.Concat(
		configured(3743, 3754, name, headline(text), text, text, query, text),
		configured(3744, 3755, name, headline(text), text, text, query),
		configured(4201, 4203, name, headline(types.JSONB), types.JSONB, types.JSONB, query, text),
		configured(4202, 4204, name, headline(types.JSONB), types.JSONB, types.JSONB, query),
		configured(4205, 4207, name, headline(types.JSON), types.JSON, types.JSON, query, text),
		configured(4206, 4208, name, headline(types.JSON), types.JSON, types.JSON, query),
	)
}

func headline(of *types.Type) configuredBody {
	return func(s *Site, a *tsearch.Analyzer, args []types.Value) (types.Value, error) {
		var written string
		if len(args) > 2 {
			written = args[2].Str
		}
		options, err := tsearch.ParseHeadlineOptions(written)
		if err != nil {
			return types.Value{}, err
		}
		quote := func(document string) (string, error) { return a.Headline(document, s.treeOf(args[1]), options) }
		if of == text {
			return valueOf(quote(args[0].Str))
		}
		return mapStrings(of, args[0], quote)
	}
}
