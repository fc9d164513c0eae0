package aggregate

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/expr/builtin/bit"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/bitstring"
)

func bitStringFuncs() []*expr.Func {
	return []*expr.Func{
		declare(2242, "bit_and", foldingBits(bit.And), types.Bit, types.Bit),
		declare(2243, "bit_or", foldingBits(bit.Or), types.Bit, types.Bit),
		declare(6167, "bit_xor", foldingBits(bit.Xor), types.Bit, types.Bit),
	}
}

func foldingBits(step func(a, b bitstring.Bits) (bitstring.Bits, error)) *expr.Aggregate {
	return folding(func(f *fold, groups []int32, v *types.Vector, sel types.Selection) (err error) {
		state, empty, values := types.Values[bitstring.Bits](&f.state), f.state.Nulls, types.Values[bitstring.Bits](v)
		for _, row := range sel {
			if group := groups[row]; empty[group] {
				state[group], empty[group] = values[row], false
			} else if state[group], err = step(state[group], values[row]); err != nil {
				return err
			}
		}
		return nil
	})
}
