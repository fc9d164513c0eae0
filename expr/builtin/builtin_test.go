package builtin

import (
	"fmt"
	"testing"

	"github.com/pgcalf/pgcalf/expr"
)

func TestNothingIsDeclaredTwice(t *testing.T) {
	all := expr.NewRegistry(Families()...).All()
	seen := map[string]bool{}
	once := func(format string, args ...any) {
		what := fmt.Sprintf(format, args...)
		if seen[what] {
			t.Errorf("%s is declared twice", what)
		}
		seen[what] = true
	}
	for _, f := range all.Funcs {
		once("function %s%v", f.Name, f.Args)
		if f.Operator != "" {
			once("operator %s%v", f.Operator, f.Args)
		}
	}
	for _, rule := range all.Casts {
		once("the cast from %s to %s", rule.Source, rule.Target)
	}
}
