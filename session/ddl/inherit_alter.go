package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// A succession is an ALTER TABLE of a table with heirs. The table changes first, and then each heir,
// once, after all its parents. An heir repeats the actions on columns, and takes on the columns and
// checks that a parent has just gained.
type succession struct {
	*command
	members []*catalog.Relation // as they were
	was     map[types.OID]*catalog.Relation
	actions []*pg_query.AlterTableCmd
	only    bool
	// losers has, for each action that drops a column or a check, the tables that lose it.
	losers map[*pg_query.AlterTableCmd]map[types.OID]bool
}

// concernsHeirs reports whether an action may change a table's heirs too.
func concernsHeirs(action *pg_query.AlterTableCmd) bool {
	switch action.Subtype {
	case pg_query.AlterTableType_AT_AddConstraint:
		k := action.Def.GetConstraint()
		return k.Contype == pg_query.ConstrType_CONSTR_PRIMARY || k.Contype == pg_query.ConstrType_CONSTR_CHECK && !k.IsNoInherit
	case pg_query.AlterTableType_AT_SetNotNull, pg_query.AlterTableType_AT_DropConstraint, pg_query.AlterTableType_AT_ValidateConstraint:
		return true
	}
	return repeated[action.Subtype]
}

// alterWithHeirs is alter for a table that is not partitioned.
func (c *command) alterWithHeirs(table *catalog.Relation, actions []*pg_query.AlterTableCmd, only bool, mode storage.LockMode) (err error) {
	if !table.HasHeirs || !slices.ContainsFunc(actions, concernsHeirs) {
		return c.alter(table, actions)
	}
	s := succession{command: c, actions: actions, only: only, losers: map[*pg_query.AlterTableCmd]map[types.OID]bool{}}
	if s.members, err = c.lockHierarchy(table, mode); err != nil {
		return err
	}
	s.members, s.was = parentsFirst(s.members)
	for _, action := range actions {
		if err := s.prepare(action); err != nil {
			return err
		}
	}
	if err := c.alter(c.snapshot().Relation(table.OID), actions); err != nil {
		return err
	}
	s.followPrimaryKey()
	for _, heir := range s.members[1:] {
		if err := s.alterHeir(heir); err != nil {
			return err
		}
	}
	return nil
}

// parentsFirst orders a hierarchy so that each table follows all its parents there.
func parentsFirst(members []*catalog.Relation) (ordered []*catalog.Relation, byOID map[types.OID]*catalog.Relation) {
	byOID = make(map[types.OID]*catalog.Relation, len(members))
	for _, member := range members {
		byOID[member.OID] = member
	}
	placed := map[types.OID]bool{}
	for _, member := range members {
		for pending := []*catalog.Relation{member}; len(pending) > 0; {
			last := pending[len(pending)-1]
			if i := slices.IndexFunc(last.Inherits, func(oid types.OID) bool { return byOID[oid] != nil && !placed[oid] }); i >= 0 {
				pending = append(pending, byOID[last.Inherits[i]])
				continue
			}
			if pending = pending[:len(pending)-1]; !placed[last.OID] {
				ordered, placed[last.OID] = append(ordered, last), true
			}
		}
	}
	return ordered, byOID
}

// prepare checks an action, and works out whom it reaches, before anything has changed.
func (s *succession) prepare(action *pg_query.AlterTableCmd) error {
	root, column := s.members[0], catalog.ColumnLegacy(action.Name)
	switch action.Subtype {
	case pg_query.AlterTableType_AT_DropColumn:
		losing := s.findLosers(action, column, func(r *catalog.Relation) bool { return r.Columns[r.FindColumn(action.Name)].Inherited })
		return s.releaseSequences(losing, []*pg_query.AlterTableCmd{action})
	case pg_query.AlterTableType_AT_DropConstraint:
		s.findLosers(action, catalog.CheckLegacy(action.Name), func(r *catalog.Relation) bool { return r.FindConstraint(constraintNamed(action.Name)).Inherited })
	case pg_query.AlterTableType_AT_AlterColumnType:
		if s.only {
			return checkSuitsOnly(root, action)
		}
		if heir := s.sharing(s.members, column); heir != nil {
			return errUnlike(`cannot alter inherited column "%s" of relation "%s"`, action.Name, heir.Name)
		}
	case pg_query.AlterTableType_AT_ValidateConstraint:
		if s.only && catalog.CheckLegacy(action.Name)(root) {
			return checkSuitsOnly(root, action)
		}
	case pg_query.AlterTableType_AT_DropExpression:
		if s.only {
			return checkSuitsOnly(root, action)
		}
	}
	return nil
}

