package session

import (
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/slot"
)

func retention(v *settings.Values) storage.Retention {
	r := &v.Replication
	return storage.Retention{KeepSize: r.WalKeepSize, Archive: v.Archive.Mode != "off", Slots: slot.Limits{Slots: r.MaxReplicationSlots, Bytes: r.MaxSlotWalKeepSize}}
}
