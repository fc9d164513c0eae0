package vacuum

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
)

// Parameter finds one of the target's storage parameters. TOAST chunks have their table's, unless
// it has one for them.
func (t Target) Parameter(name string) (found catalog.Option, ok bool) {
	for _, option := range t.Table.Options {
		switch bare, forToast := strings.CutPrefix(option.Name, catalog.ToastPrefix); {
		case bare != name:
		case forToast == t.Toast:
			return option, true
		case t.Toast:
			found, ok = option, true
		}
	}
	return found, ok
}

// Enabled reports whether a Boolean parameter is anything but off.
func (t Target) Enabled(name string) bool {
	option, given := t.Parameter(name)
	if !given {
		return true
	}
	on, isBool := option.Bool()
	return on || !isBool
}

// Frees reports whether a vacuum can free the target's dead rows, which it cannot while an index
// must keep their entries. indexCleanup is Job's.
func (t Target) Frees(indexCleanup *bool) bool {
	switch {
	case t.Toast || len(t.Table.Indexes) == 0:
		return true
	case indexCleanup != nil:
		return *indexCleanup
	}
	return t.Enabled("vacuum_index_cleanup")
}
