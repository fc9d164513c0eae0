package subscriber

import (
	"strconv"

	"github.com/pgcalf/pgcalf/storage"
)

// catchUpSequences brings sequences to where the publisher's are. The stream tells only of those that move.
func (w *worker) catchUpSequences(p *publisher) error {
	if !w.sub.Sequences {
		return nil
	}
	rows, err := p.query("could not receive list of sequences from the publisher",
		"SELECT DISTINCT schemaname, sequencename, last_value, is_called FROM pg_catalog.pgcalf_publication_sequences"+
			" WHERE last_value IS NOT NULL AND pubname IN ("+literals(w.sub.Publications)+")")
	if err != nil {
		return err
	}
	return w.replica.Transact(func() error {
		for _, row := range rows {
			last, err := strconv.ParseInt(row[2], 10, 64)
			if err == nil {
				err = w.applier.SetSequence(row[0], row[1], storage.SequenceState{Last: last, Called: row[3] == "t"}, true)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
