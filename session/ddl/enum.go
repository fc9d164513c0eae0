package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) createEnum(stmt *pg_query.CreateEnumStmt) error {
	enum, err := c.newType(stmt.TypeName)
	if err != nil {
		return err
	}
	seen := make(map[string]bool, len(stmt.Vals))
	for i, name := range words(stmt.Vals) {
		if seen[name] {
			return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_enum_typid_label_index"`).
				WithDetail("Key (enumtypid, enumlabel)=(%d, %s) already exists.", enum.OID, name)
		}
		label, err := c.newLabel(name)
		if err != nil {
			return err
		}
		label.Rank, label.SortOrder = types.SpreadRank(i, len(stmt.Vals)), float32(i+1)
		seen[name], enum.Labels = true, append(enum.Labels, label)
	}
	return c.editor.Put(enum)
}

func checkLabel(name string) error {
	if len(name) > catalog.MaxNameLength {
		return pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, name).WithDetail("Labels must be %d bytes or less.", catalog.MaxNameLength)
	}
	return nil
}

func (c *command) newLabel(name string) (label types.Label, err error) {
	if err := checkLabel(name); err != nil {
		return label, err
	}
	label.Name = name
	label.OID, err = c.editor.NewOID()
	return label, err
}

func findLabel(enum *catalog.Type, name string) (int, error) {
	if i := slices.IndexFunc(enum.Labels, func(l types.Label) bool { return l.Name == name }); i >= 0 {
		return i, nil
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, `"%s" is not an existing enum label`, name)
}

func (c *command) alterEnum(stmt *pg_query.AlterEnumStmt) error {
	mode := storage.ShareUpdateExclusive
	if stmt.OldVal != "" {
		mode = storage.AccessExclusive // keeps out new SQL with the old label
	}
	enum, err := c.lockDefinition(stmt.TypeName, types.Enum, mode)
	if err != nil {
		return err
	}
	if err := checkLabel(stmt.NewVal); err != nil {
		return err
	}
	renamed := -1
	if stmt.OldVal != "" {
		if renamed, err = findLabel(enum, stmt.OldVal); err != nil {
			return err
		}
	}
	if _, err := findLabel(enum, stmt.NewVal); err == nil {
		return c.skip(stmt.SkipIfNewValExists, pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, stmt.NewVal))
	}
	if renamed < 0 {
		return c.addLabel(enum, stmt)
	}
	enum.Labels[renamed].Name = stmt.NewVal
	return c.putRenamed(enum)
}

func (c *command) addLabel(enum *catalog.Type, stmt *pg_query.AlterEnumStmt) (err error) {
	place := len(enum.Labels)
	if stmt.NewValNeighbor != "" {
		if place, err = findLabel(enum, stmt.NewValNeighbor); err != nil {
			return err
		}
		if stmt.NewValIsAfter {
			place++
		}
	}
	label, err := c.newLabel(stmt.NewVal)
	if err != nil {
		return err
	}
	var low, high string
	if place > 0 {
		low = enum.Labels[place-1].Rank
	}
	if place < len(enum.Labels) {
		high = enum.Labels[place].Rank
	}
	label.Rank, label.SortOrder, label.Added = types.RankBetween(low, high), sortOrderAt(enum.Labels, place), true
	enum.Labels = slices.Insert(enum.Labels, place, label)
	return c.editor.Put(enum)
}

// sortOrderAt returns the SortOrder for a new label, and numbers the others again if there is no room.
func sortOrderAt(labels []types.Label, place int) float32 {
	switch {
	case len(labels) == 0:
		return 1
	case place == 0:
		return labels[0].SortOrder - 1
	case place == len(labels):
		return labels[place-1].SortOrder + 1
	}
	low, high := labels[place-1].SortOrder, labels[place].SortOrder
	if middle := (low + high) / 2; middle != low && middle != high {
		return middle
	}
	for i := range labels {
		labels[i].SortOrder = float32(i + 1)
	}
	return float32(place) + 0.5
}
