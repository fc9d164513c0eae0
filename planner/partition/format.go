package partition

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
	"github.com/pgcalf/pgcalf/types"
)

// KeyName is what messages call one of a table's keys.
func KeyName(parent *catalog.Relation, i int) string {
	key := parent.Partitioning.Keys[i]
	if key.Column < 0 {
		return key.Expr
	}
	return parent.Columns[key.Column].Name
}

func keySQL(parent *catalog.Relation, i int) string {
	if parent.Partitioning.Keys[i].Column < 0 {
		return KeyName(parent, i)
	}
	return types.QuoteIdentifier(KeyName(parent, i))
}

// InfinityName spells Datum.Infinite.
func InfinityName(infinite int8) string {
	if infinite < 0 {
		return "MINVALUE"
	}
	return "MAXVALUE"
}

// FormatBound writes a bound as FOR VALUES has it.
func FormatBound(style *types.Style, keys []expr.Expr, bound catalog.Bound) string {
	texts := make([]string, len(bound.Datums))
	for i, datum := range bound.Datums {
		texts[i] = formatDatum(style, keys[i].Type(), datum)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// formatDatum leaves the quotes off where the value would be read back as its own type.
func formatDatum(style *types.Style, t *types.Type, datum catalog.Datum) string {
	switch {
	case datum.Infinite != 0:
		return InfinityName(datum.Infinite)
	case datum.Null:
		return "NULL"
	case t == types.Bool:
		return fmt.Sprint(datum.Value().Bool())
	}
	text := string(t.IO.Format(style, nil, datum.Value()))
	if (t == types.Int4 || t == types.Numeric && strings.Contains(text, ".")) && text[0] != '-' {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// FormatPartition writes the FOR VALUES, or the DEFAULT, of a partition.
func FormatPartition(c *binder.Context, parent *catalog.Relation, p *catalog.Partition) (string, error) {
	switch {
	case p.Default:
		return "DEFAULT", nil
	case p.Modulus > 0:
		return fmt.Sprintf("FOR VALUES WITH (modulus %d, remainder %d)", p.Modulus, p.Remainder), nil
	}
	keys, err := binder.PartitionKeys(c, parent, parent)
	if err != nil {
		return "", err
	}
	if p.List == nil {
		return "FOR VALUES FROM " + FormatBound(c.Style, keys, p.Lower) + " TO " + FormatBound(c.Style, keys, p.Upper), nil
	}
	texts := make([]string, len(p.List))
	for i, value := range p.List {
		texts[i] = formatDatum(c.Style, keys[0].Type(), value.Datums[0])
	}
	return "FOR VALUES IN (" + strings.Join(texts, ", ") + ")", nil
}

// Constraint returns what a partition's rows must meet, as SQL with one meaning, or "" if any row does.
func Constraint(c *binder.Context, s *catalog.Snapshot, table *catalog.Relation) (string, error) {
	var conditions []string
	for parent := s.Parent(table); parent != nil; table, parent = parent, s.Parent(parent) {
		keys, err := binder.PartitionKeys(c, parent, parent)
		if err != nil {
			return "", err
		}
		w := constraintWriter{parent: parent, keys: keys, printer: expr.Printer{Style: query.StoredStyle(s)}}
		conditions = append(w.conditions(table.Partition, s.Children(parent)), conditions...)
	}
	return strings.Join(conditions, " AND "), nil
}

// A constraintWriter words the conditions of one level as PostgreSQL does.
type constraintWriter struct {
	parent  *catalog.Relation
	keys    []expr.Expr
	printer expr.Printer
}

func (w *constraintWriter) key(i int) string { return "(" + keySQL(w.parent, i) + ")" }

func (w *constraintWriter) value(i int, datum catalog.Datum) string {
	return w.printer.Print(&expr.Const{Typed: expr.TypeOf(w.keys[i]), Value: datum.Value()})
}

func (w *constraintWriter) compare(i int, op string, datum catalog.Datum) string {
	key := w.key(i)
	if declared := w.parent.Partitioning.Keys[i]; declared.Collated {
		key += expr.CollateClause(w.printer.Style.Names, declared.Collation)
	}
	return key + " " + op + " " + w.value(i, datum)
}

func joined(parts []string, word string) string { return "(" + strings.Join(parts, " "+word+" ") + ")" }

func (w *constraintWriter) conditions(p *catalog.Partition, siblings []*catalog.Relation) []string {
	switch {
	case p.Default:
		return w.ofDefault(siblings[:len(siblings)-1])
	case p.List != nil:
		return w.ofList(p.List)
	case p.Modulus == 0:
		return append(w.notNulls(), w.ofRange(p)...)
	}
	call := fmt.Sprintf("pg_catalog.satisfies_hash_partition('%d'::pg_catalog.oid, %d, %d", w.parent.OID, p.Modulus, p.Remainder)
	for i := range w.keys {
		call += ", " + w.key(i)
	}
	return []string{call + ")"}
}

func (w *constraintWriter) notNulls() (conditions []string) {
	for i := range w.keys {
		conditions = append(conditions, w.key(i)+" IS NOT NULL")
	}
	return conditions
}

func (w *constraintWriter) ofDefault(others []*catalog.Relation) []string {
	if len(others) == 0 {
		return nil
	}
	var values []catalog.Bound
	var ranges []string
	for _, other := range others {
		if values = append(values, other.Partition.List...); values == nil {
			conditions := w.ofRange(other.Partition)
			if conditions == nil {
				conditions = []string{"true"}
			}
			ranges = append(ranges, joined(conditions, "AND"))
		}
	}
	if values == nil {
		return []string{"NOT " + joined(append(w.notNulls(), joined(ranges, "OR")), "AND")}
	}
	slices.SortFunc(values, func(a, b catalog.Bound) int { return slices.Compare(a.Key, b.Key) })
	return []string{"NOT " + joined(w.ofList(values), "AND")}
}

func (w *constraintWriter) ofList(list []catalog.Bound) []string {
	var values, tests []string
	for _, bound := range list {
		if !bound.Datums[0].Null {
			values = append(values, w.value(0, bound.Datums[0]))
		}
	}
	if len(values) > 1 && w.keys[0].Type().Elem == nil {
		tests = []string{w.key(0) + " = ANY (ARRAY[" + strings.Join(values, ", ") + "])"}
	} else {
		for _, value := range values {
			tests = append(tests, w.key(0)+" = "+value)
		}
	}
	if len(values) < len(list) {
		return []string{joined(append([]string{w.key(0) + " IS NULL"}, tests...), "OR")}
	}
	return append(w.notNulls(), joined(tests, "OR"))
}

func (w *constraintWriter) ofRange(p *catalog.Partition) (conditions []string) {
	first := 0
	for ; first < len(w.keys)-1; first++ {
		lower, upper := p.Lower.Datums[first], p.Upper.Datums[first]
		if lower.Infinite != 0 || upper.Infinite != 0 || types.CompareValues(w.keys[first].Type(), lower.Value(), upper.Value()) != 0 {
			break
		}
		conditions = append(conditions, w.compare(first, "=", lower))
	}
	return slices.Concat(conditions, w.ofBound(p.Lower.Datums, first, ">", -1), w.ofBound(p.Upper.Datums, first, "<", 1))
}

// ofBound compares the keys from first on with a lower or an upper bound, which is open towards one infinity.
func (w *constraintWriter) ofBound(datums []catalog.Datum, first int, op string, open int8) []string {
	var arms, equal []string
	for i := first; i < len(datums) && datums[i].Infinite == 0; i++ {
		last := op
		if i+1 == len(datums) && open < 0 || i+1 < len(datums) && datums[i+1].Infinite == open {
			last += "="
		}
		arms = append(arms, joined(append(slices.Clip(equal), w.compare(i, last, datums[i])), "AND"))
		equal = append(equal, w.compare(i, "=", datums[i]))
	}
	if arms == nil {
		return nil
	}
	return []string{joined(arms, "OR")}
}
