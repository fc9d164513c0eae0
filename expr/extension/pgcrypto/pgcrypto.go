// Package pgcrypto is the extension of that name: digests, password hashes, random bytes and AES.
//
// Invariants:
//   - All randomness comes from crypto/rand.
//   - No error repeats a key, a password or a salt.
//
// This package is internal to pgcalf; its API may change.
package pgcrypto

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Extension declares the extension.
func Extension() expr.Extension {
	text, bytea := types.Text, types.Bytea
	return expr.Extension{
		OID: types.PgcryptoExtension, Name: "pgcrypto", Version: "1.3", Comment: "cryptographic functions",
		Family: expr.Family{Funcs: append([]*expr.Func{
			expr.Strict(14300, "digest", expr.Lift2(digest), bytea, text, text),
			expr.Strict(14301, "digest", expr.Lift2(digest), bytea, bytea, text),
			expr.Strict(14302, "hmac", expr.Lift3(authenticate), bytea, text, text, text),
			expr.Strict(14303, "hmac", expr.Lift3(authenticate), bytea, bytea, bytea, text),
			expr.Strict(14304, "crypt", expr.Lift2(crypt), text, text, text),
			expr.Strict(14305, "gen_salt", expr.Lift1(defaultSalt), text, text).With(expr.Volatile),
			expr.Strict(14306, "gen_salt", expr.Lift2(newSalt), text, text, types.Int4).With(expr.Volatile),
			expr.Strict(14307, "encrypt", ciphering("encrypt", "Encryption", scheme.encrypt), bytea, bytea, bytea, text),
			expr.Strict(14308, "decrypt", ciphering("decrypt", "Decryption", scheme.decrypt), bytea, bytea, bytea, text),
			expr.Strict(14309, "encrypt_iv", ciphering("encrypt_iv", "Encryption", scheme.encrypt), bytea, bytea, bytea, bytea, text),
			expr.Strict(14310, "decrypt_iv", ciphering("decrypt_iv", "Decryption", scheme.decrypt), bytea, bytea, bytea, bytea, text),
			expr.Strict(14311, "gen_random_bytes", expr.Lift1(randomBytes), bytea, types.Int4).With(expr.Volatile),
			expr.Strict(14312, "gen_random_uuid", builtin.RandomUUIDs, types.UUID).With(expr.Volatile),
		}, openPGP()...)},
	}
}

// openPGP declares the functions that are not built, so that a call is refused by name.
func openPGP() (funcs []*expr.Func) {
	text, bytea := types.Text, types.Bytea
	refuse := func(name string, result *types.Type, required int, args ...*types.Type) {
		kernel := func(*expr.Env, []*types.Vector, types.Selection, *types.Vector) error {
			return pgerr.Unsupported("function %s of pgcrypto", name)
		}
		for n := required; n <= len(args); n++ {
			funcs = append(funcs, expr.Strict(14313+types.OID(len(funcs)), name, kernel, result, args[:n]...))
		}
	}
	refuse("pgp_sym_encrypt", bytea, 2, text, text, text)
	refuse("pgp_sym_encrypt_bytea", bytea, 2, bytea, text, text)
	refuse("pgp_sym_decrypt", text, 2, bytea, text, text)
	refuse("pgp_sym_decrypt_bytea", bytea, 2, bytea, text, text)
	refuse("pgp_pub_encrypt", bytea, 2, text, bytea, text)
	refuse("pgp_pub_encrypt_bytea", bytea, 2, bytea, bytea, text)
	refuse("pgp_pub_decrypt", text, 2, bytea, bytea, text, text)
	refuse("pgp_pub_decrypt_bytea", bytea, 2, bytea, bytea, text, text)
	refuse("pgp_key_id", text, 1, bytea)
	refuse("armor", text, 1, bytea)
	refuse("armor", text, 3, bytea, text.Array, text.Array)
	refuse("dearmor", bytea, 1, text)
	refuse("pgp_armor_headers", types.Record, 1, text)
	return funcs
}

func hashNamed(name string) (func() hash.Hash, error) {
	switch name = strings.ToLower(name); name {
	case "md5":
		return md5.New, nil
	case "sha1", "sha-1":
		return sha1.New, nil
	case "sha224", "sha-224":
		return sha256.New224, nil
	case "sha256", "sha-256":
		return sha256.New, nil
	case "sha384", "sha-384":
		return sha512.New384, nil
	case "sha512", "sha-512":
		return sha512.New, nil
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, name)
}

func sum(h hash.Hash, parts ...string) string {
	for _, part := range parts {
		h.Write([]byte(part))
	}
	return string(h.Sum(nil))
}

func digest(_ *expr.Env, data, algorithm string) (string, error) {
	newHash, err := hashNamed(algorithm)
	if err != nil {
		return "", err
	}
	return sum(newHash(), data), nil
}

func authenticate(_ *expr.Env, data, key, algorithm string) (string, error) {
	newHash, err := hashNamed(algorithm)
	if err != nil {
		return "", err
	}
	return sum(hmac.New(newHash, []byte(key)), data), nil
}

func random(n int) []byte {
	bytes := make([]byte, n)
	_, _ = rand.Read(bytes) // It never fails.
	return bytes
}

func randomBytes(_ *expr.Env, n int32) (string, error) {
	if n < 1 || n > 1024 {
		return "", pgerr.New(pgerr.ExternalRoutineInvocationException, "Length not in range")
	}
	return string(random(int(n))), nil
}
