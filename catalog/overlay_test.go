package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOverlayFollowsCommitsAndRollbacks(t *testing.T) {
	r, c := rand.New(rand.NewPCG(1, 2)), openInMemory(t)
	long := begin(t, c)
	var committed, own []string
	check := func(s *Snapshot) {
		var got []string
		for relation := range All[*Relation](s) {
			if found := s.RelationByName(PublicSchemaOID, relation.Name); found != nil {
				got = append(got, found.Name)
			}
		}
		if want := slices.Sorted(slices.Values(slices.Concat(committed, own))); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	for i := range 400 {
		switch name := fmt.Sprint("t", i); r.IntN(8) {
		case 0, 1, 2:
			long.create(PublicSchemaOID, name)
			own = append(own, name)
		case 3, 4, 5:
			other := begin(t, c)
			other.create(PublicSchemaOID, name)
			other.commit()
			committed = append(committed, name)
		case 6:
			own = own[:max(0, len(own)-r.IntN(4))]
			long.RollbackTo(Savepoint(len(own)))
		default:
			check(long.Snapshot())
		}
	}
	long.commit()
	check(c.Snapshot())
}
