package sysviews

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// connectionViews list what the session keeps for its client.
func connectionViews() []definition {
	return []definition{declare(12077, "pg_cursors", listCursors), declare(12095, "pg_prepared_statements", listPreparedStatements)}
}

type pgCursors struct {
	Name, Statement string
	Holdable        bool        `sql:"is_holdable"`
	Binary          bool        `sql:"is_binary"`
	Scrollable      bool        `sql:"is_scrollable"`
	Made            timestamptz `sql:"creation_time"`
}

func listCursors(s *source, add func(pgCursors)) {
	for _, c := range s.env.Session.Connection().Cursors() {
		add(pgCursors{c.Name, c.Text, c.Holdable, c.Binary, c.Scrollable, timestamptz(datetime.FromTime(c.Made))})
	}
}

type pgPreparedStatements struct {
	Name, Statement string
	Made            timestamptz `sql:"prepare_time"`
	Params          []regtype   `sql:"parameter_types"`
	Result          []regtype   `sql:"result_types"`
	FromSQL         bool        `sql:"from_sql"`
	GenericPlans    int64       `sql:"generic_plans"`
	CustomPlans     int64       `sql:"custom_plans"`
}

func listPreparedStatements(s *source, add func(pgPreparedStatements)) {
	regtypes := func(list []*types.Type) []regtype {
		oids := make([]regtype, len(list))
		for i, t := range list {
			oids[i] = regtype(t.OID)
		}
		return oids
	}
	for _, p := range s.env.Session.Connection().PreparedStatements() {
		row := pgPreparedStatements{p.Name, p.Text, timestamptz(datetime.FromTime(p.Made)), regtypes(p.Params), nil, p.FromSQL, p.GenericPlans, p.CustomPlans}
		if p.Result != nil {
			row.Result = regtypes(p.Result)
		}
		add(row)
	}
}

func notifyFuncs() expr.Family {
	notify := func(env *expr.Env, args []types.Value) (types.Value, error) {
		var texts [2]string // NULL counts as empty.
		for i, arg := range args {
			if !arg.Null {
				texts[i] = arg.Str
			}
		}
		return types.Value{}, env.Session.Connection().Notify(texts[0], texts[1])
	}
	usage := func(env *expr.Env, _ []types.Value) (types.Value, error) {
		return types.FloatValue(env.Session.Connection().QueueUsage()), nil
	}
	channels := func(env *expr.Env, _ []types.Value) (names []types.Value, _ error) {
		for _, channel := range env.Session.Connection().Channels() {
			names = append(names, types.StringValue(channel))
		}
		return names, nil
	}
	funcs := []*expr.Func{
		expr.SetOf(3035, "pg_listening_channels", func(site *expr.Call) expr.RowSource { return expr.LiftRows(site, channels) }, types.Text).With(expr.Stable),
		expr.Strict(3036, "pg_notify", expr.LiftValues(notify), types.Void, types.Text, types.Text).With(expr.Volatile).CalledOnNull(),
		expr.Strict(3296, "pg_notification_queue_usage", expr.LiftValues(usage), types.Float8).With(expr.Volatile),
	}
	for _, f := range funcs {
		f.LeaderOnly = true
	}
	return expr.Family{Funcs: funcs}
}
