package sysviews

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

func informationOnRelations() []informationView {
	return []informationView{
		inform(12477, "column_domain_usage", listColumnDomains),
		inform(12487, "column_udt_usage", listColumnTypes),
		inform(12492, "columns", listColumns),
		inform(12583, "sequences", listStandardSequences),
		inform(12622, "tables", listStandardTables),
		inform(12665, "view_column_usage", listViewColumnUsage),
		inform(12675, "view_table_usage", listViewTableUsage),
		inform(12680, "views", listStandardViews),
	}
}

// writabilityOf is writability for a row. After an error nothing can be written.
func (s *source) writabilityOf(r *catalog.Relation) *writability {
	w, err := s.writability(r)
	s.check(err)
	return cmp.Or(w, &writability{relation: r})
}

type tableRow struct {
	Table                                   qualified
	TableType                               varchar
	SelfReferencingColumnName               name
	ReferenceGeneration                     varchar
	UserDefinedType                         qualified
	IsInsertableInto, IsTyped, CommitAction varchar
}

func listStandardTables(s *source, add func(tableRow)) {
	for r := range s.tablesIn("table") {
		row := tableRow{
			Table: s.qualifyRelation(r), TableType: "BASE TABLE", IsTyped: yesIf(r.OfType != 0),
			IsInsertableInto: yesIf(s.writabilityOf(r).allows(catalog.OnInsert, nil, false)),
		}
		if s.IsTemporary(r) {
			row.TableType = "LOCAL TEMPORARY"
		} else if r.IsView() {
			row.TableType = "VIEW"
		}
		if r.OfType != 0 {
			row.UserDefinedType = s.qualifyRelation(s.Relation(r.OfType))
		}
		add(row)
	}
}

type columnRow struct {
	Table                     qualified
	ColumnName                name
	OrdinalPosition           int32
	ColumnDefault, IsNullable varchar
	typeLength
	typePrecision
	typeCharacters
	Domain, Udt qualified
	typeScope
	IsSelfReferencing, IsIdentity                  varchar
	Identity                                       identityColumns
	IsGenerated, GenerationExpression, IsUpdatable varchar
}

type identityColumns struct{ Generation, Start, Increment, Maximum, Minimum, Cycle varchar }

func decimalText(n int64) varchar { return varchar(strconv.FormatInt(n, 10)) }

func listColumns(s *source, add func(columnRow)) {
	for r := range s.tablesIn("table") {
		w := s.writabilityOf(r)
		for i, column := range r.Columns {
			if column.Dropped || s.keyedBy("column_name") && s.key.Str != column.Name || !s.mayListColumn(r, i) {
				continue
			}
			base, typmod := baseOf(column.Type, column.Typmod)
			row := columnRow{
				Table: s.qualifyRelation(r), ColumnName: name(column.Name), OrdinalPosition: int32(i + 1), IsNullable: s.isNullable(column),
				typeLength: lengthOf(base, typmod), typePrecision: precisionOf(base, typmod), Udt: s.qualifyType(base), typeScope: identifiedAs(i + 1),
				IsSelfReferencing: "NO", IsIdentity: yesIf(column.Identity != 0), Identity: s.identityOf(column), IsGenerated: "NEVER",
				IsUpdatable: yesIf(w.allows(catalog.OnUpdate|catalog.OnDelete, []int{i}, false)),
			}
			if row.Collation = s.collationOf(column.EffectiveCollation()); column.Type.Form == types.Domain {
				row.Domain = s.qualifyType(column.Type)
			}
			if column.Generated {
				row.IsGenerated, row.GenerationExpression = "ALWAYS", s.shown(column.Default, r)
			} else {
				row.ColumnDefault = s.shown(column.Default, nil)
			}
			add(row)
		}
	}
}

func (s *source) identityOf(column catalog.Column) identityColumns {
	if column.Identity == 0 {
		return identityColumns{Cycle: "NO"}
	}
	d, generation := s.Relation(column.Sequence).Sequence, varchar("BY DEFAULT")
	if column.Identity == catalog.IdentityAlways {
		generation = "ALWAYS"
	}
	return identityColumns{generation, decimalText(d.Start), decimalText(d.Increment), decimalText(d.Max), decimalText(d.Min), yesIf(d.Cycle)}
}

