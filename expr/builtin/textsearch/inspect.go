package textsearch

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// A nextRow gives the rows of a set one at a time, and then nil.
type nextRow func() ([]types.Value, error)

type setBody func(s *Site, args []types.Value) (nextRow, error)

type rowSource struct {
	site    Site
	columns []expr.ResultColumn
	start   setBody
	next    nextRow
}

func declareSet(oid types.OID, name string, start setBody, columns []expr.ResultColumn, args ...*types.Type) *expr.Func {
	f := expr.SetOf(oid, name, func(*expr.Call) expr.RowSource { return &rowSource{columns: columns, start: start} }, types.Record, args...)
	f.Columns = columns
	return f
}

func (r *rowSource) Start(env *expr.Env, args []types.Value) (err error) {
	r.site.Enter(env)
	r.next, err = r.start(&r.site, args)
	return err
}

func (r *rowSource) Next(_ *expr.Env, limit int, out []*types.Vector) (rows int, _ error) {
	for i, column := range r.columns {
		out[i].Reset(column.Type.Kind, 0)
	}
	for ; rows < limit; rows++ {
		row, err := r.next()
		if row == nil || err != nil {
			return rows, err
		}
		for i, value := range row {
			out[i].AppendValue(value)
		}
	}
	return rows, nil
}

// numbered gives a row for each number from 0 up to count.
func numbered(count int, row func(i int) ([]types.Value, error)) nextRow {
	done := 0
	return func() ([]types.Value, error) {
		if done == count {
			return nil, nil
		}
		done++
		return row(done - 1)
	}
}

func tokenRows(document string, row func(token.Token) ([]types.Value, error)) nextRow {
	scanner := token.NewScanner(document)
	return func() ([]types.Value, error) {
		if t, more := scanner.Next(); more {
			return row(t)
		}
		return nil, nil
	}
}

func column(name string, t *types.Type) expr.ResultColumn {
	return expr.ResultColumn{Name: name, Type: t}
}

func inspectionFuncs() []*expr.Func {
	id, alias, description, written := column("tokid", types.Int4), column("alias", text), column("description", text), column("token", text)
	typeColumns, tokenColumns := []expr.ResultColumn{id, alias, description}, []expr.ResultColumn{id, written}
	debugColumns := []expr.ResultColumn{
		alias, description, written, column("dictionaries", types.Regdictionary.Array), column("dictionary", types.Regdictionary), column("lexemes", text.Array),
	}
	entryColumns := []expr.ResultColumn{column("lexeme", text), column("positions", types.Int2.Array), column("weights", text.Array)}
	return []*expr.Func{
		declareSet(3322, "unnest", entries, entryColumns, vector).Named("tsvector"),
		declareSet(3713, "ts_token_type", tokenTypes, typeColumns, types.Oid).Named("parser_oid"),
		declareSet(3714, "ts_token_type", tokenTypes, typeColumns, text).Named("parser_name").With(expr.Stable),
		declareSet(3715, "ts_parse", parse, tokenColumns, types.Oid, text).Named("parser_oid", "txt"),
		declareSet(3716, "ts_parse", parse, tokenColumns, text, text).Named("parser_name", "txt").With(expr.Stable),
		declareSet(6183, "ts_debug", debug, debugColumns, types.Regconfig, text).Named("config", "document").With(expr.Stable),
		declareSet(6184, "ts_debug", func(s *Site, args []types.Value) (nextRow, error) {
			config, err := s.currentConfig()
			if err != nil {
				return nil, err
			}
			return debug(s, []types.Value{types.IntValue(int64(config)), args[0]})
		}, debugColumns, text).Named("document").With(expr.Stable),
		declare(3723, "ts_lexize", func(s *Site, args []types.Value) (types.Value, error) {
			return s.lexize(types.OID(args[0].Int), args[1].Str)
		}, text.Array, types.Regdictionary, text),
	}
}

func (s *Site) lexize(dictionary types.OID, word string) (types.Value, error) {
	d, err := s.snapshot.Dictionary(dictionary)
	switch lexeme, verdict := d.Lexize(word); {
	case err != nil || verdict == tsearch.Unknown:
		return types.Null(), err
	case lexeme == "" && verdict == tsearch.Known:
		return texts()
	default:
		return texts(lexeme)
	}
}

func entries(_ *Site, args []types.Value) (nextRow, error) {
	v := vectorOf(args[0])
	return numbered(v.Len(), func(entry int) (_ []types.Value, err error) {
		lexeme, positions := v.Entry(entry)
		row := []types.Value{types.StringValue(lexeme), types.Null(), types.Null()}
		if positions == "" {
			return row, nil
		}
		places, weights := make([]types.Value, positions.Len()), make([]string, positions.Len())
		for i := range places {
			places[i], weights[i] = types.IntValue(int64(positions.At(i).Place())), string(rune(positions.At(i).Weight().Letter()))
		}
		if row[1], err = types.NewArray(places...).Value(types.Int2); err == nil {
			row[2], err = texts(weights...)
		}
		return row, err
	}), nil
}

// checkParser takes a parser's OID or its name.
func checkParser(parser types.Value) error {
	switch name := strings.ToLower(strings.ReplaceAll(parser.Str, `"`, "")); {
	case parser.Str == "" && types.OID(parser.Int) != catalog.DefaultParser:
		return catalog.MissingSearchObject(catalog.SearchParser, types.OID(parser.Int))
	case parser.Str != "" && strings.TrimPrefix(name, catalog.SystemSchema+".") != "default":
		return pgerr.New(pgerr.UndefinedObject, `text search parser "%s" does not exist`, name)
	}
	return nil
}

func tokenTypes(_ *Site, args []types.Value) (nextRow, error) {
	return numbered(int(token.Last), func(i int) ([]types.Value, error) {
		t := token.Type(i + 1)
		return []types.Value{types.IntValue(int64(t)), types.StringValue(t.Alias()), types.StringValue(t.Description())}, nil
	}), checkParser(args[0])
}

func parse(_ *Site, args []types.Value) (nextRow, error) {
	return tokenRows(args[1].Str, func(t token.Token) ([]types.Value, error) {
		return []types.Value{types.IntValue(int64(t.Type)), types.StringValue(t.Text)}, nil
	}), checkParser(args[0])
}

// debug shows the first dictionary that makes something of each token, even if that only filters it.
func debug(s *Site, args []types.Value) (nextRow, error) {
	config := s.snapshot.SearchObject(catalog.SearchConfiguration, types.OID(args[0].Int))
	if config == nil {
		return nil, catalog.MissingSearchObject(catalog.SearchConfiguration, types.OID(args[0].Int))
	}
	return tokenRows(args[1].Str, func(t token.Token) (_ []types.Value, err error) {
		var listed []types.Value
		chosen, lexemes := types.Null(), types.Null()
		for _, dictionary := range config.Mapping[t.Type] {
			if listed = append(listed, types.IntValue(int64(dictionary))); !lexemes.Null {
				continue
			}
			if lexemes, err = s.lexize(dictionary, t.Text); err != nil {
				return nil, err
			} else if !lexemes.Null {
				chosen = listed[len(listed)-1]
			}
		}
		all, err := types.NewArray(listed...).Value(types.Regdictionary)
		return []types.Value{types.StringValue(t.Type.Alias()), types.StringValue(t.Type.Description()), types.StringValue(t.Text), all, chosen, lexemes}, err
	}), nil
}
