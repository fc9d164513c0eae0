package password

import (
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
)

func TestAVerifierIsStoredAsItIs(t *testing.T) {
	made, err := Verifier("hay", 10)
	if keys, ok := Parse(made); err != nil || !ok || keys.Iters != 10 {
		t.Fatalf("%q: %v", made, err)
	}
	if again, _ := Verifier(made, 20); again != made {
		t.Errorf("%q became %q", made, again)
	}
	if cut, _ := Verifier(made[:len(made)-4], 20); cut == made[:len(made)-4] {
		t.Error("a damaged verifier was not taken for a password")
	}
	if _, err := Verifier("md5d41d8cd98f00b204e9800998ecf8427e", 10); !pgerr.Is(err, pgerr.FeatureNotSupported) {
		t.Errorf("MD5: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	made, _ := Verifier("hay", 1)
	f.Add(made)
	f.Fuzz(func(t *testing.T, text string) {
		if keys, ok := Parse(text); ok && (keys.Iters < 1 || len(keys.StoredKey) != len(keys.ServerKey)) {
			t.Errorf("%q gives %+v", text, keys)
		}
	})
}
