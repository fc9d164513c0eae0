package textsearch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

const statOID, rewriteOID = 3689, 3685

// statementFuncs are those that run a query, which they are given as text.
func statementFuncs() []*expr.Func {
	columns := []expr.ResultColumn{column("word", text), column("ndoc", types.Int4), column("nentry", types.Int4)}
	funcs := []*expr.Func{
		declareSet(statOID, "ts_stat", statistics, columns, text).Named("query"),
		declareSet(3690, "ts_stat", statistics, columns, text, text).Named("query", "weights"),
		declare(rewriteOID, "ts_rewrite", rewriteByTable, query, query, text),
	}
	for _, f := range funcs {
		f.With(expr.Volatile).Label(catalog.ParallelUnsafe)
	}
	return funcs
}

// runQuery runs sql as the body of a SQL function, and visits the rows that have no NULL.
func (s *Site) runQuery(oid types.OID, name, sql, wanted string, columns []expr.ResultColumn, visit func(row []types.Value)) error {
	result, vectors, row := columns[0].Type, make([]*types.Vector, len(columns)), make([]types.Value, len(columns))
	if len(columns) > 1 {
		result = types.Record
	} else {
		columns = nil
	}
	for i := range vectors {
		vectors[i] = new(types.Vector)
	}
	f := expr.DeclareRoutine(&expr.Routine{SchemaName: catalog.SystemSchema, Function: &catalog.Function{
		OID: oid, Schema: catalog.SystemSchemaOID, Name: name, Body: sql, Result: catalog.StoredType{Type: result}, ReturnsSet: true,
		Volatility: catalog.Stable, Parallel: catalog.ParallelUnsafe,
	}}, nil, result, columns)
	source := f.NewRows(nil)
	err := source.Start(s.env, nil)
	if pgerr.Is(err, pgerr.InvalidFunctionDefinition) {
		return pgerr.New(pgerr.InvalidParameterValue, "%s query must return %s", name, wanted)
	}
	for rows := 1; rows > 0 && err == nil; err = cmp.Or(err, s.interrupted()) {
		const batchRows = 1024
		rows, err = source.Next(s.env, batchRows, vectors)
		for at := range int32(rows) {
			for i, v := range vectors {
				row[i] = v.Get(at)
			}
			if !slices.ContainsFunc(row, func(v types.Value) bool { return v.Null }) {
				visit(row)
			}
		}
	}
	return err
}

func rewriteByTable(s *Site, args []types.Value) (types.Value, error) {
	var rules [][2]tsearch.Query
	columns := []expr.ResultColumn{column("target", query), column("substitute", query)}
	if err := s.runQuery(rewriteOID, "ts_rewrite", args[1].Str, "two tsquery columns", columns, func(row []types.Value) {
		rules = append(rules, [2]tsearch.Query{queryOf(row[0]), queryOf(row[1])})
	}); err != nil {
		return types.Value{}, err
	}
	return valueOf(tsearch.Rewrite(queryOf(args[0]), rules, s.interrupted))
}

func statistics(s *Site, args []types.Value) (nextRow, error) {
	var weights tsearch.Weights
	for i := 0; len(args) > 1 && i < len(args[1].Str); i++ {
		if w, ok := tsearch.WeightOf(args[1].Str[i]); ok {
			weights |= 1 << w
		}
	}
	type tally struct{ documents, entries int64 }
	tallies := map[string]*tally{}
	err := s.runQuery(statOID, "ts_stat", args[0].Str, "one tsvector column", []expr.ResultColumn{column("", vector)}, func(row []types.Value) {
		for lexeme, positions := range vectorOf(row[0]).All {
			if n := occurrences(positions, weights); n > 0 {
				if tallies[lexeme] == nil {
					tallies[strings.Clone(lexeme)] = new(tally)
				}
				tallies[lexeme].documents++
				tallies[lexeme].entries += n
			}
		}
	})
	words := slices.Sorted(maps.Keys(tallies))
	return numbered(len(words), func(i int) ([]types.Value, error) {
		word := words[len(words)-1-i]
		return []types.Value{types.StringValue(word), types.IntValue(tallies[word].documents), types.IntValue(tallies[word].entries)}, nil
	}), err
}

func occurrences(positions tsearch.Positions, weights tsearch.Weights) (n int64) {
	if weights == 0 {
		return int64(max(1, positions.Len()))
	}
	for i := range positions.Len() {
		if weights.Has(positions.At(i).Weight()) {
			n++
		}
	}
	return n
}
