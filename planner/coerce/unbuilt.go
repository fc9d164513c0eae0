package coerce

import (
	_ "embed"
	"strings"
)

// postgresFunctions names the functions that PostgreSQL 16 offers its users, from its pg_proc.
//
//go:embed functions.txt
var postgresFunctions string

// unbuilt reports whether PostgreSQL has a function of that name and we have none.
func (c *Coercer) unbuilt(name string) bool {
	for known := range strings.FieldsSeq(postgresFunctions) {
		if known == name {
			return len(c.registry.Funcs(name)) == 0
		}
	}
	return false
}
