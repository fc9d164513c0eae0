package btree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pgcalf/pgcalf/storage/cache"
	"github.com/pgcalf/pgcalf/storage/entries"
)

// Package entries has the tests against a model.

func must(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func TestUniqueInsertFindsExactlyItsRivals(t *testing.T) {
	tree, random, rows := New(cache.Home{}), rand.New(rand.NewPCG(1, 1)), map[string][]int64{}
	for row := range int64(20000) {
		key := strings.Repeat("k", 30*random.IntN(20)) + fmt.Sprint(random.IntN(1<<random.IntN(12)))
		if row%3 > 0 {
			must(t, tree.Insert([]byte(key), row, nil))
		} else if rivals, err := tree.InsertUnique([]byte(key), row, nil, nil); err != nil || !slices.Equal(rivals, rows[key]) {
			t.Fatalf("rivals of %s: %v, want %v; error %v", key, rivals, rows[key], err)
		} else if len(rivals) > 0 {
			continue
		}
		rows[key] = append(rows[key], row)
	}
}

func TestUniqueInsertSeesAKeyAcrossLeaves(t *testing.T) {
	tree, key := New(cache.Home{}), []byte("key")
	var rows []int64
	for row := range int64(3000) {
		must(t, tree.Insert(key, row, nil))
		rows = append(rows, row)
	}
	if rivals, _ := tree.InsertUnique(key, 5000, rows[1:], nil); !slices.Equal(rivals, rows[:1]) {
		t.Errorf("rivals %v", rivals)
	}
	if rivals, _ := tree.InsertUnique(key, 5000, rows, nil); len(rivals) > 0 {
		t.Errorf("rivals %v among cleared rows", rivals)
	}
}

func TestAscendingKeysFillLeavesAndShareTheirPrefix(t *testing.T) {
	const count = 50000
	for _, prefix := range []string{"", strings.Repeat("shared", 20)} {
		tree := New(cache.Home{})
		for i := range uint32(count) {
			must(t, tree.Insert(binary.BigEndian.AppendUint32([]byte(prefix), i), 0, nil))
		}
		if tree.pages.Count()*nodeSize > count*entrySize*11/10 {
			t.Errorf("%d nodes for a prefix of %d", tree.pages.Count(), len(prefix))
		}
	}
}

func TestDescendingKeysBesideAFullLeafShareOne(t *testing.T) {
	tree, long := New(cache.Home{}), bytes.Repeat([]byte{1}, 500)
	must(t, tree.Insert([]byte{255}, 0, nil))
	for row := range int64(3000) {
		must(t, tree.Insert(long, row, nil))
	}
	before := tree.pages.Count()
	for first := byte(254); first > 1; first-- {
		must(t, tree.Insert([]byte{first}, 0, nil))
	}
	if added := tree.pages.Count() - before; added > 2 {
		t.Errorf("%d more nodes", added)
	}
}

func TestOneOfConcurrentUniqueInsertsWins(t *testing.T) {
	const keys = 5000
	tree := New(cache.Home{})
	var wins atomic.Int32
	var group sync.WaitGroup
	for row := range int64(4) {
		group.Go(func() {
			for i := range uint32(keys) {
				if rivals, err := tree.InsertUnique(binary.BigEndian.AppendUint32(nil, i*2654435761), row, nil, nil); len(rivals) == 0 && err == nil {
					wins.Add(1)
				}
			}
		})
	}
	if group.Wait(); wins.Load() != keys {
		t.Errorf("%d insertions won", wins.Load())
	}
}

func TestCheckFindsDisorder(t *testing.T) {
	for name, damage := range map[string]func(root, leaf *node){
		"in a leaf":       func(_, leaf *node) { slices.Reverse(leaf.entries[5:7]) },
		"of separators":   func(root, _ *node) { slices.Reverse(root.entries[1:3]) },
		"of children":     func(root, _ *node) { slices.Reverse(root.children[1:3]) },
		"a missing child": func(root, _ *node) { root.children[2] = 1000 },
	} {
		tree := New(cache.Home{})
		for i := range uint32(5000) {
			must(t, tree.Insert(binary.BigEndian.AppendUint32(nil, i), 0, nil))
		}
		leaf, _, err := tree.descend(new(probe))
		must(t, err)
		damage(tree.path[0].node, leaf.node)
		if err := tree.Check(t.Context()); !errors.Is(err, entries.ErrDisorder) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzNode(f *testing.F) {
	inner, leaf, p := new(node), new(node), newProbe([]byte("a key with a tail"), 7)
	inner.insertChild(0, &p, 3)
	leaf.add(0, &p)
	f.Add(inner.encode(nil))
	f.Add(leaf.encode(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := decodeNode(data)
		if err != nil {
			return
		}
		again, err := decodeNode(n.encode(nil))
		if must(t, err); !slices.Equal(again.entries, n.entries) || !bytes.Equal(again.tails, n.tails) || !slices.Equal(again.children, n.children) {
			t.Error("the node changed")
		}
	})
}
