// Package uuidossp is the extension uuid-ossp, which makes the UUIDs of RFC 4122.
//
// Invariant: no UUID tells of the machine. Version 1 has a random node, as if there were no network card.
//
// This package is internal to pgcalf; its API may change.
package uuidossp

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"encoding/binary"
	"hash"
	"io"
	"time"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// Extension declares the extension.
func Extension() expr.Extension {
	return expr.Extension{
		OID: types.UUIDOSSPExtension, Name: "uuid-ossp", Version: "1.1", Comment: "generate universally unique identifiers (UUIDs)",
		Family: expr.Family{Funcs: []*expr.Func{
			generator(14100, "uuid_nil", func() string { return string(make([]byte, types.UUIDSize)) }),
			namespace(14101, "uuid_ns_dns", 0x10), namespace(14102, "uuid_ns_url", 0x11),
			namespace(14103, "uuid_ns_oid", 0x12), namespace(14104, "uuid_ns_x500", 0x14),
			generator(14105, "uuid_generate_v1", timed).With(expr.Volatile),
			generator(14106, "uuid_generate_v1mc", timed).With(expr.Volatile),
			hashed(14107, "uuid_generate_v3", 3, md5.New),
			generator(14108, "uuid_generate_v4", func() string { return stamp(random(), 4) }).With(expr.Volatile),
			hashed(14109, "uuid_generate_v5", 5, sha1.New),
		}},
	}
}

func generator(oid types.OID, name string, next func() string) *expr.Func {
	return expr.Strict(oid, name, func(_ *expr.Env, _ []*types.Vector, sel types.Selection, out *types.Vector) error {
		result := types.Values[string](out)
		for _, row := range sel {
			result[row] = next()
		}
		return nil
	}, types.UUID)
}

// namespace declares one of the RFC's namespaces, which differ in one byte.
func namespace(oid types.OID, name string, fourth byte) *expr.Func {
	id := "\x6b\xa7\xb8" + string([]byte{fourth}) + "\x9d\xad\x11\xd1\x80\xb4\x00\xc0\x4f\xd4\x30\xc8"
	return generator(oid, name, func() string { return id })
}

func hashed(oid types.OID, name string, version byte, newHash func() hash.Hash) *expr.Func {
	return expr.Strict(oid, name, expr.Pure2(func(namespace, text string) string {
		h := newHash()
		_, _ = io.WriteString(h, namespace+text) // A hash never fails.
		return stamp([types.UUIDSize]byte(h.Sum(nil)), version)
	}), types.UUID, types.UUID, types.Text).Named("namespace", "name")
}

func random() (id [types.UUIDSize]byte) {
	_, _ = rand.Read(id[:]) // It never fails.
	return id
}

// timed makes version 1. Its clock sequence and node are random, so it needs no state.
func timed() string {
	const ticksBefore1970 = 122192928000000000 // of 100 ns, since 1582-10-15
	id, ticks := random(), uint64(time.Now().UnixNano()/100+ticksBefore1970)
	binary.BigEndian.PutUint32(id[0:], uint32(ticks))
	binary.BigEndian.PutUint16(id[4:], uint16(ticks>>32))
	binary.BigEndian.PutUint16(id[6:], uint16(ticks>>48))
	id[10] |= 0x03 // multicast and locally administered, as no card's address is
	return stamp(id, 1)
}

func stamp(id [types.UUIDSize]byte, version byte) string {
	id[6], id[8] = id[6]&0x0F|version<<4, id[8]&0x3F|0x80
	return string(id[:])
}
