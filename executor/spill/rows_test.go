package spill

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/numeric"
)

var kinds = []types.Kind{
	types.KindInt64, types.KindBool, types.KindInt16, types.KindInt32, types.KindFloat32, types.KindFloat64, types.KindNumeric, types.KindBytes,
}

// randomBatch has a column of each kind. Its numerics are in any form.
func randomBatch(r *rand.Rand) types.Batch {
	batch, rows, nulls := types.Batch{Columns: types.NewVectors(len(kinds))}, 1+r.IntN(1<<r.IntN(12)), r.IntN(2) == 0
	scale, scales := r.IntN(2), 1+r.IntN(2)
	for i, v := range batch.Columns {
		v.Reset(kinds[i], 0)
		for range rows {
			value := types.Value{Int: r.Int64N(1000), Null: nulls && r.IntN(5) == 0}
			switch kinds[i] {
			case types.KindFloat32, types.KindFloat64:
				value.Int = types.FloatValue(r.Float64()).Int
			case types.KindNumeric:
				value.Str = numeric.FromScaled(value.Int, int16(scale+r.IntN(scales))).Encode()
			case types.KindBytes:
				value.Str = strings.Repeat("x", r.IntN(1<<r.IntN(14)))
			}
			v.AppendValue(value)
		}
	}
	if r.IntN(3) == 0 {
		batch.Columns[len(kinds)-1].PackedMarks()[r.IntN(rows)] = true
	}
	batch.Sel = slices.DeleteFunc(slices.Clone(types.All(rows)), func(row int32) bool { return row > 0 && r.IntN(4) == 0 })
	return batch
}

type row struct {
	values [8]types.Value
	packed bool
}

func appendRows(rows []row, batch *types.Batch) []row {
	for _, i := range batch.Sel {
		r := row{packed: batch.Columns[len(kinds)-1].IsPacked(i)}
		for c, v := range batch.Columns {
			r.values[c] = v.Get(i)
		}
		rows = append(rows, r)
	}
	return rows
}

func readAll(a *Account, tape Tape) (rows []row, err error) {
	reader := a.NewReader(len(kinds))
	for reader.Open(tape); ; {
		batch, err := reader.Next()
		if batch == nil || err != nil {
			return rows, err
		}
		rows = appendRows(rows, batch)
	}
}

func writeRandom(a *Account, seed uint64) (tape Tape, rows []row, err error) {
	r, out := rand.New(rand.NewPCG(seed, 1)), a.NewWriter()
	for range 30 {
		batch := randomBatch(r)
		if rows, err = appendRows(rows, &batch), out.Add(batch.Columns, batch.Sel); err != nil {
			return tape, nil, err
		}
	}
	tape, err = out.Finish()
	return tape, rows, err
}

func TestTapesGiveBackTheirRowsAndTheirRoom(t *testing.T) {
	for _, limit := range []int{64 << 10, 1 << 30} {
		space, _ := openSpace(t, limit)
		account := space.Account(new(Usage))
		var end int64
		for round := range 2 {
			tape, want, err := writeRandom(&account, uint64(limit))
			got, readErr := readAll(&account, tape)
			if err != nil || readErr != nil || !slices.Equal(got, want) || tape.Rows != len(want) {
				t.Fatalf("errors %v, %v; %d rows of %d, or they differ", err, readErr, len(got), len(want))
			}
			if space.Free(&tape); round == 1 && space.file.end != end {
				t.Errorf("the file grew from %d to %d", end, space.file.end)
			}
			end = space.file.end
		}
	}
}

func TestPartitionsKeepKeysTogetherAndRowsInOrder(t *testing.T) {
	space, _ := openSpace(t, 64<<10)
	account, r := space.Account(new(Usage)), rand.New(rand.NewPCG(1, 2))
	p := account.NewPartitioner(7, 0)
	var all []row
	for range 30 {
		batch := randomBatch(r)
		all = appendRows(all, &batch)
		if err := p.Add(batch.Columns[:2], batch.Columns, batch.Sel); err != nil {
			t.Fatal(err)
		}
	}
	tapes, err := p.Finish()
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	for _, tape := range tapes {
		got, err := readAll(&account, tape)
		keys := map[[2]types.Value]bool{}
		for _, r := range got {
			keys[[2]types.Value(r.values[:2])] = true
		}
		want := slices.DeleteFunc(slices.Clone(all), func(r row) bool { return !keys[[2]types.Value(r.values[:2])] })
		if total += len(got); err != nil || !slices.Equal(got, want) || len(got) > len(all)/3 {
			t.Errorf("error %v; a partition has %d rows, and its keys %d of %d", err, len(got), len(want), len(all))
		}
	}
	if total != len(all) {
		t.Errorf("%d rows of %d", total, len(all))
	}
}

func hasCode(err error, code pgerr.Code) bool {
	e, ok := errors.AsType[*pgerr.Error](err)
	return ok && e.Code == code
}

func TestFaultsOfTheDisk(t *testing.T) {
	space, fs := openSpace(t, 64<<10)
	account := space.Account(new(Usage))
	tape, _, err := writeRandom(&account, 1)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := space.file.temp.WriteAt([]byte("damage"), 100); err != nil {
		t.Fatal(err)
	}
	if _, err := readAll(&account, tape); !hasCode(err, pgerr.DataCorrupted) {
		t.Errorf("reading a damaged tape: %v", err)
	}
	fs.Intercept(func(op vfs.Op, _ string) error {
		if op == vfs.OpWrite {
			return syscall.ENOSPC
		}
		return nil
	})
	defer fs.Intercept(nil)
	if _, _, err := writeRandom(&account, 1); !hasCode(err, pgerr.DiskFull) {
		t.Errorf("writing to a full disk: %v", err)
	}
}

func TestAccountsShareTheBudget(t *testing.T) {
	const limit, many = 16 << 20, 10 * types.BatchSize
	space, _ := openSpace(t, limit)
	first, second := space.Account(nil), space.Account(nil)
	got := []bool{first.Hold(many, limit), second.Hold(many, limit/2), second.Hold(many, limit/leastShare), second.Hold(1, 2*limit)}
	first.Release()
	got = append(got, second.Hold(many, limit), second.Hold(many, limit+1))
	if want := []bool{true, false, true, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzDecodeFrame(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 3))
	for range 10 {
		first, second := randomBatch(r), randomBatch(r)
		f.Add(appendFrame(appendFrame(nil, first.Columns, first.Sel[:min(len(first.Sel), 3)]), second.Columns, second.Sel[:1]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		columns := types.NewVectors(len(kinds))
		rest, ok := decodeFrame(data, columns, new(types.Vector))
		if !ok {
			return
		}
		encoded, again := appendFrame(nil, columns, types.All(frameRows(data))), types.NewVectors(len(kinds))
		if left, ok := decodeFrame(encoded, again, new(types.Vector)); !ok || len(left) > 0 ||
			!bytes.Equal(encoded, appendFrame(nil, again, types.All(frameRows(data)))) {
			t.Error("a decoded frame does not survive encoding")
		}
		decodeFrame(rest, columns, new(types.Vector)) // Adding to vectors of other kinds must not panic.
	})
}
