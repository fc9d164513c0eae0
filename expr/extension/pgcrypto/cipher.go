package pgcrypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// A scheme is AES with a key, as "algorithm[-mode][/pad:padding]" describes it.
type scheme struct {
	block           cipher.Block
	iv              []byte
	chained, padded bool
}

// ciphering takes the data, the key, perhaps an IV, and the scheme's description.
func ciphering(name, process string, run func(scheme, []byte) ([]byte, bool)) expr.Kernel {
	return expr.LiftValues(func(_ *expr.Env, args []types.Value) (types.Value, error) {
		s, err := newScheme(args[len(args)-1].Str, args[1].Str)
		if err != nil {
			return types.Value{}, err
		}
		if len(args) == 4 {
			copy(s.iv, args[2].Str)
		}
		if len(args[0].Str) > types.MaxValueSize-aes.BlockSize {
			return types.Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "%s error: data is too long", name)
		}
		result, ok := run(s, []byte(args[0].Str))
		if !ok {
			return types.Value{}, pgerr.New(pgerr.ExternalRoutineInvocationException, "%s error: %s failed", name, process)
		}
		return types.StringValue(string(result)), nil
	})
}

func newScheme(description, key string) (s scheme, err error) {
	description = strings.ToLower(description)
	invalid := func(problem string) error {
		return pgerr.New(pgerr.InvalidParameterValue, `Cannot use "%s": %s`, description, problem)
	}
	algorithm, options, _ := strings.Cut(description, "/")
	padding := "pkcs"
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == '/' }) {
		switch name, value, found := strings.Cut(option, ":"); {
		case !found:
			return s, invalid("Badly formatted type")
		case name != "pad":
			return s, invalid("Unknown option")
		default:
			padding = value
		}
	}
	switch algorithm, mode, hasMode := strings.Cut(algorithm, "-"); {
	case slices.Contains([]string{"bf", "blowfish", "des", "3des", "des3", "cast5"}, algorithm):
		return s, pgerr.Unsupported("the cipher %s", algorithm)
	case algorithm != "aes" && algorithm != "rijndael", hasMode && mode != "cbc" && mode != "ecb", padding != "pkcs" && padding != "none":
		return s, invalid("No such cipher algorithm")
	default:
		s = scheme{iv: make([]byte, aes.BlockSize), chained: mode != "ecb", padded: padding == "pkcs"}
	}
	whole := make([]byte, min(max((len(key)+7)/8*8, 16), 32)) // A key is cut, or filled with zeros.
	copy(whole, key)
	s.block, err = aes.NewCipher(whole)
	return s, err
}

func (s scheme) encrypt(data []byte) (_ []byte, ok bool) {
	if fill := aes.BlockSize - len(data)%aes.BlockSize; s.padded {
		data = append(data, bytes.Repeat([]byte{byte(fill)}, fill)...)
	} else if fill != aes.BlockSize {
		return nil, false
	}
	s.transform(data, cipher.NewCBCEncrypter, s.block.Encrypt)
	return data, true
}

func (s scheme) decrypt(data []byte) (_ []byte, ok bool) {
	if len(data)%aes.BlockSize != 0 || s.padded && len(data) == 0 {
		return nil, false
	}
	if s.transform(data, cipher.NewCBCDecrypter, s.block.Decrypt); !s.padded {
		return data, true
	}
	last := data[len(data)-1:]
	fill := int(last[0])
	if fill == 0 || fill > aes.BlockSize || !bytes.HasSuffix(data, bytes.Repeat(last, fill)) {
		return nil, false
	}
	return data[:len(data)-fill], true
}

func (s scheme) transform(data []byte, chain func(cipher.Block, []byte) cipher.BlockMode, one func(dst, src []byte)) {
	if s.chained {
		chain(s.block, s.iv).CryptBlocks(data, data)
		return
	}
	for block := range slices.Chunk(data, aes.BlockSize) {
		one(block, block)
	}
}
