package catalog

import (
	"iter"
	"strings"

	"github.com/pgcalf/pgcalf/types"
)

// OperatorClass is a row of pg_opclass. Those of a B-tree or a hash table change nothing: an index
// compares as its key's type does.
type OperatorClass struct {
	OID, Method types.OID
	Name        string
	Family      types.OID
	Input       types.OID // the type that it indexes
	Stored      types.OID // the type of its keys, if that is another
	Default     bool
}

// OperatorClasses lists them all.
func OperatorClasses() iter.Seq[*OperatorClass] {
	return func(yield func(*OperatorClass) bool) {
		for i := range operatorClasses {
			if !yield(&operatorClasses[i]) {
				return
			}
		}
	}
}

// FindOperatorClass returns a method's class by its name or, if that is empty, as the default for t.
// It returns nil if there is none.
func FindOperatorClass(method types.OID, name string, t *types.Type) (found *OperatorClass) {
	for class := range OperatorClasses() {
		switch {
		case class.Method != method:
		case name == class.Name, name == "" && class.Default && class.Input == t.Underlying().OID:
			return class
		case name == "" && class.Default && class.Accepts(t) && (found == nil || class.Input == types.Text.OID):
			found = class
		}
	}
	return found
}

// Accepts reports whether values of t are the class's input as they stand.
func (c *OperatorClass) Accepts(t *types.Type) bool {
	switch t = t.Underlying(); c.Input {
	case t.OID:
		return true
	case types.AnyArray.OID:
		return t.Category == types.CategoryArray
	case types.AnyEnum.OID:
		return t.Form == types.Enum
	case types.AnyRange.OID:
		return t.IsRange()
	case types.AnyMultirange.OID:
		return t.IsMultirange()
	case types.Record.OID:
		return t.Form == types.Composite
	case types.Text.OID, types.Bpchar.OID:
		return t == types.Varchar || t == types.Text || t == types.Citext && c.Extension() == types.TrigramExtension
	case types.Bit.OID, types.Varbit.OID:
		return t == types.Bit || t == types.Varbit
	case types.Inet.OID:
		return t == types.Cidr
	case types.Oid.OID:
		return t == types.Regclass || t == types.Regtype || t == types.Regproc || t == types.Regnamespace || t == types.Regrole || SearchKindOf(t) != 0
	}
	return false
}

// Extension returns the one that has the class as a member, or 0.
func (c *OperatorClass) Extension() types.OID {
	const membersEach = 200
	if c.OID < types.FirstMemberOID {
		return 0
	}
	return types.FirstExtensionOID + (c.OID-types.FirstMemberOID)/membersEach
}

// FamilyName names the family of a class: after the group of types that it spans, or else as the class.
func (c *OperatorClass) FamilyName() string {
	const hashedAlone = HashOID // Dates and timestamps compare with each other, but hash differently.
	input, rest, _ := strings.Cut(c.Name, "_")
	switch input {
	case "int2", "int4", "int8":
		input = "integer"
	case "float4", "float8":
		input = "float"
	case "inet", "cidr":
		input = "network"
	case "date", "timestamp", "timestamptz":
		if c.Method != hashedAlone {
			input = "datetime"
		}
	case "name", "varchar":
		if c.Method != BrinOID {
			input = "text"
		}
	}
	return input + "_" + rest
}