// sharing returns an heir, if there is one, that has a legacy of the hierarchy's root from outside it too.
func (c *command) sharing(members []*catalog.Relation, gives catalog.Legacy) *catalog.Relation {
	within := map[types.OID]bool{}
	for _, member := range members {
		within[member.OID] = true
	}
	for _, heir := range members[1:] {
		if gives(members[0]) && slices.ContainsFunc(c.snapshot().Donors(heir, gives), func(oid types.OID) bool { return !within[oid] }) {
			return heir
		}
	}
	return nil
}

// findLosers returns the heirs that have a legacy only from tables that lose it.
func (s *succession) findLosers(action *pg_query.AlterTableCmd, gives catalog.Legacy, isInherited func(*catalog.Relation) bool) (heirs []*catalog.Relation) {
	losers := map[types.OID]bool{s.members[0].OID: gives(s.members[0])}
	for _, heir := range s.members[1:] {
		donors := s.snapshot().Donors(heir, gives)
		if !s.only && donors != nil && gives(heir) && isInherited(heir) && !slices.ContainsFunc(donors, func(oid types.OID) bool { return !losers[oid] }) {
			heirs, losers[heir.OID] = append(heirs, heir), true
		}
	}
	s.losers[action] = losers
	return heirs
}

// followPrimaryKey has the heirs set NOT NULL on the columns of a new primary key, which they do not get.
func (s *succession) followPrimaryKey() {
	root := s.snapshot().Relation(s.members[0].OID)
	if key := root.PrimaryKey(); key != nil && s.isNew(root, *key) {
		for _, i := range key.Columns {
			s.actions = append(slices.Clip(s.actions), &pg_query.AlterTableCmd{Subtype: pg_query.AlterTableType_AT_SetNotNull, Name: root.Columns[i].Name})
		}
	}
}

func (s *succession) isNew(member *catalog.Relation, k catalog.Constraint) bool {
	return s.was[member.OID].FindConstraint(func(old catalog.Constraint) bool { return old.OID == k.OID }) == nil
}

func (s *succession) alterHeir(was *catalog.Relation) error {
	table := s.snapshot().Relation(was.OID)
	if table == nil { // CASCADE has taken it.
		return nil
	}
	a := &alteration{command: s.command, tableDefinition: tableDefinition{table: table.Clone()}, old: table, values: map[int]expr.Expr{}}
	var parents []*catalog.Relation
	for _, oid := range table.Inherits {
		if s.was[oid] != nil {
			parents = append(parents, s.snapshot().Relation(oid))
		}
	}
	changed := false
	for _, action := range s.actions {
		reached, err := s.repeat(a, parents, action)
		if changed = changed || reached; err != nil {
			return err
		}
	}
	for _, parent := range parents {
		for _, check := range parent.Constraints {
			if !check.Heritable() || !s.isNew(parent, check) {
				continue
			}
			if err := s.passCheck(parent, check, a.table); err != nil {
				return err
			}
			changed = true
		}
	}
	if !changed {
		return nil
	}
	if err := cmp.Or(s.Env.Interrupted(), s.checkOwner(table), s.checkOwn("alter", table), s.checkNoPendingEvents("ALTER TABLE", table)); err != nil {
		return err
	}
	a.adoptOrphans()
	if err := a.finish(); err != nil {
		return err
	}
	return a.reshapeRowType()
}

