package builtin

import (
	"crypto/rand"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func uuidFamily() expr.Family {
	return expr.Family{Funcs: []*expr.Func{
		expr.Strict(3432, "gen_random_uuid", RandomUUIDs, types.UUID).With(expr.Volatile),
		expr.Comparison(2960, "uuid_cmp", types.UUID), expr.Sender(2962, "uuid_send", types.UUID),
	}}
}

// RandomUUIDs makes UUIDs of version 4.
func RandomUUIDs(_ *expr.Env, _ []*types.Vector, sel types.Selection, out *types.Vector) error {
	size := len(sel) * types.UUIDSize
	random := out.Arena.Buffer(size)[:size]
	if _, err := rand.Read(random); err != nil {
		return err
	}
	for id := random; len(id) > 0; id = id[types.UUIDSize:] {
		id[6], id[8] = id[6]&0x0F|0x40, id[8]&0x3F|0x80 // the version and the variant
	}
	ids, result := out.Arena.Keep(random), types.Values[string](out)
	for i, row := range sel {
		result[row] = ids[i*types.UUIDSize:][:types.UUIDSize]
	}
	return nil
}
