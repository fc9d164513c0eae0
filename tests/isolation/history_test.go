package isolation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// An access is one step of a list-append transaction: it appended an element, or else read the list.
type access struct {
	key      int
	appended string
	read     []string
}

// listAppend has transactions append unique elements to lists and read them. The final lists give the order
// of all writes, from which follow the dependencies between transactions; each level forbids some cycles.
func listAppend(l *load) {
	const keys = 6
	c := l.connect("")
	c.do("create table list (id int primary key, elements text)")
	for key := range keys {
		c.dof("insert into list values (%d, '')", key)
	}
	var (
		mu      sync.Mutex
		history [][]access // the committed transactions
		next    atomic.Int64
	)
	l.swarm(func(_ int, c *client, r *rand.Rand) bool {
		var accesses []access
		committed := l.transact(c, func(x *txn) bool {
			highest := 0 // Appending in key order rules out deadlocks.
			for range 2 + r.IntN(3) {
				a := access{key: r.IntN(keys)}
				if a.key >= highest && r.IntN(2) == 0 {
					highest, a.appended = a.key, fmt.Sprint(next.Add(1))
					x.do("update list set elements = elements || ' %s' where id = %d", a.appended, a.key)
				} else if rows := x.do("select elements from list where id = %d", a.key); len(rows) == 1 {
					a.read = strings.Fields(rows[0])
				} else if x.err == nil {
					l.Fatalf("list %d was read as %d rows", a.key, len(rows))
				}
				accesses = append(accesses, a)
				time.Sleep(time.Duration(r.IntN(300)) * time.Microsecond)
			}
			return r.IntN(10) > 0
		})
		if committed {
			mu.Lock()
			defer mu.Unlock()
			history = append(history, accesses)
		}
		return committed
	})
	var final [][]string
	for _, row := range c.do("select elements from list order by id") {
		final = append(final, strings.Fields(row))
	}

	follows, overwrites := dependencies(l.race, history, final)
	// Snapshot isolation allows a cycle with two overwrites in a row, so each transaction is two nodes:
	// an even one reached by an overwrite, and an odd one reached otherwise.
	edges := make([][]int, 2*len(history))
	for node := range edges {
		for _, next := range follows[node/2] {
			edges[node] = append(edges[node], 2*next+1)
		}
		if l.level == "ser" || l.level == "rr" && node%2 == 1 {
			for _, next := range overwrites[node/2] {
				edges[node] = append(edges[node], 2*next)
			}
		}
	}
	if cycle := findCycle(edges); cycle != nil {
		var shown []string
		for _, node := range cycle[:min(len(cycle), 6)] {
			shown = append(shown, describe(history[node/2]))
		}
		l.Fatalf("a cycle of %d transactions, each of which must precede the next: %s", len(cycle), strings.Join(shown, " -> "))
	}
}

// dependencies lists, for each transaction, those that read or extended what it wrote, and those that
// extended what it read. It fails the case on an anomaly that no level allows.
func dependencies(t *race, history [][]access, final [][]string) (follows, overwrites [][]int) {
	follows, overwrites = make([][]int, len(history)), make([][]int, len(history))
	link := func(edges [][]int, from, to int) {
		if from != to {
			edges[from] = append(edges[from], to)
		}
	}
	author, appended := map[string]int{}, make([][]string, len(final))
	for i, accesses := range history {
		for _, a := range accesses {
			if a.appended != "" {
				author[a.appended] = i
				appended[a.key] = append(appended[a.key], a.appended)
			}
		}
	}
	for key, list := range final {
		t.sameRows(fmt.Sprintf("list %d against the committed appends", key), slices.Sorted(slices.Values(list)), slices.Sorted(slices.Values(appended[key])))
		for n := 1; n < len(list); n++ {
			link(follows, author[list[n-1]], author[list[n]])
		}
	}
	for i, accesses := range history {
		own := map[int]string{}
		for _, a := range accesses {
			list, n := final[a.key], len(a.read)
			switch {
			case a.appended != "":
				own[a.key] = a.appended
				continue
			case n > len(list) || !slices.Equal(a.read, list[:n]):
				t.Fatalf("%s read a list %d that the final one does not begin with", describe(accesses), a.key)
			case own[a.key] != "" && (n == 0 || a.read[n-1] != own[a.key]):
				t.Fatalf("%s did not see its own append to list %d last", describe(accesses), a.key)
			case n > 0 && n < len(list) && author[list[n-1]] == author[list[n]] && author[list[n]] != i:
				t.Fatalf("%s saw part of %s", describe(accesses), describe(history[author[list[n]]]))
			}
			if n > 0 {
				link(follows, author[list[n-1]], i)
			}
			if n < len(list) {
				link(overwrites, i, author[list[n]])
			}
		}
	}
	return follows, overwrites
}

func findCycle(edges [][]int) []int {
	var path []int
	finished := make([]bool, len(edges))
	var visit func(int) []int
	visit = func(node int) []int {
		if finished[node] {
			return nil
		}
		if at := slices.Index(path, node); at >= 0 {
			return path[at:]
		}
		path = append(path, node)
		for _, next := range edges[node] {
			if cycle := visit(next); cycle != nil {
				return cycle
			}
		}
		path, finished[node] = path[:len(path)-1], true
		return nil
	}
	for node := range edges {
		if cycle := visit(node); cycle != nil {
			return cycle
		}
	}
	return nil
}

func describe(accesses []access) string {
	var steps []string
	for _, a := range accesses {
		if a.appended != "" {
			steps = append(steps, fmt.Sprintf("append %s to %d", a.appended, a.key))
		} else {
			steps = append(steps, fmt.Sprintf("read %d ending %v", a.key, a.read[max(0, len(a.read)-1):]))
		}
	}
	return "{" + strings.Join(steps, ", ") + "}"
}
