package sysviews

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

func informationOnConstraints() []informationView {
	return []informationView{
		inform(12457, "check_constraints", listCheckConstraints),
		inform(12497, "constraint_column_usage", listConstraintColumnUsage),
		inform(12502, "constraint_table_usage", listConstraintTableUsage),
		inform(12507, "domain_constraints", listDomainConstraints),
		inform(12526, "key_column_usage", listKeyColumnUsage),
		inform(12536, "referential_constraints", listReferentialConstraints),
		inform(12608, "table_constraints", listTableConstraints),
	}
}

var constraintTypes = map[catalog.ConstraintKind]varchar{
	catalog.Check: "CHECK", catalog.ForeignKey: "FOREIGN KEY", catalog.PrimaryKey: "PRIMARY KEY", catalog.Unique: "UNIQUE",
}

// constraintsOf yields the constraints of some tables, but for triggers.
func constraintsOf(tables iter.Seq[*catalog.Relation]) iter.Seq2[*catalog.Relation, *catalog.Constraint] {
	return func(yield func(*catalog.Relation, *catalog.Constraint) bool) {
		for r := range tables {
			for i := range r.Constraints {
				if c := &r.Constraints[i]; constraintTypes[c.Kind] != "" && !yield(r, c) {
					return
				}
			}
		}
	}
}

// constraintsByName is constraintsOf for the tables that can match the keys on a constraint's schema and name.
func (s *source) constraintsByName() iter.Seq2[*catalog.Relation, *catalog.Constraint] {
	if !s.keyedBy("constraint_name") {
		return constraintsOf(s.relationsIn("constraint_schema", ""))
	}
	var tables []*catalog.Relation
	for schema := range s.Schemas() {
		for _, c := range s.ConstraintsNamed(schema.OID, s.key.Str) {
			if table, _ := s.Constraint(c.OID); !s.IsOthersTemporary(table) && s.mayList(table) {
				tables = append(tables, table)
			}
		}
	}
	return constraintsOf(slices.Values(tables))
}

// eachNotNull shows each NOT NULL of some tables with the name that PostgreSQL makes up for it.
func (s *source) eachNotNull(tables iter.Seq[*catalog.Relation], visit func(*catalog.Relation, catalog.Column, qualified)) {
	for r := range tables {
		for i, column := range r.Columns {
			if r.Kind == catalog.KindTable && column.NotNull && !column.Dropped {
				visit(r, column, s.qualify(r.Schema, fmt.Sprintf("%d_%d_%d_not_null", r.Schema, r.OID, attnum(i))))
			}
		}
	}
}

type tableConstraintRow struct {
	Constraint, Table                                                        qualified
	ConstraintType, IsDeferrable, InitiallyDeferred, Enforced, NullsDistinct varchar
}

func listTableConstraints(s *source, add func(tableConstraintRow)) {
	for r, c := range constraintsOf(s.tablesIn("table")) {
		row := tableConstraintRow{s.qualify(r.Schema, c.Name), s.qualifyRelation(r), constraintTypes[c.Kind], "NO", "NO", "YES", ""}
		if c.Reference != nil {
			row.IsDeferrable, row.InitiallyDeferred = yesIf(c.Reference.Deferrable), yesIf(c.Reference.InitiallyDeferred)
		} else if c.Index != 0 {
			index := s.Relation(c.Index).Index
			if row.IsDeferrable, row.InitiallyDeferred = yesIf(index.Deferrable), yesIf(index.InitiallyDeferred); c.Kind == catalog.Unique {
				row.NullsDistinct = yesIf(!index.NullsNotDistinct)
			}
		}
		add(row)
	}
	s.eachNotNull(s.tablesIn("table"), func(r *catalog.Relation, _ catalog.Column, constraint qualified) {
		add(tableConstraintRow{constraint, s.qualifyRelation(r), "CHECK", "NO", "NO", "YES", ""})
	})
}

type checkConstraintRow struct {
	Constraint  qualified
	CheckClause varchar
}

func listCheckConstraints(s *source, add func(checkConstraintRow)) {
	seen := map[checkConstraintRow]bool{} // A partition's are its parent's.
	check := func(schema, id oid, conname string) {
		definition, err := getConstraintDef(s, []types.Value{oidValue(id)})
		s.check(err)
		if row := (checkConstraintRow{s.qualify(schema, conname), varchar(strings.TrimPrefix(definition.Str, "CHECK "))}); !seen[row] {
			seen[row] = true
			add(row)
		}
	}
	for r, c := range s.constraintsByName() {
		if c.Kind == catalog.Check {
			check(r.Schema, c.OID, c.Name)
		}
	}
	s.eachDomainCheck(func(t *catalog.Type, c catalog.DomainCheck) { check(t.Schema, c.OID, c.Name) })
	s.eachNotNull(s.relationsIn("constraint_schema", ""), func(_ *catalog.Relation, column catalog.Column, constraint qualified) {
		add(checkConstraintRow{constraint, varchar(column.Name + " IS NOT NULL")})
	})
}