// repeat does for an heir what an action means there, and reports whether that is anything.
func (s *succession) repeat(a *alteration, parents []*catalog.Relation, action *pg_query.AlterTableCmd) (reached bool, err error) {
	column, check := a.table.FindColumn(action.Name), a.table.FindConstraint(constraintNamed(action.Name))
	switch kind, losers := action.Subtype, s.losers[action]; {
	case kind == pg_query.AlterTableType_AT_AddColumn:
		for _, parent := range parents {
			if i := parent.FindColumn(action.Def.GetColumnDef().Colname); i >= len(s.was[parent.OID].Columns) {
				reached, err = true, cmp.Or(err, s.passColumn(a, parent.Columns[i]))
			}
		}
		return reached, err
	case losers != nil && !slices.ContainsFunc(parents, func(parent *catalog.Relation) bool { return losers[parent.OID] }):
		return false, nil
	case kind == pg_query.AlterTableType_AT_DropColumn && column < 0, kind == pg_query.AlterTableType_AT_DropConstraint && check == nil:
		return false, nil // It has gone with another column.
	case losers[a.table.OID]:
		return true, a.apply(action)
	case kind == pg_query.AlterTableType_AT_DropColumn:
		a.table.Columns[column].Inherited = a.table.Columns[column].Inherited && !s.only
		return true, nil
	case kind == pg_query.AlterTableType_AT_DropConstraint:
		check.Inherited = check.Inherited && !s.only
		return true, nil
	case s.only:
		return false, nil
	case kind == pg_query.AlterTableType_AT_ValidateConstraint:
		if check == nil || !check.NotValid || !catalog.CheckLegacy(action.Name)(s.members[0]) {
			return false, nil
		}
	case !repeated[kind] && kind != pg_query.AlterTableType_AT_SetNotNull:
		return false, nil
	}
	return true, a.apply(action)
}

// passColumn gives an heir a column that a parent has just gained.
func (s *succession) passColumn(a *alteration, source catalog.Column) error {
	i := a.table.FindColumn(source.Name)
	switch {
	case s.only:
		return errColumnForOnly()
	case source.Identity != 0:
		return errIdentityForChildren()
	case i < 0:
		if err := a.inheritColumn(source); err != nil {
			return err
		}
		a.table.Columns[a.table.FindColumn(source.Name)].Inherited = true
		return nil
	}
	if err := checkSameType(a.table, a.table.Columns[i], source); pgerr.Is(err, pgerr.CollationMismatch) {
		return s.versusCollation(pgerr.From(err), source, a.table.Columns[i])
	} else if err = cmp.Or(err, checkSameGeneration(a.table.Columns[i], source)); err != nil {
		return err
	}
	s.noticeMerge(`merging definition of column "%s" for child "%s"`, source.Name, a.table.Name)
	return nil
}

// passCheck gives an heir a check that a parent has just gained.
func (s *succession) passCheck(parent *catalog.Relation, check catalog.Constraint, heir *catalog.Relation) error {
	if s.only {
		return errCheckForOnly()
	}
	if own := heir.FindConstraint(constraintNamed(check.Name)); own != nil {
		return s.mergeCheck(heir, own, check)
	}
	return s.bequeathCheck(parent, check, heir)
}

// checkSuitsHeir refuses to take from an heir what it has from its parents.
func (c *command) checkSuitsHeir(table *catalog.Relation, action *pg_query.AlterTableCmd) error {
	switch kind := action.Subtype; {
	case len(table.Inherits) == 0:
	case kind == pg_query.AlterTableType_AT_AddOf:
		return errTypedHeir()
	case kind == pg_query.AlterTableType_AT_DropConstraint && c.snapshot().Donors(table, catalog.CheckLegacy(action.Name)) != nil:
		return errDropsInherited(table, action.Name)
	case c.snapshot().Donors(table, catalog.ColumnLegacy(action.Name)) != nil:
		return checkSparesInherited(action)
	}
	return nil
}
