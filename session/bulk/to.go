package bulk

import "github.com/pgcalf/pgcalf/types"

// A Sender is COPY TO. It gives each line, or binary row, to a function that does not keep it.
type Sender struct {
	*Encoder
	send          func([]byte) error
	line, encoded []byte
}

// Begin starts the output. As in PostgreSQL, the binary header goes with what follows it, on which drivers rely.
func (e *Encoder) Begin(send func([]byte) error) (*Sender, error) {
	s := &Sender{Encoder: e, send: send}
	if e.opts.Binary {
		s.line = appendBinaryHeader(nil)
	} else if e.opts.header {
		s.line = e.appendHeader(nil)
		return s, s.flush()
	}
	return s, nil
}

// Send writes rows, whose values must not be packed.
func (s *Sender) Send(batch *types.Batch) (err error) {
	for _, row := range batch.Sel {
		if !s.opts.Binary {
			s.line = s.appendRow(s.line, batch.Columns, row)
		} else if s.line, err = s.appendTuple(s.line, batch.Columns, row); err != nil {
			return err
		}
		if err := s.flush(); err != nil {
			return err
		}
	}
	return nil
}

// End follows the last row.
func (s *Sender) End() error {
	if !s.opts.Binary {
		return nil
	}
	s.line = append(s.line, trailer...)
	return s.flush()
}

func (s *Sender) flush() (err error) {
	line := s.line
	if s.line = line[:0]; s.opts.encoding != nil {
		if s.encoded, err = s.opts.encoding.AppendEncoded(s.encoded[:0], string(line)); err != nil {
			return err
		}
		line = s.encoded
	}
	return s.send(line)
}
