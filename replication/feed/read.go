package feed

import (
	"cmp"
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/session/slots"
)

// ReadSlot decodes what the log has now, for a SQL function.
func (Service) ReadSlot(ctx context.Context, s *session.Session, r slots.Reading, out *slots.Changes) error {
	config := Config{Output: out}
	for _, option := range r.Options {
		config.Options = append(config.Options, decode.Option{Name: option[0], Value: option[1]})
	}
	f, err := Open(ctx, s, r.Slot, config)
	if err != nil {
		return err
	}
	defer f.Close()
	if f.Capabilities().Binary && !r.Binary {
		function := "pg_logical_slot_peek_changes"
		if r.Consume {
			function = "pg_logical_slot_get_changes"
		}
		return pgerr.New(pgerr.FeatureNotSupported, `logical decoding output plugin "%s" produces binary output, but function "%s(name,pg_lsn,integer,text[])" expects textual data`,
			f.slot.State().Plugin, function)
	}
	end := f.engine.LSN()
	if err := f.engine.Log().Flush(end); err != nil { // for asynchronous commits
		return err
	}
	enough := func() bool { return r.Rows != 0 && out.Rows() >= r.Rows }
	for more := true; more; {
		if more, err = f.StepUntil(ctx, min(end, cmp.Or(r.UpTo, end)), enough); err != nil {
			return err
		}
	}
	if !r.Consume {
		return nil
	}
	return f.Confirm(f.Position())
}
