// Package tablespace keeps the files of tablespaces, and keeps each to one data directory.
//
// In the data directory pg_tblspc/ID is a link to the tablespace's location, or for one that is in
// place a directory, and pgcalf.tablespace.ID holds a random token. The location has
//
//	pgcalf.TOKEN.data    the extents
//	pgcalf.TOKEN.owner   the path of the data directory, locked while that is open
//	pgcalf.TOKEN.tmpN    temporary files
//
// Invariants:
//   - No token is logged. Each server draws its own, so a primary and its standby may use one location.
//   - A backup has new tokens and no owner. The first to open it takes the file under yet another
//     token, so restoring the backup again overwrites nothing. Meanwhile the token's file lists both.
//   - A data directory never opens or removes a file whose owner is another that still links to it,
//     as after cp -a. One that has only been moved takes the file over.
//
// This package is internal to pgcalf; its API may change.
package tablespace
