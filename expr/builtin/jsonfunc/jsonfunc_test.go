package jsonfunc

import (
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

func TestHotOperatorsAllocateNothing(t *testing.T) {
	const document = `{"name": "Rex", "tags": ["a", "b"], "age": 3}`
	family, env, sel := Family(expr.Family{}), &expr.Env{Context: t.Context()}, types.All(100)
	for _, c := range []struct{ function, argument, want string }{
		{"jsonb_object_field", "tags", `["a", "b"]`},
		{"jsonb_object_field_text", "name", "Rex"},
		{"json_object_field_text", "name", "Rex"},
		{"jsonb_extract_path_text", "{tags,1}", "b"},
		{"jsonb_contains", `{"tags": ["b"], "age": 3.0}`, "t"},
		{"jsonb_exists", "age", "t"},
		{"jsonb_exists_all", "{age,name}", "t"},
	} {
		f := family.Funcs[slices.IndexFunc(family.Funcs, func(f *expr.Func) bool { return f.Name == c.function })]
		args, out, kernel := types.NewVectors(2), new(types.Vector), f.Kernel
		for i, written := range []string{document, c.argument} {
			v, err := f.Args[i].IO.Parse(nil, written, types.NoTypmod)
			if err != nil {
				t.Fatal(err)
			}
			args[i].Fill(types.KindBytes, v, len(sel))
		}
		if kernel == nil {
			kernel = f.NewKernel(nil)
		}
		allocations := testing.AllocsPerRun(10, func() {
			out.Reset(f.Result.Kind, len(sel))
			if err := kernel(env, args, sel, out); err != nil {
				t.Fatal(err)
			}
		})
		if got := string(types.AppendText(nil, nil, f.Result, out, 0)); got != c.want || allocations > 0 {
			t.Errorf("%s gives %s with %v allocations, want %s with none", c.function, got, allocations, c.want)
		}
	}
}
