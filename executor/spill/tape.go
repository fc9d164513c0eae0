package spill

// Tape is some rows or keys in the file. The zero Tape is empty.
type Tape struct {
	Rows, Bytes int
	extents     []extent
}

// Append adds the contents of another tape, which must no longer be freed itself.
func (t *Tape) Append(other Tape) {
	t.Rows, t.Bytes, t.extents = t.Rows+other.Rows, t.Bytes+other.Bytes, append(t.extents, other.extents...)
}

// Free empties a tape, and lets others have its room.
func (s *Space) Free(t *Tape) {
	if len(t.extents) > 0 {
		s.file.release(t.extents)
	}
	*t = Tape{}
}

// Writer makes a tape. No record crosses from one extent to the next.
type Writer struct {
	account *Account
	tape    Tape
	buffer  []byte
}

// NewWriter starts a tape.
func (a *Account) NewWriter() Writer { return Writer{account: a} }

// recorded follows each record that is appended to the buffer.
func (w *Writer) recorded(rows int) error {
	if w.tape.Rows += rows; len(w.buffer) < w.account.space.extentSize() {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	e, err := w.account.write(w.buffer)
	if err != nil {
		return err
	}
	w.tape.extents, w.tape.Bytes, w.buffer = append(w.tape.extents, e), w.tape.Bytes+e.size, w.buffer[:0]
	if e.size > 4*w.account.space.extentSize() {
		w.buffer = nil
	}
	return nil
}

// Finish returns the tape, and starts another.
func (w *Writer) Finish() (Tape, error) {
	err := w.flush()
	tape := w.tape
	w.tape, w.buffer = Tape{}, nil
	return tape, err
}
