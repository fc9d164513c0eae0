package plpgsql

import "testing"

func TestUsesWholeRow(t *testing.T) {
	for body, want := range map[string]bool{
		"begin new.at := now(); return new; end":            false,
		`begin raise notice '%', old."A"; return old ; end`: false,
		"begin renew(older); return null; end":              false,
		"begin insert into log select new.*; end":           true,
		"begin perform to_jsonb(old); return new; end":      true,
		"declare n alias for new; begin return n; end":      true,
		`begin x := "new"; end`:                             true,
		"begin new := old; return new; end":                 true,
		"begin return new::text::t; end":                    true,
		"begin x := -- return\n(new); end":                  true,
		"begin x := -- return\nnew; end":                    true,
	} {
		if got := usesWholeRow(body); got != want {
			t.Errorf("usesWholeRow(%q) = %v", body, got)
		}
	}
}
