package textsearch

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

func rankFuncs() (funcs []*expr.Func) {
	worths := types.Float4.Array
	signatures := [...][]*types.Type{{worths, vector, query, types.Int4}, {worths, vector, query}, {vector, query, types.Int4}, {vector, query}}
	for i, args := range signatures {
		funcs = append(funcs,
			declare(3703+types.OID(i), "ts_rank", ranking((*tsearch.Ranker).Rank, args[0] == worths), types.Float4, args...),
			declare(3707+types.OID(i), "ts_rank_cd", ranking((*tsearch.Ranker).CoverDensity, args[0] == worths), types.Float4, args...))
	}
	return funcs
}

func ranking(method func(*tsearch.Ranker, tsearch.Vector, int) (float32, error), takesWorths bool) body {
	return func(s *Site, args []types.Value) (_ types.Value, err error) {
		if s.ranker.Worths = tsearch.DefaultWorths(); takesWorths {
			if err := readWorths(&s.ranker.Worths, args[0]); err != nil {
				return types.Value{}, err
			}
			args = args[1:]
		}
		if queryOf(args[1]) != s.query {
			s.ranker.SetQuery(s.treeOf(args[1]))
			s.ranker.Interrupted = s.interrupted
		}
		normalization := 0
		if len(args) > 2 {
			normalization = int(args[2].Int)
		}
		rank, err := method(&s.ranker, vectorOf(args[0]), normalization)
		return types.FloatValue(float64(rank)), err
	}
}

// readWorths leaves alone each for which the array has a negative number.
func readWorths(worths *tsearch.Worths, array types.Value) error {
	r := types.ReadArray(types.Float4, array.Str)
	if r.Dims() != 1 {
		return pgerr.New(pgerr.ArrayElementError, "array of weight must be one-dimensional")
	} else if r.Len() < len(worths) {
		return pgerr.New(pgerr.ArrayElementError, "array of weight is too short")
	}
	for i := 0; r.More(); i++ {
		switch worth := r.Next(); {
		case worth.Null:
			return pgerr.New(pgerr.NullValueNotAllowed, "array of weight must not contain nulls")
		case i >= len(worths):
		case worth.Float() > 1:
			return pgerr.New(pgerr.InvalidParameterValue, "weight out of range")
		case worth.Float() >= 0:
			worths[i] = float32(worth.Float())
		}
	}
	return nil
}
