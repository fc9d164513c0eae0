// Package expr defines bound expressions and built-in functions, and evaluates and prints them.
//
// Invariants:
//   - An Expr is immutable, so plans and goroutines share it. Rewrites copy what they change.
//   - The binder bounds the depth of an expression, so code here recurses freely.
//   - A Program belongs to one goroutine. It keeps nothing of an Env between calls except values
//     that it compares before reusing them, so it may serve one statement after another.
//   - A subexpression is evaluated only for the rows that need it: a guarded division cannot fail.
//   - Printed text parses and binds back to an expression with the same meaning.
//
// This package is internal to pgcalf; its API may change.
package expr
