package text

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/bitstring"
)

func binaryFuncs() []*expr.Func {
	return []*expr.Func{
		expr.Strict(2311, "md5", md5Hex, text, text),
		expr.Strict(2321, "md5", md5Hex, text, bytea),
		expr.Strict(3419, "sha224", digest(sha256.New224), bytea, bytea),
		expr.Strict(3420, "sha256", digest(sha256.New), bytea, bytea),
		expr.Strict(3421, "sha384", digest(sha512.New384), bytea, bytea),
		expr.Strict(3422, "sha512", digest(sha512.New), bytea, bytea),
		expr.Strict(1946, "encode", expr.Lift2(encode), text, bytea, text),
		expr.Strict(1947, "decode", expr.Lift2(decode), bytea, text, text),
		expr.Strict(6163, "bit_count", expr.Pure1(countBits), types.Int8, bytea),
		expr.Strict(6162, "bit_count", expr.Pure1(func(b bitstring.Bits) int64 { return countBits(b.Bytes()) }), types.Int8, types.Bit),
		expr.Strict(721, "get_byte", expr.LiftValues(oneByte.get), int4, bytea, int4),
		expr.Strict(723, "get_bit", expr.LiftValues(oneBit.get), int4, bytea, types.Int8),
		expr.Strict(722, "set_byte", expr.LiftValues(oneByte.set), bytea, bytea, int4, int4),
		expr.Strict(724, "set_bit", expr.LiftValues(oneBit.set), bytea, bytea, types.Int8, int4),
	}
}

// readOnly lets a hash read a value, which may be large, without a copy.
func readOnly(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func md5Hex(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	values, result := types.Values[string](args[0]), types.Values[string](out)
	for _, row := range sel {
		sum := md5.Sum(readOnly(values[row]))
		result[row] = out.Arena.Keep(hex.AppendEncode(out.Arena.Buffer(2*md5.Size), sum[:]))
	}
	return nil
}

func digest(newHash func() hash.Hash) expr.Kernel {
	return expr.Pure1(func(s string) string {
		h := newHash()
		h.Write(readOnly(s))
		return string(h.Sum(nil))
	})
}

func errEncoding(name string) error { return errParameter(`unrecognized encoding: "%s"`, name) }

func encode(_ *expr.Env, data, encoding string) (string, error) {
	var out []byte
	switch strings.ToLower(encoding) {
	case "hex":
		if err := checkSize(hex.EncodedLen(len(data))); err != nil {
			return "", err
		}
		out = hex.AppendEncode(out, []byte(data))
	case "base64":
		const bytesPerLine = 57
		for line := range slices.Chunk([]byte(data), bytesPerLine) {
			if out = base64.StdEncoding.AppendEncode(out, line); len(line) == bytesPerLine {
				out = append(out, '\n')
			}
		}
	case "escape":
		for i := 0; i < len(data) && len(out) <= types.MaxValueSize; i++ {
			switch c := data[i]; {
			case c == 0 || c >= utf8.RuneSelf:
				out = fmt.Appendf(out, `\%03o`, c)
			case c == '\\':
				out = append(out, c, c)
			default:
				out = append(out, c)
			}
		}
	default:
		return "", errEncoding(encoding)
	}
	return new(types.Arena).Keep(out), checkSize(len(out))
}

func decode(_ *expr.Env, s, encoding string) (string, error) {
	switch strings.ToLower(encoding) {
	case "hex":
		return types.DecodeHex(s)
	case "base64":
		return decodeBase64(strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "").Replace(s))
	case "escape":
		return types.DecodeEscapes(s)
	}
	return "", errEncoding(encoding)
}

func decodeBase64(s string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(s)
	if err == nil {
		return string(data), nil
	}
	for i, r := range s {
		if r == '=' && i%4 < 2 {
			return "", errParameter(`unexpected "=" while decoding base64 sequence`)
		}
		if r >= utf8.RuneSelf || !isAlphanumeric(r) && !strings.ContainsRune("+/=", r) {
			return "", errParameter(`invalid symbol "%c" found while decoding base64 sequence`, r)
		}
	}
	return "", errParameter("invalid base64 end sequence").WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
}

func countBits(data string) (count int64) {
	for i := range len(data) {
		count += int64(bits.OnesCount8(data[i]))
	}
	return count
}

// field is the width in bits of what get_byte and its like read and write.
type field int64

const oneBit, oneByte field = 1, 8

// locate finds the field at args[1] in args[0].
func (f field) locate(args []types.Value) (index int64, shift, mask byte, err error) {
	n, count := args[1].Int, 8*int64(len(args[0].Str))/int64(f)
	if n < 0 || n >= count {
		err = pgerr.New(pgerr.ArrayElementError, "index %d out of valid range, 0..%d", n, count-1)
	}
	return n * int64(f) / 8, byte(n * int64(f) % 8), 1<<f - 1, err
}

func (f field) get(_ *expr.Env, args []types.Value) (types.Value, error) {
	index, shift, mask, err := f.locate(args)
	if err != nil {
		return types.Value{}, err
	}
	return types.IntValue(int64(args[0].Str[index] >> shift & mask)), nil
}

func (f field) set(_ *expr.Env, args []types.Value) (types.Value, error) {
	index, shift, mask, err := f.locate(args)
	if err != nil {
		return types.Value{}, err
	}
	if f == oneBit && args[2].Int&^1 != 0 {
		return types.Value{}, errParameter("new bit must be 0 or 1")
	}
	data := []byte(args[0].Str)
	data[index] = data[index]&^(mask<<shift) | byte(args[2].Int)<<shift
	return types.StringValue(string(data)), nil
}
