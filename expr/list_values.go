package expr

import (
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/types"
)

// LongestFailingValue is the most bytes of each value that the detail "Failing row contains" shows.
const LongestFailingValue = 64

// ListValues writes the values of a row for a message, each cut to limit bytes.
func ListValues(env *Env, of []*types.Type, columns []*types.Vector, row int32, limit int) (string, error) {
	texts := make([]string, len(columns))
	for i, column := range columns {
		v, err := Expand(env, column, types.Only(row), new(types.Vector))
		if err != nil {
			return "", err
		}
		text := []byte("null")
		if !v.IsNull(row) {
			text = types.AppendText(nil, env.Style, of[i], v, row)
		}
		if size := limit; len(text) > size {
			for !utf8.RuneStart(text[size]) {
				size--
			}
			text = append(text[:size], "..."...)
		}
		texts[i] = string(text)
	}
	return strings.Join(texts, ", "), nil
}
