package types

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/datetime"
	"github.com/pgcalf/pgcalf/types/numeric"
)

const (
	typmodOffset    = 4 // added to the modifiers of strings and numerics
	maxStringLength = 10 << 20
)

// EncodeTypmod checks the modifiers written after a type's name and returns their encoded form.
// As in PostgreSQL, a time's precision is reduced to the greatest possible.
func EncodeTypmod(t *Type, mods []int32) (int32, error) {
	if len(mods) == 0 {
		return NoTypmod, nil
	}
	element := t
	if t.Elem != nil {
		element = t.Elem
	}
	switch element {
	case Numeric:
		return encodeNumericTypmod(mods)
	case Interval:
		return datetime.IntervalTypmod(mods)
	case Varchar:
		return encodeLength("varchar", maxStringLength, typmodOffset, mods)
	case Bpchar:
		return encodeLength("char", maxStringLength, typmodOffset, mods)
	case Bit, Varbit:
		return encodeLength(element.Name, 8*maxStringLength, 0, mods)
	case Time, Timetz, Timestamp, Timestamptz:
		return encodePrecision(precisionSpelling(element), mods)
	}
	return 0, pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, element.Name)
}

func errTypmod(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func encodeLength(name string, limit, offset int32, mods []int32) (int32, error) {
	switch {
	case len(mods) > 1:
		return 0, errTypmod("invalid type modifier")
	case mods[0] < 1:
		return 0, errTypmod("length for type %s must be at least 1", name)
	case mods[0] > limit:
		return 0, errTypmod("length for type %s cannot exceed %d", name, limit)
	}
	return mods[0] + offset, nil
}

// precisionSpelling is how messages name a type with a precision. It is "" if the type has none.
func precisionSpelling(t *Type) string {
	switch t {
	case Time:
		return "TIME(%d)"
	case Timetz:
		return "TIME(%d) WITH TIME ZONE"
	case Timestamp:
		return "TIMESTAMP(%d)"
	case Timestamptz:
		return "TIMESTAMP(%d) WITH TIME ZONE"
	case Interval:
		return "INTERVAL(%d)"
	}
	return ""
}

// TypmodWarning tells of a precision that EncodeTypmod has reduced, or is nil.
func TypmodWarning(t *Type, mods []int32) *pgerr.Error {
	element := cmp.Or(t.Elem, t)
	if element == Interval && len(mods) > 0 {
		mods = mods[1:] // its fields come first
	}
	spelling := precisionSpelling(element)
	if spelling == "" || len(mods) == 0 || mods[0] <= datetime.MaxPrecision {
		return nil
	}
	return pgerr.New(pgerr.InvalidParameterValue, spelling+" precision reduced to maximum allowed, %d", mods[0], datetime.MaxPrecision)
}

func encodePrecision(spelling string, mods []int32) (int32, error) {
	switch {
	case len(mods) > 1:
		return 0, errTypmod("invalid type modifier")
	case mods[0] < 0:
		return 0, errTypmod(spelling+" precision must not be negative", mods[0])
	}
	return min(mods[0], datetime.MaxPrecision), nil
}

func encodeNumericTypmod(mods []int32) (int32, error) {
	const limit = numeric.MaxPrecision
	precision, scale := mods[0], int32(0)
	if len(mods) > 1 {
		scale = mods[1]
	}
	switch {
	case len(mods) > 2:
		return 0, errTypmod("invalid NUMERIC type modifier")
	case precision < 1 || precision > limit:
		return 0, errTypmod("NUMERIC precision %d must be between 1 and %d", precision, limit)
	case scale < -limit || scale > limit:
		return 0, errTypmod("NUMERIC scale %d must be between %d and %d", scale, -limit, limit)
	}
	return (precision<<16 | scale&0x7FF) + typmodOffset, nil
}

// NumericTypmod decodes numeric's modifier, if there is one. The scale may be negative.
func NumericTypmod(typmod int32) (precision, scale int, ok bool) {
	if typmod < typmodOffset {
		return 0, 0, false
	}
	typmod -= typmodOffset
	return int(typmod >> 16), int(typmod << 21 >> 21), true
}

// NumericBounds returns what numeric's modifier declares.
func NumericBounds(typmod int32) numeric.Bounds {
	precision, scale, _ := NumericTypmod(typmod)
	return numeric.Bounds{Precision: precision, Scale: scale}
}

// FormatType spells a type with its modifier, as format_type does.
func FormatType(t *Type, typmod int32) string {
	switch {
	case t.Elem != nil && t.Elem.Array == t:
		return FormatType(t.Elem, typmod) + "[]"
	case typmod < 0 && t == Bpchar:
		return t.Name // character alone would mean character(1)
	case typmod < 0 && t == Bit:
		return `"bit"` // without the quotes it would mean bit(1)
	case typmod < 0:
		return t.SQLName
	}
	switch t {
	case Numeric:
		if precision, scale, ok := NumericTypmod(typmod); ok {
			return fmt.Sprintf("numeric(%d,%d)", precision, scale)
		}
	case Bit, Varbit:
		return fmt.Sprintf("%s(%d)", t.SQLName, typmod)
	case Varchar, Bpchar:
		if typmod > typmodOffset {
			return fmt.Sprintf("%s(%d)", t.SQLName, typmod-typmodOffset)
		}
	case Time, Timetz, Timestamp, Timestamptz:
		name, zone, _ := strings.Cut(t.SQLName, " ")
		return fmt.Sprintf("%s(%d) %s", name, typmod, zone)
	case Interval:
		return t.SQLName + datetime.FormatIntervalTypmod(typmod)
	}
	return t.SQLName
}
