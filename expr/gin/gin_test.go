package gin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

func TestKeysNeverChange(t *testing.T) {
	for _, c := range []struct {
		t                  *types.Type
		class, value, want string
	}{
		{types.Int4.Array, "", "{2,NULL,1,2}", "[01018100 01018200 0101ff00]"},
		{types.Int4.Array, "", "{}", "[01ff]"},
		{types.Text.Array, "", "{" + strings.Repeat("a", 200) + "}", "[01010102...552a691088b6e91100]"},
		{types.JSONB, "", `{"a": ["b", 1.0], "c": "d"}`, "[010101026400 0101028180010101020b010100 0101106100 0101106200 0101106300]"},
		{types.JSONB, "jsonb_path_ops", `{"a": [true, null]}`, "[01011a0822d4b15387bb00 0101d63d08315316a32d00]"},
	} {
		value, err := c.t.IO.Parse(new(types.Style), c.value, types.NoTypmod)
		if err != nil {
			t.Fatal(err)
		}
		keys := new(Keys).Of(ClassOf(catalog.IndexKey{Class: c.class}, c.t), 1, value.Str)
		if got := strings.ReplaceAll(fmt.Sprintf("%x", keys), strings.Repeat("61", 119), "..."); got != c.want {
			t.Errorf("%.20s has the keys %s", c.value, got)
		}
	}
}
