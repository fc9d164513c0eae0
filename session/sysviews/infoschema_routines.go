package sysviews

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
)

func informationOnRoutines() []informationView {
	return []informationView{
		inform(12531, "parameters", listParameters),
		inform(12574, "routines", listStandardRoutines),
		inform(12632, "triggered_update_columns", listTriggeredColumns),
		inform(12637, "triggers", listStandardTriggers),
	}
}

func (s *source) specificName(f *catalog.Function) qualified {
	suffix := "_" + strconv.FormatUint(uint64(f.OID), 10)
	return s.qualify(f.Schema, catalog.ClipName(f.Name, catalog.MaxNameLength-len(suffix))+suffix)
}

// standardRoutines yields the functions and procedures that can match the key. Built-in ones are left out.
func (s *source) standardRoutines() iter.Seq[*catalog.Function] {
	if !s.keyedBy("routine_name") {
		return s.routines()
	}
	var found []*catalog.Function
	for schema := range s.Schemas() {
		found = slices.AppendSeq(found, s.Overloads(schema.OID, s.key.Str))
	}
	return slices.Values(found)
}

type standardRoutineRow struct {
	Specific, Routine qualified
	RoutineType       varchar
	Module, Udt       qualified
	typeDescriptor
	TypeUdt qualified
	typeScope
	RoutineBody                                                     varchar
	RoutineDefinition                                               *varchar
	ExternalName, ExternalLanguage, ParameterStyle, IsDeterministic varchar
	DataAccess                                                      varchar `sql:"sql_data_access"`
	IsNullCall                                                      varchar
	Path                                                            varchar `sql:"sql_path"`
	SchemaLevelRoutine                                              varchar
	MaxDynamicResultSets                                            int32
	IsUserDefinedCast, IsImplicitlyInvocable, SecurityType          varchar
	ToSpecific                                                      qualified `sql:"to_sql_specific"`
	AsLocator                                                       varchar
	Created, LastAltered                                            *timestamptz
	NewSavepointLevel, IsUdtDependent                               varchar
	ResultCast                                                      resultCast
}

type resultCast struct {
	FromDataType, AsLocator        varchar
	CharMaxLength, CharOctetLength *int32
	CharSet, Collation             qualified
	typePrecision
	TypeUdt qualified
	typeScope
}

func listStandardRoutines(s *source, add func(standardRoutineRow)) {
	for f := range listed(s, s.standardRoutines()) {
		row := standardRoutineRow{
			Specific: s.specificName(f), Routine: s.qualify(f.Schema, f.Name), RoutineType: "PROCEDURE", RoutineBody: "EXTERNAL",
			RoutineDefinition: new(varchar("")), ExternalLanguage: varchar(strings.ToUpper(f.Language.String())), ParameterStyle: "GENERAL",
			IsDeterministic: yesIf(f.Volatility == catalog.Immutable), DataAccess: "MODIFIES", SchemaLevelRoutine: "YES", SecurityType: "INVOKER",
			AsLocator: "NO", IsUdtDependent: "NO",
		}
		if !f.Procedure {
			row.RoutineType, row.IsNullCall = "FUNCTION", yesIf(f.Strict)
			row.typeDescriptor, row.TypeUdt, row.typeScope = bareDescriptor(f.Result.Type), s.qualifyType(f.Result.Type), identifiedAs(0)
		}
		if f.Language == catalog.SQL {
			row.RoutineBody = "SQL"
		}
		if !s.env.Session.Authority().Owns(f) {
			row.RoutineDefinition = nil
		} else if f.Form == catalog.StringBody {
			*row.RoutineDefinition = varchar(f.Body)
		}
		if f.SecurityDefiner {
			row.SecurityType = "DEFINER"
		}
		add(row)
	}
}

type parameterRow struct {
	Specific                           qualified
	OrdinalPosition                    int32
	ParameterMode, IsResult, AsLocator varchar
	ParameterName                      name
	typeDescriptor
	Udt qualified
	typeScope
	ParameterDefault varchar
}

func listParameters(s *source, add func(parameterRow)) {
	for f := range listed(s, s.routines()) {
		for i, p := range f.Params {
			row := parameterRow{
				s.specificName(f), int32(i + 1), "INOUT", "NO", "NO", name(p.Name), bareDescriptor(p.Type.Type), s.qualifyType(p.Type.Type), identifiedAs(i + 1), "",
			}
			if !p.IsOutput() {
				row.ParameterMode = "IN"
			} else if !p.IsInput() {
				row.ParameterMode = "OUT"
			}
			if p.Default != "" {
				value, err := s.parameterDefault(p)
				s.check(err)
				row.ParameterDefault = varchar(value)
			}
			add(row)
		}
	}
}

// eventObject is the three columns that name a trigger's table.
type eventObject struct{ Catalog, Schema, Table name }

// eachTrigger shows the triggers of the tables that can match the keys.
func (s *source) eachTrigger(visit func(*catalog.Relation, *catalog.Trigger, eventObject)) {
	for r := range s.relationsIn("event_object_schema", "event_object_table") {
		for i := range r.Triggers {
			table := s.qualifyRelation(r)
			visit(r, &r.Triggers[i], eventObject{table.Catalog, table.Schema, table.Name})
		}
	}
}

type triggerRow struct {
	Trigger                                                           qualified
	EventManipulation                                                 varchar
	EventObject                                                       eventObject
	ActionOrder                                                       int32
	ActionCondition, ActionStatement, ActionOrientation, ActionTiming varchar
	ActionReference                                                   struct{ OldTable, NewTable, OldRow, NewRow name }
	Created                                                           *timestamptz
}

func listStandardTriggers(s *source, add func(triggerRow)) {
	s.eachTrigger(func(r *catalog.Relation, t *catalog.Trigger, table eventObject) {
		condition, err := s.triggerCondition(r, t, false)
		s.check(err)
		for _, event := range catalog.TriggerEvents() {
			if t.Events&event&everyWrite == 0 {
				continue
			}
			row := triggerRow{
				Trigger: s.qualify(r.Schema, t.Name), EventManipulation: varchar(event.String()), EventObject: table, ActionCondition: varchar(condition),
				ActionStatement: varchar(s.triggerAction(t)), ActionOrientation: varchar(t.Level()), ActionTiming: varchar(t.Timing.String()),
			}
			row.ActionReference.OldTable, row.ActionReference.NewTable = name(t.OldTable), name(t.NewTable)
			for _, other := range r.Triggers {
				if other.Events&event != 0 && other.Timing == t.Timing && other.ForEachRow == t.ForEachRow && other.Name <= t.Name {
					row.ActionOrder++
				}
			}
			add(row)
		}
	})
}

type triggeredColumnRow struct {
	Trigger           qualified
	EventObject       eventObject
	EventObjectColumn name
}

func listTriggeredColumns(s *source, add func(triggeredColumnRow)) {
	s.eachTrigger(func(r *catalog.Relation, t *catalog.Trigger, table eventObject) {
		for _, i := range t.Columns {
			add(triggeredColumnRow{s.qualify(r.Schema, t.Name), table, name(r.Columns[i].Name)})
		}
	})
}
