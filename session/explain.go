package session

import (
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor"
	"github.com/pgcalf/pgcalf/executor/explain"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/types"
)

// planAsJSON is the type of the result of EXPLAIN (FORMAT JSON), which travels as text does.
var planAsJSON = &types.Type{OID: 114, Name: "json", SQLName: "json", Kind: types.KindBytes, Length: -1, IO: types.Text.IO}

// planAsXML is that of FORMAT XML.
var planAsXML = &types.Type{OID: 142, Name: "xml", SQLName: "xml", Kind: types.KindBytes, Length: -1, IO: types.Text.IO}

func explainOptions(stmt *pg_query.ExplainStmt) (executor.ExplainOptions, error) {
	options := make([]catalog.Option, len(stmt.Options))
	for i, node := range stmt.Options {
		option := node.GetDefElem()
		options[i] = catalog.Option{Name: option.Defname, Value: constantText(option.Arg)}
	}
	return executor.ParseExplainOptions(options)
}

func describeExplain(stmt *pg_query.ExplainStmt) (Result, error) {
	options, err := explainOptions(stmt)
	result := textResult("QUERY PLAN")
	switch options.Format {
	case explain.JSON:
		result.Columns[0].Typ = planAsJSON
	case explain.XML:
		result.Columns[0].Typ = planAsXML
	}
	return result, err
}

func (s *Session) explain(p *portal, stmt *pg_query.ExplainStmt) (*textRows, error) {
	options, err := explainOptions(stmt)
	if err != nil {
		return nil, err
	}
	options.Query = p.statement.Text
	var lines []string
	explain := func(bound *query.Statement) (_ int64, err error) {
		lines, err = s.explainQuery(&p.frame, bound, options)
		return 0, err
	}
	switch create := stmt.Query.GetCreateTableAsStmt(); {
	case p.binding != nil:
		_, err = explain(p.binding.Statement)
	case stmt.Query.GetExecuteStmt() != nil:
		err = s.explainPrepared(&p.frame, stmt.Query.GetExecuteStmt(), explain)
	case stmt.Query.GetDeclareCursorStmt() != nil:
		err = s.explainSource(&p.frame, stmt.Query.GetDeclareCursorStmt().Query, explain)
	case create == nil:
		err = pgerr.Unsupported("EXPLAIN of this statement")
	case options.Analyze:
		_, err = ddl.Execute(s.ddlContext(&p.frame, explain), parser.Statement{Node: stmt.Query})
	default:
		err = s.explainSource(&p.frame, create.Query, explain)
	}
	return &textRows{lines}, err
}

func (s *Session) explainSource(f *frame, node *pg_query.Node, explain func(*query.Statement) (int64, error)) error {
	source, err := s.bindSource(f, node)
	if err == nil {
		_, err = explain(source)
	}
	return err
}

func (s *Session) explainPrepared(f *frame, stmt *pg_query.ExecuteStmt, explain func(*query.Statement) (int64, error)) error {
	target, b, err := s.bindExecute(f, stmt)
	switch {
	case err != nil:
	case target.isUtility():
		err = pgerr.Unsupported("EXPLAIN of this statement")
	default:
		_, err = explain(b.Statement)
	}
	return err
}

func (s *Session) explainQuery(f *frame, bound *query.Statement, options executor.ExplainOptions) ([]string, error) {
	if err := s.checkQuery(bound); err != nil && options.Analyze {
		return nil, err
	}
	s.takeSnapshot(f)
	began := time.Now()
	ready, err := s.planOnce(bound, f)
	if err != nil {
		return nil, err
	}
	instrumented := f.Context
	return executor.Explain(&instrumented, ready.Plan, options, time.Since(began))
}
