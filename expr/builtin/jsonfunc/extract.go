package jsonfunc

import (
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
)

func extractFuncs() []*expr.Func {
	return slices.Concat(
		extractors[json.Text]([...]types.OID{3947, 3948, 3949, 3950, 3951, 3953, 3956, 3968}),
		extractors[json.Binary]([...]types.OID{3478, 3214, 3215, 3216, 3217, 3940, 3207, 3210}),
	)
}

func extractors[D document[D]](oids [8]types.OID) []*expr.Func {
	t := typeOf[D]()
	declare := func(oid types.OID, name, operator string, result, by *types.Type, byName string, newFinder func() finder[D]) *expr.Func {
		newKernel := func(*expr.Call) expr.Kernel { return extractor(newFinder(), result == text) }
		f := expr.PerSite(oid, t.Name+name, newKernel, result, t, by).AsOperator(operator).Named("from_json", byName)
		f.Gathers = by == texts
		return f
	}
	return []*expr.Func{
		declare(oids[0], "_object_field", "->", t, text, "field_name", byKey[D]),
		declare(oids[1], "_object_field_text", "->>", text, text, "field_name", byKey[D]),
		declare(oids[2], "_array_element", "->", t, int4, "element_index", byIndex[D]),
		declare(oids[3], "_array_element_text", "->>", text, int4, "element_index", byIndex[D]),
		declare(oids[4], "_extract_path", "#>", t, texts, "path_elems", byPath[D]),
		declare(oids[5], "_extract_path_text", "#>>", text, texts, "path_elems", byPath[D]),
		expr.Strict(oids[6], t.Name+"_array_length", expr.Lift1(arrayLength[D]), int4, t),
		expr.Strict(oids[7], t.Name+"_typeof", expr.Pure1(func(d D) string { return d.Kind().String() }), text, t),
	}
}

// A finder sets each selected row of found to the part of a document that by names, or to "".
type finder[D document[D]] func(documents []D, by *types.Vector, sel types.Selection, found []D)

func byKey[D document[D]]() finder[D] {
	return func(documents []D, by *types.Vector, sel types.Selection, found []D) {
		keys := types.Values[string](by)
		for _, row := range sel {
			found[row] = documents[row].Field(keys[row])
		}
	}
}

func byIndex[D document[D]]() finder[D] {
	binary := isBinary[D]()
	return func(documents []D, by *types.Vector, sel types.Selection, found []D) {
		indexes := types.Values[int32](by)
		for _, row := range sel {
			d, index := documents[row], int(indexes[row])
			// To this operator, a jsonb scalar is an array of one element.
			if found[row] = d.Element(index); binary && (index == 0 || index == -1) && d.Kind().IsScalar() {
				found[row] = d
			}
		}
	}
}

func byPath[D document[D]]() finder[D] {
	var paths pathCache
	return func(documents []D, by *types.Vector, sel types.Selection, found []D) {
		arrays := types.Values[string](by)
		for _, row := range sel {
			found[row] = documents[row].At(paths.of(arrays[row]))
		}
	}
}

func extractor[D document[D]](find finder[D], givesText bool) expr.Kernel {
	checks := !isBinary[D]()
	return func(_ *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		documents, found := types.Values[D](args[0]), types.Values[D](out)
		for i := 0; checks && i < len(sel); i++ {
			if err := checkEscapes(documents[sel[i]]); err != nil {
				return err
			}
		}
		find(documents, args[1], sel, found)
		for _, row := range sel {
			null := found[row] == ""
			if !null && givesText {
				v := asText(&out.Arena, found[row])
				found[row], null = D(v.Str), v.Null
			}
			if null {
				out.SetNull(row)
			}
		}
		return nil
	}
}

func arrayLength[D document[D]](_ *expr.Env, d D) (int32, error) {
	switch kind := d.Kind(); {
	case kind.IsScalar():
		return 0, errInvalid("cannot get array length of a scalar")
	case kind == json.Object:
		return 0, errInvalid("cannot get array length of a non-array")
	}
	return int32(d.Len()), nil
}
