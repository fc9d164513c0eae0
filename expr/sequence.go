package expr

import "github.com/pgcalf/pgcalf/types"

// Drawing returns a kernel like nextval's. It calls next once for each run of adjacent rows that name one sequence.
func Drawing(next func(Sequences, types.OID, []int64) error) Kernel {
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		oids, values := types.Values[int64](args[0]), types.Values[int64](out)
		for len(sel) > 0 {
			first, n := sel[0], int32(1)
			for int(n) < len(sel) && sel[n] == first+n && oids[sel[n]] == oids[first] {
				n++
			}
			if err := next(env.Session.Sequences(), types.OID(oids[first]), values[first:first+n]); err != nil {
				return err
			}
			sel = sel[n:]
		}
		return nil
	}
}
