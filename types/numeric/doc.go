// Package numeric is PostgreSQL's numeric type: exact decimals of up to 131,072 digits before the
// point and 16,383 after it, NaN and the two infinities.
//
// A value has three forms. The encoded form is a string, for storage and for types.Value. The
// scaled form is an int64 whose scale is known from elsewhere, for vectors. A Number is for
// calculating.
//
// Invariants:
//   - A Number is immutable, unless it belongs to a Workspace or a Sum. Its scale is both its exponent and its display scale.
//   - Zero is never negative.
//   - Nothing allocates while magnitudes fit in 128 bits, the transcendental functions aside.
//   - An operation that could pass the limits fails before it does a large amount of work.
//
// This package is internal to pgcalf; its API may change.
package numeric
