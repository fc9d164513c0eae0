package sysviews

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

const suppressRedundantUpdates = "suppress_redundant_updates_trigger"

type pgTrigger struct {
	OID, TgRelID, TgParentID                   oid
	TgName                                     name
	TgFOID                                     oid
	TgType                                     int16
	TgEnabled                                  char
	TgIsInternal                               bool
	TgConstrRelID, TgConstrIndID, TgConstraint oid
	TgDeferrable, TgInitDeferred               bool
	TgNArgs                                    int16
	TgAttr                                     int2vector
	TgArgs                                     bytea
	TgQual                                     *nodeTree
	TgOldTable, TgNewTable                     *name
}

func listTriggers(s *source, add func(pgTrigger)) {
	for r := range s.relations("tgrelid", "") {
		for _, t := range r.Triggers {
			row := pgTrigger{
				OID: t.OID, TgRelID: r.OID, TgParentID: t.Parent, TgName: name(t.Name), TgFOID: t.Function, TgType: int16(t.Timing) | int16(t.Events),
				TgEnabled: char(t.Firing), TgConstrRelID: t.From, TgConstraint: t.Constraint, TgDeferrable: t.Deferrable, TgInitDeferred: t.InitiallyDeferred,
				TgNArgs: int16(len(t.Args)), TgAttr: attnums(t.Columns), TgQual: nonZero(nodeTree(t.When)),
				TgOldTable: nonZero(name(t.OldTable)), TgNewTable: nonZero(name(t.NewTable)),
			}
			if t.ForEachRow {
				row.TgType |= 1
			}
			if len(t.Args) > 0 {
				row.TgArgs = bytea(strings.Join(t.Args, "\x00") + "\x00")
			}
			add(row)
		}
	}
}

func triggerFuncs() expr.Family {
	depth := stable(3163, "pg_trigger_depth", func(s *source, _ []types.Value) (types.Value, error) {
		return types.IntValue(int64(s.env.Session.TriggerDepth())), nil
	}, types.Int4)
	depth.LeaderOnly = true
	return expr.Family{Funcs: []*expr.Func{
		depth,
		stable(1662, "pg_get_triggerdef", getTriggerDef, types.Text, types.Oid),
		stable(2730, "pg_get_triggerdef", getTriggerDef, types.Text, types.Oid, types.Bool),
		stable(catalog.SuppressRedundantUpdates, suppressRedundantUpdates, func(*source, []types.Value) (types.Value, error) {
			return types.Value{}, pgerr.New(pgerr.ERIETriggerProtocolViolated, "%s: must be called as trigger", suppressRedundantUpdates)
		}, types.Trigger).With(expr.Volatile),
	}}
}

func getTriggerDef(s *source, args []types.Value) (types.Value, error) {
	table, t := s.Trigger(oidOf(args[0]))
	if t == nil {
		return null()
	}
	pretty, sql := flag(args, 1), []string{"CREATE"}
	add := func(given bool, words ...string) {
		if given {
			sql = append(sql, words...)
		}
	}
	add(t.Constraint != 0, "CONSTRAINT")
	add(true, "TRIGGER", types.QuoteIdentifier(t.Name), t.Timing.String(), triggerEvents(table, t), "ON",
		relationName(s.Snapshot, table, !pretty || !s.Visible(s.searchPath(), table)))
	if from := s.Relation(t.From); from != nil {
		add(true, "FROM", relationName(s.Snapshot, from, !s.Visible(s.searchPath(), from)))
	}
	add(t.Constraint != 0 && !t.Deferrable, "NOT")
	add(t.Constraint != 0, "DEFERRABLE INITIALLY", initially(t))
	add(t.HasTransitions(), "REFERENCING")
	add(t.OldTable != "", "OLD TABLE AS", types.QuoteIdentifier(t.OldTable))
	add(t.NewTable != "", "NEW TABLE AS", types.QuoteIdentifier(t.NewTable))
	add(true, "FOR EACH", t.Level())
	condition, err := s.triggerCondition(table, t, pretty)
	add(t.When != "", "WHEN", "("+condition+")")
	add(true, s.triggerAction(t))
	return types.StringValue(strings.Join(sql, " ")), err
}

func initially(t *catalog.Trigger) string {
	if t.InitiallyDeferred {
		return "DEFERRED"
	}
	return "IMMEDIATE"
}

func triggerEvents(table *catalog.Relation, t *catalog.Trigger) string {
	var events []string
	for _, event := range catalog.TriggerEvents() {
		if t.Events&event == 0 {
			continue
		}
		if events = append(events, event.String()); event == catalog.OnUpdate && len(t.Columns) > 0 {
			list := columnList(table, t.Columns)
			events[len(events)-1] += " OF " + list[1:len(list)-1]
		}
	}
	return strings.Join(events, " OR ")
}

// triggerCondition is empty if there is none.
func (s *source) triggerCondition(table *catalog.Relation, t *catalog.Trigger, pretty bool) (string, error) {
	if t.When == "" {
		return "", nil
	}
	condition, err := binder.StoredTriggerCondition(binderContext(s.Snapshot, s.env.Style), table, t)
	if err != nil {
		return "", err
	}
	printer := expr.Printer{Style: s.env.Style, Pretty: pretty, Indent: new(0), Column: condition.Namer(table)}
	return printer.Print(condition.Expr), nil
}

func (s *source) triggerAction(t *catalog.Trigger) string {
	function, found := s.names().FunctionName(t.Function)
	if !found {
		function, _ = s.names().ObjectName(types.Regproc, t.Function)
	}
	args := slices.Clone(t.Args)
	for i, arg := range args {
		args[i] = "'" + strings.ReplaceAll(arg, "'", "''") + "'"
	}
	return "EXECUTE FUNCTION " + function + "(" + strings.Join(args, ", ") + ")"
}

func triggerConstraintDef(t *catalog.Trigger) string {
	sql := "TRIGGER"
	if t.Deferrable {
		sql += " DEFERRABLE"
	}
	if t.InitiallyDeferred {
		sql += " INITIALLY DEFERRED"
	}
	return sql
}
