package backup

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"hash"
	"hash/crc32"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
)

const manifestName = "backup_manifest"

// manifest lists a backup's files, as pg_verifybackup reads them. It is not storage's.
type manifest struct {
	algorithm   string
	encodeNames bool
	files       []string
}

// newHash returns nil if there are no checksums.
func (m *manifest) newHash() hash.Hash {
	switch m.algorithm {
	case "CRC32C":
		return crc32.New(crc32.MakeTable(crc32.Castagnoli))
	case "SHA224":
		return sha256.New224()
	case "SHA256":
		return sha256.New()
	case "SHA384":
		return sha512.New384()
	case "SHA512":
		return sha512.New()
	}
	return nil
}

func (m *manifest) add(name string, size int64, modified time.Time, h hash.Hash) {
	quoted, _ := json.Marshal(name) // A string always can be.
	entry := fmt.Sprintf(`{ "Path": %s`, quoted)
	if m.encodeNames || !utf8.ValidString(name) {
		entry = fmt.Sprintf(`{ "Encoded-Path": "%x"`, name)
	}
	entry += fmt.Sprintf(`, "Size": %d, "Last-Modified": "%s GMT"`, size, modified.UTC().Format(time.DateTime))
	if h != nil {
		sum := h.Sum(nil)
		if m.algorithm == "CRC32C" { // PostgreSQL has it in the machine's order.
			slices.Reverse(sum)
		}
		entry += fmt.Sprintf(`, "Checksum-Algorithm": "%s", "Checksum": "%x"`, m.algorithm, sum)
	}
	m.files = append(m.files, entry+" }")
}

// text ends with a line that has the checksum of those before it.
func (m *manifest) text(b *storage.Backup) []byte {
	var ranges []string
	for at, last := b.Start, false; !last; {
		timeline := b.History.TimelineAt(at)
		end, _, forked := b.History.End(timeline)
		if last = !forked || end >= b.Stop; last {
			end = b.Stop
		}
		ranges = append(ranges, fmt.Sprintf(`{ "Timeline": %d, "Start-LSN": "%s", "End-LSN": "%s" }`, timeline, wal.FormatLSN(at), wal.FormatLSN(end)))
		at = end
	}
	text := fmt.Appendf(nil, "{ \"PostgreSQL-Backup-Manifest-Version\": 1,\n\"Files\": [\n%s\n],\n\"WAL-Ranges\": [\n%s\n],\n",
		strings.Join(m.files, ",\n"), strings.Join(ranges, ",\n"))
	return fmt.Appendf(text, "\"Manifest-Checksum\": \"%x\"}\n", sha256.Sum256(text))
}
