package pgcrypto

import (
	"context"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/expr"
)

func TestCostlyCryptIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := crypt(&expr.Env{Context: ctx}, "calf", bcryptSetting(maxCost, random(16))); err == nil {
		t.Fatal("the hash was computed")
	}
}

func FuzzCrypt(f *testing.F) {
	f.Add("calf", "$1$abc$")
	f.Add("", "$2a$04$......................")
	f.Fuzz(func(t *testing.T, password, setting string) {
		if strings.HasPrefix(setting, bcryptPrefix) && setting > bcryptPrefix+"05" {
			t.Skip("too costly")
		}
		env := &expr.Env{Context: t.Context()}
		if hashed, err := crypt(env, password, setting); err == nil {
			if again, err := crypt(env, password, hashed); again != hashed {
				t.Fatalf("%q verifies as %q, %v", hashed, again, err)
			}
		}
	})
}

func FuzzCipher(f *testing.F) {
	f.Add("aes", "key", "data")
	f.Add("aes-ecb/pad:none", "", "0123456789abcdef")
	f.Fuzz(func(t *testing.T, description, key, data string) {
		s, err := newScheme(description, key)
		if err != nil {
			return
		}
		s.decrypt([]byte(data))
		if encrypted, ok := s.encrypt([]byte(data)); ok {
			if plain, _ := s.decrypt(encrypted); string(plain) != data {
				t.Fatalf("%q came back as %q", data, plain)
			}
		}
	})
}
