package types

import (
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/types/datetime"
)

// OID identifies a catalog object. Built-in objects have PostgreSQL's OIDs.
type OID uint32

// NoTypmod is the type modifier of a type written without one. Others are encoded as in PostgreSQL.
const NoTypmod int32 = -1

// MaxValueSize is the size in bytes of the largest value.
const MaxValueSize = 1<<30 - 1

// Kind is how values are laid out in memory. Kinds are stored in data files: never renumber them.
type Kind uint8

// The kinds, with the Go type of a vector's elements.
const (
	KindBool    Kind = iota + 1 // bool
	KindInt16                   // int16
	KindInt32                   // int32
	KindInt64                   // int64
	KindFloat32                 // float32
	KindFloat64                 // float64
	KindScaled                  // int64: numerics that share the vector's Scale
	KindNumeric                 // string: numerics in their encoded form
	KindBytes                   // string
)

// Fixed reports whether values of the kind have a fixed width.
func (k Kind) Fixed() bool { return k < KindNumeric }

// Width is the size in bytes of a vector's element.
func (k Kind) Width() int { return int(kindWidths[k]) }

var kindWidths = [...]uint8{0, 1, 2, 4, 8, 4, 8, 8, 16, 16}

// Category is pg_type.typcategory, which steers overload resolution.
type Category byte

// The categories.
const (
	CategoryArray     Category = 'A'
	CategoryBoolean   Category = 'B'
	CategoryComposite Category = 'C'
	CategoryDateTime  Category = 'D'
	CategoryEnum      Category = 'E'
	CategoryNumeric   Category = 'N'
	CategoryPseudo    Category = 'P'
	CategoryString    Category = 'S'
	CategoryTimespan  Category = 'T'
	CategoryUser      Category = 'U'
	CategoryUnknown   Category = 'X'
	CategoryInternal  Category = 'Z'
)

// Type is a SQL type.
type Type struct {
	OID       OID
	Name      string // pg_type.typname: "int4"
	SQLName   string // as messages and format_type spell it: "integer"
	Kind      Kind   // KindNumeric for numeric, whose vectors may also be KindScaled
	Length    int16  // pg_type.typlen
	Category  Category
	Preferred bool
	Elem      *Type        // of an array type
	Array     *Type        // the array of this type, if there is one
	Ranges    *RangeFamily // of a range or multirange type
	IO        IO

	Definition // of a type that DDL made
}

// String names the type in a message, with its schema unless the usual search path has that.
func (t *Type) String() string {
	if t.Definer == 0 || t.OfExtension() || t.SchemaName == "public" || strings.HasPrefix(t.SchemaName, "pg_temp") {
		return t.SQLName
	}
	return t.QualifiedName()
}

// IO converts a type's values, never NULL, to and from their text and binary forms.
// Parse and Receive apply typmod as an assignment would, and may keep their input.
// Their callers have checked that text is valid UTF-8; Receive checks for itself.
type IO interface {
	Parse(style *Style, text string, typmod int32) (Value, error)
	Format(style *Style, dst []byte, v Value) []byte
	Receive(style *Style, data string, typmod int32) (Value, error)
	Send(dst []byte, v Value) []byte
}

// Style is what the text form of a value depends on, besides the value.
type Style struct {
	Zone             *time.Location
	DateOrder        datetime.Order
	DateFormat       datetime.Format
	IntervalStyle    datetime.IntervalStyle
	ExtraFloatDigits int
	ByteaEscape      bool      // bytea_output = escape
	Now              time.Time // the transaction's start, for 'now' and 'today'
	Names            ObjectNames
}

// ObjectNames is what the text and binary forms need of the catalog. Workers may call all but CheckDomain.
type ObjectNames interface {
	// Type returns the type with that OID, built in or not, or nil.
	Type(oid OID) *Type
	// CheckDomain checks a value, which may be NULL, against the constraints of a domain.
	CheckDomain(domain *Type, v Value) error
	// CheckLabel checks that a label which ALTER TYPE added may be used.
	CheckLabel(enum *Type, label Label) error
	// ObjectOID and ObjectName give regclass and its family their text form.
	ObjectOID(regType *Type, name string) (OID, error)
	ObjectName(regType *Type, oid OID) (name string, found bool)
}
