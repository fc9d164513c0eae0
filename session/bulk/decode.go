package bulk

import (
	"io"
	"runtime"

	"github.com/pgcalf/pgcalf/types"
)

const (
	// maxBatchBytes ends a batch of long lines early.
	maxBatchBytes = 2 << 20
	// maxParsers is as many goroutines as one reader and writer can keep busy.
	maxParsers = 4
)

// decode passes the batches of the input to write, in order. Later ones are parsed meanwhile, unless there are to be no workers.
func decode(format *rowFormat, input io.Reader, workers int, write func(*batch) error) error {
	nextRow, err := startReading(format, input)
	if err != nil {
		return err
	}
	ring := make([]batch, 1)
	if workers > 0 && !format.needsSession {
		ring = make([]batch, min(runtime.GOMAXPROCS(0), maxParsers, workers)+2)
	}
	defer func() {
		for i := range ring {
			ring[i].parsing.Wait()
		}
	}()
	for started, written, more := 0, 0, true; more || written < started; written++ {
		for ; more && started-written < len(ring); started++ {
			b := &ring[started%len(ring)]
			if more = b.fill(format, nextRow); more && len(ring) > 1 {
				b.parsing.Go(b.parse)
			} else {
				b.parse()
			}
		}
		b := &ring[written%len(ring)]
		if b.parsing.Wait(); len(b.lines) > 0 {
			if err := write(b); err != nil {
				return err
			}
		}
		if b.err != nil {
			return b.err
		}
	}
	return nil
}

// startReading reads the header. The function that it returns gives each row, and then io.EOF or an
// error with its context.
func startReading(format *rowFormat, input io.Reader) (nextRow func() (line, error), err error) {
	if format.Binary {
		reader := &tupleReader{window: window{input: input}, format: format}
		return reader.nextRow, reader.readHeader()
	}
	reader := newLineReader(&format.Options, input)
	return func() (line, error) {
		l, err := reader.next()
		if err != nil {
			err = format.unlessEnd(err, reader.number)
		}
		return l, err
	}, readHeader(format, reader)
}

func readHeader(format *rowFormat, reader *lineReader) error {
	if !format.header {
		return nil
	}
	header, err := reader.next()
	if isEnd(err) {
		header.number = 1
	} else if err != nil {
		return format.errorAt(err, reader.number, "")
	}
	if format.matchHeader {
		if err := format.checkHeader(header); err != nil {
			return format.errorIn(err, header)
		}
	}
	return nil
}

// fill reads the batch's lines, and reports whether more may follow.
func (b *batch) fill(format *rowFormat, nextRow func() (line, error)) (more bool) {
	if b.rowFormat == nil {
		b.rowFormat, b.vectors = format, types.NewVectors(len(format.columns))
	}
	b.lines = b.lines[:0]
	// A field counts too, as every line gets room for all of them, even one that is empty.
	for size := 0; len(b.lines) < types.BatchSize && size < maxBatchBytes; {
		l, err := nextRow()
		if err != nil {
			if !isEnd(err) {
				b.err = err
			}
			return false
		}
		b.lines, size = append(b.lines, l), size+len(l.text)+len(format.columns)*types.KindBytes.Width()
	}
	return true
}
