package parser

import (
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

// FuzzStandardize checks that no constant is left whose meaning depends on the setting.
func FuzzStandardize(f *testing.F) {
	f.Add(`SELECT 'a\'b', n'\\', x'1', like'\t'` + "\n'more' /* ' */")
	f.Fuzz(func(t *testing.T, sql string) {
		escapes, ignore := Escapes{Everywhere: true}, func(*pgerr.Error) {}
		standard, err := escapes.Standardize(sql, ignore)
		if err != nil {
			return
		}
		if again, err := escapes.Standardize(standard, ignore); err != nil || again != standard {
			t.Errorf("%q becomes %q and then %q, %v", sql, standard, again, err)
		}
	})
}