func (s *source) eachDomainCheck(visit func(*catalog.Type, catalog.DomainCheck)) {
	for t := range listed(s, s.definitions("")) {
		for i := 0; t.Domain != nil && i < len(t.Domain.Checks); i++ {
			visit(t, t.Domain.Checks[i])
		}
	}
}

type domainConstraintRow struct {
	Constraint, Domain              qualified
	IsDeferrable, InitiallyDeferred varchar
}

func listDomainConstraints(s *source, add func(domainConstraintRow)) {
	s.eachDomainCheck(func(t *catalog.Type, c catalog.DomainCheck) {
		add(domainConstraintRow{s.qualify(t.Schema, c.Name), s.qualify(t.Schema, t.Name), "NO", "NO"})
	})
}

type keyColumnRow struct {
	Constraint, Table          qualified
	ColumnName                 name
	OrdinalPosition            int32
	PositionInUniqueConstraint *int32
}

func listKeyColumnUsage(s *source, add func(keyColumnRow)) {
	constraints := s.constraintsByName()
	if s.keyedBy("table_name") || !s.keyedBy("constraint_name") {
		constraints = constraintsOf(s.tablesIn("table"))
	}
	for r, c := range constraints {
		for i := 0; c.Kind != catalog.Check && i < len(c.Columns); i++ {
			row := keyColumnRow{s.qualify(r.Schema, c.Name), s.qualifyRelation(r), name(r.Columns[c.Columns[i]].Name), int32(i + 1), nil}
			if to := c.Reference; to != nil {
				place := slices.IndexFunc(s.Relation(to.Index).Index.Keys, func(key catalog.IndexKey) bool { return key.Column == to.Columns[i] })
				row.PositionInUniqueConstraint = new(int32(place + 1))
			}
			add(row)
		}
	}
}

// usedBy returns the columns that a constraint uses, which for a foreign key are those that it refers to.
func (s *source) usedBy(r *catalog.Relation, c *catalog.Constraint) (*catalog.Relation, []int) {
	if c.Reference != nil {
		return s.Relation(c.Reference.Table), c.Reference.Columns
	}
	return r, c.Columns
}

// constraintsUsing yields the constraints that can match the keys on their own names, or on that of the table which they use.
func (s *source) constraintsUsing() iter.Seq2[*catalog.Relation, *catalog.Constraint] {
	if !s.keyedBy("table_name") {
		return s.constraintsByName()
	}
	var tables []*catalog.Relation
	for used := range s.tablesIn("table") {
		tables = append(tables, used)
		for _, link := range s.ReferencesTo(used) {
			tables = append(tables, link.From)
		}
	}
	return constraintsOf(slices.Values(distinctRelations(tables)))
}

type constraintColumnRow struct {
	Table      qualified
	ColumnName name
	Constraint qualified
}

func listConstraintColumnUsage(s *source, add func(constraintColumnRow)) {
	for r, c := range s.constraintsUsing() {
		table, columns := s.usedBy(r, c)
		for _, i := range slices.Sorted(slices.Values(columns)) {
			add(constraintColumnRow{s.qualifyRelation(table), name(table.Columns[i].Name), s.qualify(r.Schema, c.Name)})
		}
	}
}

type constraintTableRow struct{ Table, Constraint qualified }

func listConstraintTableUsage(s *source, add func(constraintTableRow)) {
	for r, c := range s.constraintsUsing() {
		if table, _ := s.usedBy(r, c); c.Kind != catalog.Check {
			add(constraintTableRow{s.qualifyRelation(table), s.qualify(r.Schema, c.Name)})
		}
	}
}

type referentialConstraintRow struct {
	Constraint, UniqueConstraint        qualified
	MatchOption, UpdateRule, DeleteRule varchar
}

func listReferentialConstraints(s *source, add func(referentialConstraintRow)) {
	rule := func(action catalog.Action) varchar { return varchar(cmp.Or(actionNames[action], "NO ACTION")) }
	for r, c := range s.constraintsByName() {
		to := c.Reference
		if to == nil {
			continue
		}
		row := referentialConstraintRow{Constraint: s.qualify(r.Schema, c.Name), MatchOption: "NONE", UpdateRule: rule(to.OnUpdate), DeleteRule: rule(to.OnDelete)}
		if to.MatchFull {
			row.MatchOption = "FULL"
		}
		table := s.Relation(to.Table)
		if key := table.KeyOf(s.Relation(to.Index)); key != nil {
			row.UniqueConstraint = s.qualify(table.Schema, key.Name)
		}
		add(row)
	}
}
