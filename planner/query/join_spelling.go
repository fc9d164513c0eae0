package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
)

// JoinSpelling is how a join was written, which only pg_get_viewdef needs. USING and aliases would not survive a new
// column of some table, so stored SQL has neither. It has ON (condition) IS TRUE AND 'note' IS NOT NULL, where the
// note is notePrefix and this struct as JSON.
type JoinSpelling struct {
	Using             []string     `json:",omitempty"`
	UsingAlias, Alias string       `json:",omitempty"`
	Names             []JoinedName `json:",omitempty"` // that Alias gives to columns
	Unconditional     bool         `json:",omitempty"`
}

// JoinedName names the column that comes from a place of one of a join's items, counted from the left.
type JoinedName struct {
	Item, Place int
	Name        string
}

const notePrefix = "join "

func (s *JoinSpelling) note() string {
	data, _ := json.Marshal(s) // It has only strings and numbers.
	return expr.QuoteLiteral(notePrefix + string(data))
}

// ReadJoinNote returns what a note says, or nil if the text is none.
func ReadJoinNote(text string) *JoinSpelling {
	var s JoinSpelling
	if data, ok := strings.CutPrefix(text, notePrefix); !ok || json.Unmarshal([]byte(data), &s) != nil {
		return nil
	}
	return &s
}

// NameColumn records the name that a join's alias gives to a column with that value.
func (j *Join) NameColumn(value expr.Expr, name string) {
	first := columnsIn(value)[0]
	for item, leaf := range leavesOf(j) {
		if place := slices.Index(columnsOf(leaf), first); place >= 0 {
			j.Spelling.Names = append(j.Spelling.Names, JoinedName{item, place, name})
		}
	}
}

func leavesOf(item FromItem) []FromItem {
	if j, ok := item.(*Join); ok {
		return append(leavesOf(j.Left), leavesOf(j.Right)...)
	}
	return []FromItem{item}
}

// columnsOf lists the columns of an item that is no join, dropped ones too.
func columnsOf(item FromItem) (ids []expr.ColumnID) {
	switch item := item.(type) {
	case *Table:
		return item.Columns
	case *CTERef:
		return item.Columns
	case *Derived:
		for _, output := range item.Query.Outputs() {
			ids = append(ids, output.ID)
		}
	case *Function:
		for _, set := range item.Calls {
			ids = append(ids, set.Columns...)
		}
		if item.Ordinality != nil {
			ids = append(ids, item.Ordinality.ID)
		}
	}
	return ids
}

func columnsIn(e expr.Expr) (ids []expr.ColumnID) {
	expr.Walk(e, func(e expr.Expr) bool {
		if column, ok := e.(*expr.Column); ok {
			ids = append(ids, column.ID)
		}
		return true
	})
	return ids
}
