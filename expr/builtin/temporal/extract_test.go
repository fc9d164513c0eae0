package temporal

import (
	"testing"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func TestYearsOfDatesAreScaled(t *testing.T) {
	var extract *expr.Func
	for _, f := range expr.NewRegistry(Family()).Funcs("extract") {
		if f.Args[1] == types.Date {
			extract = f
		}
	}
	args, out := types.NewVectors(2), new(types.Vector)
	args[0].Fill(types.KindBytes, types.StringValue("year"), types.BatchSize)
	args[1].Reset(types.KindInt32, types.BatchSize)
	for row := range int32(types.BatchSize) {
		date.set(args[1], row, datetime.Date(row-1000))
	}
	env := new(expr.Env)
	allocations := testing.AllocsPerRun(3, func() {
		out.Reset(types.KindNumeric, types.BatchSize)
		if err := extract.Kernel(env, args, types.All(types.BatchSize), out); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 || out.Kind != types.KindScaled || out.Scale != 0 {
		t.Fatalf("%v allocations gave a vector of kind %d and scale %d", allocations, out.Kind, out.Scale)
	}
	if years := types.Values[int64](out); years[999] != 1999 || years[1000] != 2000 {
		t.Errorf("the years around 2000-01-01 are %v", years[999:1001])
	}
}
