// Package regex is PostgreSQL's regular expressions: the advanced, extended and basic syntaxes, and
// its rules for which match, and which part of it for each group, is chosen.
//
// A pattern is parsed to a tree, and the tree becomes one automaton in which each part of the tree is
// a fragment. A scan runs a fragment over the subject in either direction, and tells where it
// accepts. The sets of states that it meets are cached, so most characters cost one look-up.
//
// One backward scan finds where matches start, and a forward one where a match ends. Only then is
// the match divided among the groups, from the top of the tree down. A look-around constraint is
// settled for every position beforehand, in one scan. To the automaton a back-reference is a copy
// of its group, so it accepts too much, and dividing a match may fail and try the next.
//
// Invariants:
//   - Without back-references, testing for a match takes time linear in the subject.
//   - All work is counted, and the Interrupter is asked at bounded intervals.
//   - The automaton, the cache, the marks of positions and the depth of recursion are all bounded.
//   - Patterns and subjects are valid UTF-8, and subjects hold no NUL.
//
// This package is internal to pgcalf; its API may change.
package regex
