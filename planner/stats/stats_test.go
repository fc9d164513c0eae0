package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a table of one column.
type fixture struct {
	*Cache
	t   *testing.T
	tx  *storage.Tx
	rel *catalog.Relation
}

func newFixture(t *testing.T, typ *types.Type) fixture {
	engine, err := storage.Open(storage.Options{})
	must(t, err)
	f := fixture{NewCache(engine.Database(storage.FirstDatabase)), t, engine.Database(storage.FirstDatabase).NewTx(), &catalog.Relation{Columns: []catalog.Column{{Type: typ}}}}
	t.Cleanup(func() { must(t, f.tx.Rollback()); must(t, engine.Close()) })
	f.rel.Storage, err = f.tx.CreateTable([]storage.Column{{Kind: typ.Kind}}, storage.Logged)
	must(t, err)
	must(t, f.tx.Commit(false, nil))
	return f
}

func (f fixture) insert(rows int, value func(i int) types.Value) {
	columns := types.NewVectors(1)
	for start := 0; start < rows; start += types.BatchSize {
		sel := types.All(min(types.BatchSize, rows-start))
		columns[0].Reset(f.rel.Columns[0].Type.Kind, len(sel))
		for _, row := range sel {
			columns[0].Set(row, value(start+int(row)))
		}
		_, err := f.database.Table(f.rel.Storage).Insert(f.tx, columns, sel, nil)
		must(f.t, err)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func integer(i int) types.Value { return types.IntValue(int64(i)) }

func TestDistinct(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const huge = (maxBlocks + 300) * types.BatchSize
	for _, c := range []struct {
		name                  string
		rows                  int
		value                 func(int) types.Value
		distinct, correlation float64
	}{
		{"tiny", 7, integer, 7, 1},
		{"descending key", 50_000, func(i int) types.Value { return integer(-i) }, 50_000, -1},
		{"periodic", 100_000, func(i int) types.Value { return integer(i % 500) }, 500, 0},
		{"clustered, read in part", huge, func(i int) types.Value { return integer(i / 4) }, huge / 4, 1},
		{"scattered, read in part", huge, func(int) types.Value { return integer(random.IntN(90_000)) }, 90_000, 0},
	} {
		f := newFixture(t, types.Int4)
		f.insert(c.rows, c.value)
		must(t, f.tx.Commit(false, nil))
		column := f.Column(f.rel, 0)
		near(t, c.name+": distinct", column.Distinct, c.distinct, 0.03*c.distinct)
		near(t, c.name+": correlation", column.Correlation, c.correlation, 0.05)
		if c.distinct > 1000 && len(column.Common) > 3 {
			t.Errorf("%s: %d values are common", c.name, len(column.Common))
		}
	}
}

func TestSkewNullsAndLongValues(t *testing.T) {
	f := newFixture(t, types.Text)
	f.insert(40_000, func(i int) types.Value {
		switch i % 10 {
		case 0, 1:
			return types.Null()
		case 2, 3, 4:
			return types.StringValue("usual")
		case 5:
			return types.StringValue(strings.Repeat("x", maxSampledSize) + fmt.Sprint(i))
		}
		return types.StringValue(fmt.Sprint(i))
	})
	must(t, f.tx.Commit(false, nil))
	column := f.Column(f.rel, 0)
	near(t, "the share of NULLs", column.NullFraction, 0.2, 0)
	near(t, "distinct", column.Distinct, 20_001, 600)
	if len(column.Common) != 1 || column.Common[0].Str != "usual" {
		t.Fatalf("the common values are %v", column.Common)
	}
	near(t, "its frequency", column.Frequencies[0], 0.3, 0.02)
	sorted := slices.IsSortedFunc(column.Sample, func(a, b types.Value) int { return strings.Compare(a.Str, b.Str) })
	if !sorted || len(column.Sample) != maxHistogram || column.Sample[maxHistogram-1].Str != "usual" {
		t.Errorf("the histogram has %d values; sorted is %v", len(column.Sample), sorted)
	}
}

func TestFreshness(t *testing.T) {
	f := newFixture(t, types.Int4)
	near(t, "distinct when empty", f.Column(f.rel, 0).Distinct, 1, 0)
	f.insert(1000, func(i int) types.Value { return integer(i % 10) })
	near(t, "rows before commit", f.Table(f.rel).Rows, 1000, 0)
	near(t, "distinct before commit", f.Column(f.rel, 0).Distinct, 10, 0)
	for _, step := range []struct {
		rows     int
		analyze  bool
		distinct float64
	}{{50, false, 10}, {60, false, 60}, {70, false, 60}, {0, true, 70}} {
		f.insert(step.rows, integer)
		must(t, f.tx.Commit(false, nil))
		if step.analyze {
			_, err := f.Analyze(f.rel, 0)
			must(t, err)
		}
		near(t, fmt.Sprint("distinct after ", step), f.Column(f.rel, 0).Distinct, step.distinct, 0)
	}
}

func TestRepeatedUpdatesInOneTransactionAreSeldomRead(t *testing.T) {
	f := newFixture(t, types.Int4)
	f.insert(1, integer)
	must(t, f.tx.Commit(false, nil))
	value, readings := types.NewVectors(1), map[*Column]bool{}
	value[0].Reset(types.Int4.Kind, 1)
	for i := range 1000 {
		value[0].Set(0, integer(i))
		f.tx.NextCommand()
		snapshot := f.tx.Snapshot()
		_, _, err := f.database.Table(f.rel.Storage).Update(t.Context(), f.tx, &snapshot, []storage.RowID{0}, []int{0}, value, types.All(1))
		must(t, err)
		readings[f.Column(f.rel, 0)] = true
	}
	if len(readings) > 20 {
		t.Errorf("the table was read %d times", len(readings))
	}
}