type columnDomainRow struct {
	Domain, Table qualified
	ColumnName    name
}

func listColumnDomains(s *source, add func(columnDomainRow)) {
	for r := range s.tablesIn("table") {
		for _, column := range r.Columns {
			if !column.Dropped && column.Type.Form == types.Domain {
				add(columnDomainRow{s.qualifyType(column.Type), s.qualifyRelation(r), name(column.Name)})
			}
		}
	}
}

type columnTypeRow struct {
	Udt, Table qualified
	ColumnName name
}

func listColumnTypes(s *source, add func(columnTypeRow)) {
	for r := range s.tablesIn("table") {
		for _, column := range r.Columns {
			if base, _ := baseOf(column.Type, column.Typmod); !column.Dropped {
				add(columnTypeRow{s.qualifyType(base), s.qualifyRelation(r), name(column.Name)})
			}
		}
	}
}

type viewRow struct {
	Table                                                           qualified
	ViewDefinition, CheckOption, IsUpdatable, IsInsertableInto      varchar
	IsTriggerUpdatable, IsTriggerDeletable, IsTriggerInsertableInto varchar
}

func listStandardViews(s *source, add func(viewRow)) {
	for r := range s.tablesIn("table") {
		if !r.IsView() {
			continue
		}
		definition, err := s.viewDefinition(r, false)
		if s.check(err); !s.env.Session.Authority().Owns(r) {
			definition.Str = ""
		}
		w := s.writabilityOf(r)
		add(viewRow{
			s.qualifyRelation(r), varchar(definition.Str), varchar(strings.ToUpper(string(cmp.Or(r.CheckOption(), "none")))),
			yesIf(w.allows(catalog.OnUpdate|catalog.OnDelete, nil, false)), yesIf(w.allows(catalog.OnInsert, nil, false)),
			yesIf(r.HasInsteadOf(catalog.OnUpdate)), yesIf(r.HasInsteadOf(catalog.OnDelete)), yesIf(r.HasInsteadOf(catalog.OnInsert)),
		})
	}
}

// eachViewRead shows the tables and views that each view reads, with the columns of each.
func (s *source) eachViewRead(visit func(view *catalog.Relation, read relationRead)) {
	for view := range s.tablesIn("view") {
		for _, read := range s.readBy(view) {
			if read.Kind == catalog.KindTable || read.Kind == catalog.KindView {
				visit(view, read)
			}
		}
	}
}

type viewTableRow struct{ View, Table qualified }

func listViewTableUsage(s *source, add func(viewTableRow)) {
	s.eachViewRead(func(view *catalog.Relation, read relationRead) {
		add(viewTableRow{s.qualifyRelation(view), s.qualifyRelation(read.Relation)})
	})
}

type viewColumnRow struct {
	View, Table qualified
	ColumnName  name
}

func listViewColumnUsage(s *source, add func(viewColumnRow)) {
	s.eachViewRead(func(view *catalog.Relation, read relationRead) {
		for _, i := range read.columns {
			add(viewColumnRow{s.qualifyRelation(view), s.qualifyRelation(read.Relation), name(read.Columns[i].Name)})
		}
	})
}

type standardSequenceRow struct {
	Sequence                                                       qualified
	DataType                                                       varchar
	NumericPrecision, NumericPrecisionRadix, NumericScale          *int32
	StartValue, MinimumValue, MaximumValue, Increment, CycleOption varchar
}

func listStandardSequences(s *source, add func(standardSequenceRow)) {
	for r := range s.relationsIn("sequence_schema", "sequence_name") {
		if d := r.Sequence; d != nil && !d.Identity {
			t := s.Type(d.Type)
			p := precisionOf(t, types.NoTypmod)
			add(standardSequenceRow{
				s.qualifyRelation(r), dataType(t), p.NumericPrecision, p.NumericPrecisionRadix, p.NumericScale,
				decimalText(d.Start), decimalText(d.Min), decimalText(d.Max), decimalText(d.Increment), yesIf(d.Cycle),
			})
		}
	}
}
