package trigger

import (
	"errors"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Target is the relation that a command names, while the command writes it. A nil Target has no triggers.
type Target struct {
	table   *Table
	family  family // of the table, and of the partitions that have been admitted
	updated []int
	groups  [len(commands)]*group

	skipped int
	keeps   bool
	row     []*types.Vector
	moving  bool
}

// Intercepts reports whether a trigger may change or skip a row before it is written.
func (t *Target) Intercepts() bool { return t != nil && t.family.intercepts }

// Admit takes in a partition that the command has just locked, and that may have gained triggers since it began.
// It returns ErrIntercepted if a caller that keeps rows must now write them one at a time.
func (t *Target) Admit(partition *catalog.Relation) error {
	if t == nil {
		return nil
	}
	before := t.family
	if t.family.include(partition); t.keeps && t.family.intercepts && !before.intercepts {
		return errors.Join(ErrIntercepted, pgerr.New(pgerr.TRSerializationFailure, "could not serialize access due to a trigger that was concurrently created"))
	}
	return nil
}

// ErrIntercepted comes before an insertion has written any row of its batch, so that can be tried again.
var ErrIntercepted = errors.New("trigger: a partition has gained a BEFORE ROW trigger")

// TakeSkipped returns how many rows triggers have skipped since the last call. Writers count them as done.
func (t *Target) TakeSkipped() (rows int) {
	if t != nil {
		rows, t.skipped = t.skipped, 0
	}
	return rows
}

// KeepRows asks for LastRow while the target Intercepts. The caller then writes one row at a time.
func (t *Target) KeepRows() {
	if t != nil {
		t.keeps = true
	}
}

func (t *Target) keepsRows() bool { return t.keeps && t.family.intercepts }

// LastRow returns the row that was last inserted or updated, as it was written.
func (t *Target) LastRow() []*types.Vector { return t.row }

// Target returns the latest target, or nil.
func (s *Statement) Target() *Target {
	if s == nil || len(s.targets) == 0 {
		return nil
	}
	return s.targets[len(s.targets)-1]
}

// SeesOrder reports whether a trigger may see in what order rows are written.
func (t *Target) SeesOrder() bool { return t != nil && t.family.forEachRow }

// Move runs a deletion and an insertion that transition tables are to show as an update, which moves rows
// between partitions. There is no insertion if a trigger skips the deletion, which must then be of one row.
func (t *Target) Move(remove, insert func() error) error {
	skipped := 0
	if t != nil {
		t.moving, skipped = true, t.skipped
		defer func() { t.moving = false }()
	}
	if err := remove(); err != nil || t != nil && t.skipped > skipped {
		return err
	}
	return insert()
}

func (t *Target) transitions(command catalog.TriggerEvent) *Transitions {
	if t.moving {
		command = catalog.OnUpdate
	}
	for _, g := range t.groups {
		if g != nil && g.event == command {
			return g.transitions
		}
	}
	return nil
}

// Rows returns what fires the row triggers of a table, which is the latest target or one of its
// partitions. It returns nil if there is nothing to do.
func (s *Statement) Rows(relation *catalog.Relation) *Table {
	target := s.Target()
	if target == nil || !target.family.any || !Concern(relation) {
		return nil
	}
	table := target.table
	if table.OID != relation.OID {
		table = s.table(relation.OID)
	}
	table.aim(target)
	return table
}

// HasRowTriggers is SeesOrder for a table that is yet to be a target.
func (s *Statement) HasRowTriggers(relation *catalog.Relation) bool {
	return s != nil && Concern(relation) && s.table(relation.OID).family.forEachRow
}

// inTargetOrder appends the columns of some of the table's rows in the order of the target's.
func (t *Table) inTargetOrder(dst, columns []*types.Vector, rows int) []*types.Vector {
	root := t.target.table
	if root.OID == t.OID {
		return append(dst, columns...)
	}
	if t.mappedTo != root {
		t.mappedTo, t.mapping = root, catalog.ColumnMap(root.Relation, t.Relation)
	}
	for _, column := range t.mapping {
		if column >= 0 {
			dst = append(dst, columns[column])
			continue
		}
		t.filler.Fill(types.KindBool, types.Null(), rows)
		dst = append(dst, &t.filler)
	}
	return dst
}

// aim makes the table's rows those of a target.
func (t *Table) aim(target *Target) {
	t.target, t.updated = target, target.updated
	if root := target.table; root.OID != t.OID && len(t.updated) > 0 && len(t.Triggers) > 0 {
		t.updated = catalog.MapColumns(root.Relation, t.Relation, t.updated)
	}
}
