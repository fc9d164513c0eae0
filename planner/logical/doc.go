// Package logical turns a bound statement into relational algebra, and rewrites it.
//
// Build flattens subqueries in FROM, folds constants (fold.go, boolean.go) and turns subqueries in
// expressions into joins (unnest.go). PushDown then moves conditions towards the scans and
// simplifies outer joins (pushdown.go, infer.go, strict.go). RecheckOf gives what is left of a tree
// when all but the locked or written rows are pinned (recheck.go).
//
// Invariants:
//   - Nodes are immutable, so the planner can try several rewrites of one subtree.
//   - A node passes on all the columns of its inputs, unless it groups or combines them. The
//     planner drops those that nothing reads.
//   - A volatile expression is never copied or moved.
//   - An expr.Subquery lists among its Args every outer column that its body reads.
//
// This package is internal to pgcalf; its API may change.
package logical
