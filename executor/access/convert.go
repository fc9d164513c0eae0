package access

import (
	"cmp"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// convert sets w.stored to the given columns in the form that storage keeps. With hasOld, the old
// values of toastable columns have been fetched.
func (w *Writer) convert(c *Context, columns []int, n int, hasOld bool) (err error) {
	w.stored = w.stored[:0]
	for _, i := range columns {
		v, column := w.row[i], &w.columns[i]
		switch layout := column.layout; {
		case layout.Kind == types.KindScaled && (v.Kind != types.KindScaled || v.Scale != layout.Scale):
			v, err = rescale(v, n, layout.Scale, &column.converted)
		case layout.Kind == types.KindNumeric && v.Kind == types.KindScaled:
			column.converted.Gather(v, types.All(n))
			v = &column.converted
			v.Promote()
		case layout.Kind == types.KindBytes:
			v, err = w.pack(c, i, n, hasOld)
		}
		if err != nil {
			return err
		}
		w.stored = append(w.stored, v)
	}
	return nil
}

func rescale(v *types.Vector, n int, scale int16, out *types.Vector) (*types.Vector, error) {
	out.ResetScaled(scale, n)
	scaled := types.Values[int64](out)
	for _, row := range types.All(n) {
		if v.IsNull(row) {
			out.SetNull(row)
			continue
		}
		number, err := v.Number(row).Round(int(scale))
		if err != nil {
			return nil, err
		}
		var fits bool
		if scaled[row], fits = number.Scaled(); !fits {
			return nil, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")
		}
	}
	return out, nil
}

// toastable reports whether a column can hold packed values. Numerics are never packed: their
// size is bounded, and their digits do not compress. A dropped column owns no chunks: see FreeColumn.
func toastable(column catalog.Column) bool {
	return !column.Dropped && column.Type.Kind == types.KindBytes && column.Type.Length == -1
}

// isPacked is Vector.IsPacked for a row that may be NULL, and then has an arbitrary mark.
func isPacked(v *types.Vector, row int32) bool { return v.IsPacked(row) && !v.IsNull(row) }

// appendLarge appends the rows among the first n that are packed or need to be.
func appendLarge(rows []int32, v *types.Vector, n int) []int32 {
	for i, value := range types.Values[string](v)[:n] {
		if row := int32(i); (len(value) > toast.Threshold || v.IsPacked(row)) && !v.IsNull(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// samePacked reports whether two vectors hold the same packed value in a row.
func samePacked(a, b *types.Vector, row int32) bool {
	return isPacked(a, row) && isPacked(b, row) && types.Values[string](a)[row] == types.Values[string](b)[row]
}

// pack returns a column with its large values packed. One that the row already holds is left alone.
func (w *Writer) pack(c *Context, i, n int, hasOld bool) (*types.Vector, error) {
	v, column := w.row[i], &w.columns[i]
	if w.large = appendLarge(w.large[:0], v, n); hasOld {
		w.large = slices.DeleteFunc(w.large, func(row int32) bool { return samePacked(v, &column.old, row) })
	}
	if len(w.large) == 0 {
		return v, nil
	}
	policy, err := policyOf(c, w.dest.Relation, w.dest.Relation.Columns[i])
	if err != nil {
		return nil, err
	}
	column.converted.Gather(v, types.All(n))
	return &column.converted, c.Toast.Pack(c.Env.Context, c.Tx, policy, &column.converted, w.large)
}

func policyOf(c *Context, table *catalog.Relation, column catalog.Column) (policy toast.Policy, err error) {
	policy = toast.Policy{InlineLimit: toast.Threshold, Chunks: table.Toast}
	if column.Strategy == catalog.Plain || table.Toast == 0 {
		policy.InlineLimit = types.MaxValueSize
	} else if column.Strategy == catalog.Main {
		policy.InlineLimit = toast.MainThreshold
	}
	if column.Strategy == catalog.Plain || column.Strategy == catalog.External {
		return policy, nil
	}
	name := cmp.Or(column.Compression, c.Settings.DefaultToastCompression)
	method := c.Catalog.AccessMethodByName(name)
	if method == nil || method.Kind != catalog.CompressionMethod {
		return policy, pgerr.New(pgerr.InvalidParameterValue, `invalid compression method "%s"`, name)
	}
	options := toast.Options{}
	for _, option := range column.CompressionOptions {
		options[option.Name] = option.Value
	}
	policy.Method, err = c.Toast.Codecs().Method(method.Handler, options)
	return policy, err
}

// hasChunks reports whether any row of the table may point to chunks.
func (w *Writer) hasChunks(c *Context) bool {
	chunks := w.dest.Relation.Toast
	return chunks != 0 && c.Database.Table(chunks).Blocks() > 0
}

// usesChunks reports whether an update may make or free chunks.
func (w *Writer) usesChunks(c *Context, changed []int, n int) bool {
	for _, column := range changed {
		if slices.Contains(w.toastable, column) {
			if w.large = appendLarge(w.large[:0], w.row[column], n); len(w.large) > 0 || w.hasChunks(c) {
				return true
			}
		}
	}
	return false
}

// freeChunks frees the chunks of the selected values, unless kept, which may be nil, has them too.
func freeChunks(c *Context, v, kept *types.Vector, sel types.Selection) error {
	for _, row := range sel {
		if !isPacked(v, row) || kept != nil && samePacked(v, kept, row) {
			continue
		}
		if packed := types.Values[string](v)[row]; toast.InChunks(packed) {
			if err := c.Toast.Free(c.Env.Context, c.Tx, packed); err != nil {
				return err
			}
		}
	}
	return nil
}
