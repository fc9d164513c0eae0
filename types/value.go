package types

import "math"

// Value is one value of a type that its holder knows. Hot paths use vectors instead.
type Value struct {
	Int  int64  // booleans (0 or 1), integers, and the float64 bits of either float type
	Str  string // KindBytes, and numerics in their encoded form
	Null bool
}

// Null returns the NULL of any type.
func Null() Value { return Value{Null: true} }

// BoolValue returns b as a value.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// IntValue returns a value of any integer kind.
func IntValue(i int64) Value { return Value{Int: i} }

// FloatValue returns a value of either float kind.
func FloatValue(f float64) Value { return Value{Int: int64(math.Float64bits(f))} }

// StringValue returns a value of a variable-length kind.
func StringValue(s string) Value { return Value{Str: s} }

// Bool reports whether v is true: neither false nor NULL.
func (v Value) Bool() bool { return !v.Null && v.Int != 0 }

// Float returns a value of either float kind.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int)) }
