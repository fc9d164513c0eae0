// Package password makes and reads the verifiers that pg_authid holds in place of passwords:
//
//	SCRAM-SHA-256$iterations:salt$stored key:server key    with the last three in base64
//
// This package is internal to pgcalf; its API may change.
package password

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"

	"github.com/pgcalf/pgcalf/pgerr"
)

const (
	// Mechanism is the name of the only kind of verifier, and of its SASL mechanism.
	Mechanism = "SCRAM-SHA-256"
	saltSize  = 16
)

// Verifier returns what to store for the text of a PASSWORD clause, which may be a verifier already.
func Verifier(text string, iterations int) (string, error) {
	if _, ok := Parse(text); ok {
		return text, nil
	}
	if digest, ok := strings.CutPrefix(text, "md5"); ok && len(digest) == 32 && strings.Trim(digest, "0123456789abcdef") == "" {
		return "", pgerr.Unsupported("a password that is encrypted with MD5")
	}
	client, err := scram.SHA256.NewClient("", text, "")
	if err != nil { // Clients too use a password as it is if SASLprep refuses it.
		client, _ = scram.SHA256.NewClientUnprepped("", text, "") // It never fails.
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // Nor does this.
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, iterations, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey)), err
}

// Parse reads a verifier.
func Parse(verifier string) (keys scram.StoredCredentials, ok bool) {
	parts := strings.SplitN(verifier, "$", 4)
	if len(parts) != 3 || parts[0] != Mechanism {
		return keys, false
	}
	iterations, salt, _ := strings.Cut(parts[1], ":")
	stored, server, _ := strings.Cut(parts[2], ":")
	var err error
	decode := func(text string) []byte {
		data, failure := base64.StdEncoding.DecodeString(text)
		err = errors.Join(err, failure)
		return data
	}
	keys.Iters, err = strconv.Atoi(iterations)
	keys.Salt, keys.StoredKey, keys.ServerKey = string(decode(salt)), decode(stored), decode(server)
	return keys, err == nil && keys.Iters > 0 && len(keys.StoredKey) == sha256.Size && len(keys.ServerKey) == sha256.Size
}

// Decoy returns keys that no password matches, with a salt that stays the same for a user, so that a
// client cannot tell that a role is missing or has no password.
func Decoy(secret, user string, iterations int) scram.StoredCredentials {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(user))
	none := make([]byte, sha256.Size)
	return scram.StoredCredentials{
		KeyFactors: scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltSize]), Iters: iterations}, StoredKey: none, ServerKey: none,
	}
}
