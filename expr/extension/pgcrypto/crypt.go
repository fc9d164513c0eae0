package pgcrypto

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // It is what the hashes of bf are made with.

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
)

const (
	md5Prefix, md5Alphabet = "$1$", "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	md5Rounds              = 1000

	bcryptPrefix, bcryptAlphabet  = "$2a$", "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	minCost, defaultCost, maxCost = 4, 6, 31
)

func encoding(alphabet string) *base64.Encoding {
	return base64.NewEncoding(alphabet).WithPadding(base64.NoPadding)
}

func defaultSalt(env *expr.Env, algorithm string) (string, error) { return newSalt(env, algorithm, 0) }

func newSalt(_ *expr.Env, algorithm string, cost int32) (string, error) {
	switch strings.ToLower(algorithm) {
	case "md5":
		if cost == 0 || cost == md5Rounds {
			return md5Prefix + encoding(md5Alphabet).EncodeToString(random(6)), nil
		}
	case "bf":
		if cost == 0 {
			cost = defaultCost
		}
		if cost >= minCost && cost <= maxCost {
			return bcryptSetting(int(cost), random(16)), nil
		}
	case "des", "xdes":
		return "", pgerr.Unsupported("the password hash %s", algorithm)
	default:
		return "", pgerr.New(pgerr.InvalidParameterValue, "gen_salt: Unknown salt algorithm")
	}
	return "", pgerr.New(pgerr.InvalidParameterValue, "gen_salt: Incorrect number of rounds")
}

func bcryptSetting(cost int, salt []byte) string {
	return fmt.Sprintf("%s%02d$%s", bcryptPrefix, cost, encoding(bcryptAlphabet).EncodeToString(salt))
}

func errInvalidSalt() error { return pgerr.New(pgerr.InvalidParameterValue, "invalid salt") }

// crypt takes a salt, or an earlier result, whose prefix chooses the algorithm.
func crypt(env *expr.Env, password, setting string) (string, error) {
	if rest, ok := strings.CutPrefix(setting, bcryptPrefix); ok {
		return bcrypt(env, password, rest)
	}
	if rest, ok := strings.CutPrefix(setting, md5Prefix); ok {
		salt, _, _ := strings.Cut(rest[:min(len(rest), 8)], "$")
		return md5Crypt(env, password, salt)
	}
	if len(setting) < 2 {
		return "", errInvalidSalt()
	}
	return "", pgerr.Unsupported("crypt with a salt that is neither bf (%s) nor md5 (%s)", bcryptPrefix, md5Prefix)
}

// bcrypt is written out because the library's takes no salt and cannot be cancelled.
func bcrypt(env *expr.Env, password, setting string) (string, error) {
	const saltStart, saltEnd, maxKey = 3, 25, 72
	if len(setting) < saltEnd || setting[saltStart-1] != '$' {
		return "", errInvalidSalt()
	}
	cost, costErr := strconv.ParseUint(setting[:saltStart-1], 10, 8)
	salt, saltErr := encoding(bcryptAlphabet).DecodeString(setting[saltStart:saltEnd])
	if costErr != nil || saltErr != nil || len(salt) != 16 || cost < minCost || cost > maxCost {
		return "", errInvalidSalt()
	}
	key := append([]byte(password[:min(len(password), maxKey)]), 0)
	state, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return "", err
	}
	for range uint64(1) << cost {
		if err := env.Interrupted(); err != nil {
			return "", err
		}
		blowfish.ExpandKey(key, state)
		blowfish.ExpandKey(salt, state)
	}
	result := []byte("OrpheanBeholderScryDoubt")
	for block := result; len(block) > 0; block = block[blowfish.BlockSize:] {
		for range 64 {
			state.Encrypt(block, block)
		}
	}
	return bcryptSetting(int(cost), salt) + encoding(bcryptAlphabet).EncodeToString(result[:len(result)-1]), nil
}

func md5Crypt(env *expr.Env, password, salt string) (string, error) {
	h, n := md5.New(), len(password)
	parts := []string{password, md5Prefix, salt, strings.Repeat(sum(md5.New(), password, salt, password), n/md5.Size+1)[:n]}
	for ; n > 0; n >>= 1 {
		parts = append(parts, [2]string{password[:1], "\x00"}[n&1])
	}
	result := sum(h, parts...)
	for round := range md5Rounds {
		if err := env.Interrupted(); err != nil {
			return "", err
		}
		ends := [2]string{result, password}
		if parts = append(parts[:0], ends[round&1]); round%3 != 0 {
			parts = append(parts, salt)
		}
		if round%7 != 0 {
			parts = append(parts, password)
		}
		h.Reset()
		result = sum(h, append(parts, ends[1-round&1])...)
	}
	// The format shuffles the bytes, and writes the low bits of each group first.
	text := []byte(md5Prefix + salt + "$")
	for _, group := range [][]int{{0, 6, 12}, {1, 7, 13}, {2, 8, 14}, {3, 9, 15}, {4, 10, 5}, {11}} {
		bits := 0
		for _, i := range group {
			bits = bits<<8 | int(result[i])
		}
		for range len(group) + 1 {
			text, bits = append(text, md5Alphabet[bits&63]), bits>>6
		}
	}
	return string(text), nil
}
