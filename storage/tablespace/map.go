package tablespace

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// MapName names the file that stands for the links in a tar backup. As in PostgreSQL each line is an
// ID, a space and a location, in which a backslash escapes the next byte.
const MapName = "tablespace_map"

// Link is a line of the map.
type Link struct {
	ID       ID
	Location string
}

// Append appends the line.
func (l Link) Append(dst []byte) []byte {
	return fmt.Appendf(dst, "%d %s\n", l.ID, strings.NewReplacer(`\`, `\\`, "\n", "\\\n", "\r", "\\\r").Replace(l.Location))
}

func parseMap(text []byte) (links []Link, err error) {
	var line []byte
	for i := 0; i <= len(text); i++ {
		switch {
		case i+1 < len(text) && text[i] == '\\':
			i++
			line = append(line, text[i])
		case i < len(text) && text[i] != '\n' && text[i] != '\r':
			line = append(line, text[i])
		case len(line) > 0:
			number, location, _ := strings.Cut(string(line), " ")
			id, err := strconv.ParseUint(number, 10, 32)
			if err != nil || !filepath.IsAbs(location) {
				return nil, fmt.Errorf("invalid data in file %q: %w", MapName, wire.ErrMalformed)
			}
			links, line = append(links, Link{ID(id), location}), line[:0]
		}
	}
	return links, nil
}

// FollowMap makes the links that the map lists, if there is one.
func (d Directory) FollowMap() error {
	text, err := vfs.ReadFile(d.FS, d.path(MapName))
	if err != nil {
		return ignoreMissing(err)
	}
	links, err := parseMap(text)
	for _, l := range links {
		if err == nil {
			err = d.link(l.ID, l.Location)
		}
	}
	return err
}

// RetireMap sets the map aside, once it has led to the files. Until then it can be corrected.
func (d Directory) RetireMap() error {
	return ignoreMissing(d.FS.Rename(d.path(MapName), d.path(MapName+".old")))
}
