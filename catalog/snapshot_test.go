package catalog

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgcalf/pgcalf/types"
)

func TestTreeAgreesWithMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var current, early *tree[id, int]
	model, earlyModel := map[id]int{}, map[id]int{}
	for step := range 5000 {
		if key := id(random.IntN(400)); random.IntN(3) == 0 {
			current = current.remove(key)
			delete(model, key)
		} else {
			current, model[key] = current.put(key, step), step
		}
		checkBalance(t, current)
		if step == 1000 {
			early, earlyModel = current, maps.Clone(model)
		}
	}
	for version, want := range map[*tree[id, int]]map[id]int{current: model, early: earlyModel} {
		if got := maps.Collect(version.from(0)); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		var got []id
		for key := range version.from(200) {
			got = append(got, key)
		}
		if keys := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(key id) bool { return key < 200 }); !slices.Equal(got, keys) {
			t.Errorf("from 200: got %v, want %v", got, keys)
		}
	}
}

func checkBalance(t *testing.T, node *tree[id, int]) int {
	if node == nil {
		return 0
	}
	left, right := checkBalance(t, node.left), checkBalance(t, node.right)
	if max(left-right, right-left) > 1 {
		t.Fatalf("subtrees of %d have depths %d and %d", node.key, left, right)
	}
	return 1 + max(left, right)
}

func TestIndexesFollowTheirObjects(t *testing.T) {
	table := &Relation{OID: 20000, Schema: PublicSchemaOID, Name: "t", Kind: KindTable}
	index := &Relation{OID: 20001, Schema: PublicSchemaOID, Name: "i", Kind: KindIndex, Index: &Index{Table: table.OID}}
	for _, s := range []*Snapshot{Builtin().With(table, index), Builtin().With(index, table), Builtin().With(table, index, table)} {
		if got := s.Relation(table.OID).Indexes; !slices.Equal(got, []types.OID{index.OID}) {
			t.Errorf("indexes are %v", got)
		}
		s.remove(index.OID)
		if got := s.Relation(table.OID).Indexes; got != nil {
			t.Errorf("after the drop, indexes are %v", got)
		}
	}
}

func TestSearchPath(t *testing.T) {
	system := &Relation{OID: 1259, Schema: SystemSchemaOID, Name: "t"}
	user := &Relation{OID: 20000, Schema: PublicSchemaOID, Name: "t"}
	s := Builtin(system).With(user)
	user = s.Relation(user.OID) // with its row type
	for _, test := range []struct {
		path   []string
		schema string
		want   *Relation
	}{
		{[]string{"public"}, "", system},
		{[]string{"missing", "public", "pg_catalog"}, "", user},
		{nil, "public", user},
		{[]string{"public"}, "missing", nil},
	} {
		if got := s.FindRelation(test.path, test.schema, "t"); got != test.want {
			t.Errorf("%v, %q: got %v, want %v", test.path, test.schema, got, test.want)
		}
	}
}
