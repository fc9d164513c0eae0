package trigger

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// suppressor is suppress_redundant_updates_trigger.
type suppressor struct{ *armed }

// Reads need not expand a value that the update has left packed as it was.
func (s suppressor) Reads(column int) bool { return s.table.newRow[column] != s.table.oldRow[column] }

func (s suppressor) Call(newRow, oldRow, result []types.Value, _ *Transitions) (bool, error) {
	const name = "suppress_redundant_updates_trigger: "
	switch {
	case s.event != catalog.OnUpdate:
		return false, errProtocol(name + "must be called on update")
	case s.Timing != catalog.Before:
		return false, errProtocol(name + "must be called before update")
	case !s.ForEachRow:
		return false, errProtocol(name + "must be called for each row")
	}
	for i, value := range newRow {
		if old := oldRow[i]; value != old && (!value.Null || !old.Null) && !s.table.Columns[i].Generated {
			copy(result, newRow)
			return true, nil
		}
	}
	return false, nil
}

func errProtocol(message string) error {
	return pgerr.New(pgerr.ERIETriggerProtocolViolated, "%s", message)
}
