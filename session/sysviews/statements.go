package sysviews

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

// statementStats declares the extension pg_stat_statements, and its views.
func statementStats() (expr.Extension, []definition) {
	views := []definition{
		declare(14700, "pg_stat_statements", listStatements),
		declare(14701, "pg_stat_statements_info", listStatementsInfo),
	}
	reset := stable(14710, "pg_stat_statements_reset", resetStatements, types.Void, types.Oid, types.Oid, types.Int8).
		With(expr.Volatile).Named("userid", "dbid", "queryid")
	reset.Defaults = []types.Value{types.IntValue(0), types.IntValue(0), types.IntValue(0)}
	newRows := func(*expr.Call) expr.RowSource { return &statementRows{view: views[0]} }
	list := expr.SetOf(14711, "pg_stat_statements", newRows, types.Record, types.Bool).With(expr.Volatile).Named("showtext")
	for _, column := range views[0].relation.Columns {
		list.Columns = append(list.Columns, expr.ResultColumn{Name: column.Name, Type: column.Type})
	}
	return expr.Extension{
		OID: types.StatementStatsExtension, Name: "pg_stat_statements", Version: "1.10",
		Comment: "track planning and execution statistics of all SQL statements executed",
		Family:  expr.Family{Funcs: []*expr.Func{forSuperusers(reset), leaderOnly(list)}},
	}, views
}

func resetStatements(s *source, args []types.Value) (types.Value, error) {
	s.instance().Statements().Reset(activity.StatementKey{User: oidOf(args[0]), Database: oidOf(args[1]), QueryID: args[2].Int})
	return types.Value{}, nil
}

// pgStatStatements has zeros for planning, which is part of the time of execution here, and for what is not counted by statement.
type pgStatStatements struct {
	UserID, DBID oid
	TopLevel     bool
	QueryID      *int64
	Query        *string
	Plans        int64
	TotalPlan    float64 `sql:"total_plan_time"`
	MinPlan      float64 `sql:"min_plan_time"`
	MaxPlan      float64 `sql:"max_plan_time"`
	MeanPlan     float64 `sql:"mean_plan_time"`
	StddevPlan   float64 `sql:"stddev_plan_time"`
	Calls        int64
	Total        float64 `sql:"total_exec_time"`
	Min          float64 `sql:"min_exec_time"`
	Max          float64 `sql:"max_exec_time"`
	Mean         float64 `sql:"mean_exec_time"`
	Stddev       float64 `sql:"stddev_exec_time"`
	Rows         int64
	Shared       blockCounts                   `sql:"shared_blks"`
	Local        blockCounts                   `sql:"local_blks"`
	Temp         struct{ Read, Written int64 } `sql:"temp_blks"`
	Blk          blockTimes
	TempBlk      blockTimes `sql:"temp_blk"`
	WAL          walCounts
	JIT          jitCounts
}

type blockCounts struct{ Hit, Read, Dirtied, Written int64 }

type blockTimes struct {
	Read  float64 `sql:"read_time"`
	Write float64 `sql:"write_time"`
}

type walCounts struct {
	Records, FPI int64
	Bytes        decimal
}

type jitCounts struct {
	Functions                        int64
	Generation                       struct{ Time float64 }
	Inlining, Optimization, Emission struct {
		Count int64
		Time  float64
	}
}

func listStatements(s *source, add func(pgStatStatements)) {
	by, none := s.env.Session.Authority(), decimal(numeric.FromInt(0).Encode())
	for _, st := range s.instance().Statements().List() {
		row := pgStatStatements{
			UserID: st.User, DBID: st.Database, TopLevel: true, QueryID: &st.QueryID, Query: &st.Text, Calls: st.Calls, Rows: st.Rows,
			Total: st.Total, Min: st.Min, Max: st.Max, Mean: st.Mean(), Stddev: st.Deviation(), WAL: walCounts{Bytes: none},
		}
		if st.User != by.Role && !by.HasPrivilegesOf(catalog.ReadAllStatsRole) {
			row.QueryID, row.Query = nil, new("<insufficient privilege>")
		}
		add(row)
	}
}

type pgStatStatementsInfo struct {
	Dealloc int64
	Reset   *timestamptz `sql:"stats_reset"`
}

func listStatementsInfo(s *source, add func(pgStatStatementsInfo)) {
	evictions, since := s.instance().Statements().Evictions()
	add(pgStatStatementsInfo{evictions, moment(since)})
}

// statementRows is the function pg_stat_statements, which gives the view's rows with or without their texts.
type statementRows struct {
	view     definition
	columns  []*types.Vector
	showText bool
	next     int32
}

func (r *statementRows) Start(env *expr.Env, args []types.Value) (err error) {
	r.columns, err = r.view.rows(sourceOf(env))
	r.showText, r.next = args[0].Bool(), 0
	return err
}

func (r *statementRows) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	n := int32(min(limit, r.columns[0].Len()-int(r.next)))
	for i, column := range r.view.relation.Columns {
		out[i].Reset(column.Type.Kind, 0)
		for row := range n {
			value := r.columns[i].Get(r.next + row)
			if column.Name == "query" && !r.showText {
				value = types.Null()
			}
			out[i].AppendValue(value)
		}
	}
	r.next += n
	return int(n), nil
}
