// Package collation orders text and maps its case as locales do, on the tables of golang.org/x/text.
//
// Every order is deterministic: texts that a locale ties are ordered by their bytes, so equality
// and hashing never need a collation.
//
// There are two providers. ICU's order is CLDR's, in which spaces and punctuation come before
// letters. The C library's is that of glibc 2.28 and later: the same for letters and digits, but
// spaces, punctuation and symbols count only between texts that are otherwise tied.
//
// Keys are stored in indexes. Whatever changes them must change Version.
//
//	primary     for each letter 2 bytes, or 3 if the first is 0x80 or more; then 0 0
//	secondary   for each a byte, or 0xFF and 2 bytes; then 0. Plain ones at the end are left out.
//	            glibc: then 0xFF less the number of weights that it overlooks
//	tertiary    for each a byte; then 0. Plain ones at the end are left out
//	quaternary  ICU: the weights of x/text, if the locale asks for them; then 0 0
//	            glibc: for each run of letters its length, and then the mark that follows plus 2, or 2 at
//	            the end. Each number is a byte below 0xF0, or 0xF0 and 4 bytes
//	text        0, then the bytes, of which none is 0
//
// This package is internal to pgcalf; its API may change.
package collation
