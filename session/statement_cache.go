package session

import (
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
)

// The bounds of the cache.
const (
	maxCachedStatements = 512
	maxCachedText       = 4 << 10
	cacheWays           = 16 // the places that one key may take
)

var cacheSeed = maphash.MakeSeed()

// statementCache finds statements by their text. Its readers write nothing: when a key's places are
// full it forgets one at random. Writers who race may lose an entry, which is then parsed again.
type statementCache [maxCachedStatements]atomic.Pointer[cachedStatement]

type cachedStatement struct {
	hash uint64
	key  string
	*statement
}

func (c *statementCache) places(hash uint64) []atomic.Pointer[cachedStatement] {
	return c[hash%(maxCachedStatements/cacheWays)*cacheWays:][:cacheWays]
}

func (c *statementCache) get(key []byte) *statement {
	hash := maphash.Bytes(cacheSeed, key)
	places := c.places(hash)
	for i := range places {
		if e := places[i].Load(); e == nil {
			break
		} else if e.hash == hash && e.key == string(key) {
			return e.statement
		}
	}
	return nil
}

func (c *statementCache) put(key []byte, st *statement) {
	added := &cachedStatement{maphash.Bytes(cacheSeed, key), string(key), st}
	places := c.places(added.hash)
	for i := range places {
		if e := places[i].Load(); e == nil || e.key == added.key {
			places[i].Store(added)
			return
		}
	}
	places[rand.IntN(cacheWays)].Store(added)
}
