package tablespace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// ID names a tablespace. It is its OID, except that 0 is the data directory itself.
type ID = uint32

// Links is the directory in a data directory that leads to the tablespaces.
const Links = "pg_tblspc"

const tokenLength = 16

// NewToken returns a token that no file has.
func NewToken() string { return strings.ToLower(rand.Text()[:tokenLength]) }

// LinkName names a tablespace's link, in the data directory.
func LinkName(id ID) string { return fmt.Sprintf("%s/%d", Links, id) }

// TokenName names the file that has a tablespace's token, in the data directory.
func TokenName(id ID) string { return fmt.Sprint("pgcalf.tablespace.", id) }

// DataName names the file of extents, in the location.
func DataName(token string) string { return prefix(token) + "data" }

func ownerName(token string) string { return prefix(token) + "owner" }
func tempName(token string) string  { return prefix(token) + "tmp" }
func prefix(token string) string    { return "pgcalf." + token + "." }

// Directory is a data directory.
type Directory struct {
	FS   vfs.FS
	Path string
}

func (d Directory) path(name string) string { return filepath.Join(d.Path, name) }

// List returns the tablespaces that have a link.
func (d Directory) List() (ids []ID, err error) {
	names, err := d.FS.List(d.path(Links))
	for _, name := range names {
		if id, err := strconv.ParseUint(name, 10, 32); err == nil {
			ids = append(ids, ID(id))
		}
	}
	return ids, ignoreMissing(err)
}

// Location returns where a tablespace's files are, and whether that is by a link.
func (d Directory) Location(id ID) (location string, linked bool) {
	target, err := d.FS.ReadLink(d.path(LinkName(id)))
	switch {
	case err != nil:
		return d.path(LinkName(id)), false
	case !filepath.IsAbs(target):
		return filepath.Join(d.path(Links), target), true
	}
	return filepath.Clean(target), true
}

// link makes or replaces a link.
func (d Directory) link(id ID, location string) error {
	err := vfs.MakeDurableDir(d.FS, d.path(Links))
	if _, linked := d.Location(id); linked && err == nil {
		err = d.FS.Remove(d.path(LinkName(id)))
	}
	if err == nil {
		err = d.FS.Link(location, d.path(LinkName(id)))
	}
	if err != nil {
		return err
	}
	return d.FS.SyncDir(d.path(Links))
}

// tokens returns a tablespace's token, and after it the one that its file may still have.
func (d Directory) tokens(id ID) ([]string, error) {
	text, err := vfs.ReadFile(d.FS, d.path(TokenName(id)))
	tokens := strings.Fields(string(text))
	wrong := func(token string) bool { return len(token) != tokenLength || strings.ContainsAny(token, "./") }
	if errors.Is(err, fs.ErrNotExist) || err == nil && (len(tokens) == 0 || len(tokens) > 2 || slices.ContainsFunc(tokens, wrong)) {
		return nil, fmt.Errorf("file %q is missing or damaged: %w", d.path(TokenName(id)), wire.ErrMalformed)
	}
	return tokens, err
}

func (d Directory) setTokens(id ID, tokens ...string) error {
	name := d.path(TokenName(id))
	err := vfs.WriteFile(d.FS, name+".new", []byte(strings.Join(tokens, " ")))
	if err == nil {
		err = d.FS.Rename(name+".new", name)
	}
	if err != nil {
		return err
	}
	return d.FS.SyncDir(d.Path)
}

// DataPath returns the path of a tablespace's extents, in a directory that nobody has open.
func (d Directory) DataPath(id ID) (string, error) {
	location, _ := d.Location(id)
	tokens, err := d.tokens(id)
	if err != nil {
		return "", err
	}
	names, err := d.FS.List(location)
	for _, token := range tokens {
		if slices.Contains(names, DataName(token)) {
			return filepath.Join(location, DataName(token)), nil
		}
	}
	if err = ignoreMissing(err); err != nil {
		return "", err
	}
	return "", fmt.Errorf("file %q of tablespace %d is missing: %w", filepath.Join(location, DataName(tokens[0])), id, wire.ErrMalformed)
}

// rival returns the path of another data directory that owns a file and still uses it, or "".
func (d Directory) rival(id ID, location, token string) (string, error) {
	owner, err := vfs.ReadFile(d.FS, filepath.Join(location, ownerName(token)))
	if len(owner) == 0 || vfs.SameDir(string(owner), d.Path) {
		return "", ignoreMissing(err)
	}
	other := Directory{d.FS, string(owner)}
	tokens, err := other.tokens(id)
	if errors.Is(err, wire.ErrMalformed) {
		return "", nil
	}
	if theirs, _ := other.Location(id); err != nil || !slices.Contains(tokens, token) || !vfs.SameDir(theirs, location) {
		return "", err
	}
	return other.Path, nil
}

// removeFiles removes those in a location whose names begin alike.
func (d Directory) removeFiles(location, prefix string) error {
	names, err := d.FS.List(location)
	err = ignoreMissing(err)
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			err = errors.Join(err, d.FS.Remove(filepath.Join(location, name)))
		}
	}
	return err
}

// empty removes a tablespace's files, unless they are another's.
func (d Directory) empty(id ID) error {
	location, _ := d.Location(id)
	tokens, err := d.tokens(id)
	if errors.Is(err, wire.ErrMalformed) {
		return nil
	}
	for _, token := range tokens {
		if rival, cause := d.rival(id, location, token); cause != nil || rival != "" {
			return cause
		}
		err = errors.Join(err, d.removeFiles(location, prefix(token)), ignoreMissing(d.FS.SyncDir(location)))
	}
	return err
}

// Remove removes a tablespace's files and its link. Whoever has its extents open can go on using them.
func (d Directory) Remove(id ID) error {
	err := d.empty(id)
	if err == nil {
		err = ignoreMissing(d.FS.Remove(d.path(TokenName(id))))
	}
	if err == nil {
		err = d.FS.SyncDir(d.Path)
	}
	if err != nil {
		return err
	}
	return ignoreMissing(d.FS.Remove(d.path(LinkName(id))))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
