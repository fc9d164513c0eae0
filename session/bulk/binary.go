package bulk

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// The binary format is PostgreSQL's, with big-endian numbers:
//
//	signature | flags (4) | length of extension (4) | extension
//	for each row: count of fields (2), and for each field: length (4), or -1 for NULL | bytes
//	-1 (2), which may be missing
const (
	signature  = "PGCOPY\n\xff\r\n\x00"
	countSize  = 2
	lengthSize = 4
	trailer    = "\xff\xff"
	nullLength = -1
)

func errFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}

func int32At(s string) int32 {
	return int32(s[0])<<24 | int32(s[1])<<16 | int32(s[2])<<8 | int32(s[3])
}

// A tupleReader cuts binary input into rows. The text of each line is its fields, with their lengths.
type tupleReader struct {
	window
	format *rowFormat
	number int64
}

// need is require for bytes that the format demands.
func (r *tupleReader) need(size int, otherwise string) error {
	if size <= len(r.rest) {
		return nil
	}
	err := r.require(size)
	if isEnd(err) {
		return errFormat("%s", otherwise)
	}
	return err
}

func (r *tupleReader) readHeader() error {
	const unrecognized, wrongLength = "COPY file signature not recognized", "invalid COPY file header (wrong length)"
	const flagsEnd, headerSize, withOIDs = len(signature) + 4, len(signature) + 8, 1
	if err := r.need(len(signature), unrecognized); err != nil || !strings.HasPrefix(r.rest, signature) {
		return cmp.Or[error](err, errFormat(unrecognized))
	}
	if err := r.need(flagsEnd, "invalid COPY file header (missing flags)"); err != nil {
		return err
	}
	if critical := int32At(r.rest[len(signature):]) >> 16; critical&withOIDs != 0 {
		return errFormat("invalid COPY file header (WITH OIDS)")
	} else if critical != 0 {
		return errFormat("unrecognized critical flags in COPY file header")
	}
	const missingLength = "invalid COPY file header (missing length)"
	if err := r.need(headerSize, missingLength); err != nil {
		return err
	}
	extension := int(int32At(r.rest[flagsEnd:]))
	if r.rest = r.rest[headerSize:]; extension < 0 {
		return errFormat(missingLength)
	}
	for extension > 0 {
		if err := r.need(1, wrongLength); err != nil {
			return err
		}
		skipped := min(extension, len(r.rest))
		r.rest, extension = r.rest[skipped:], extension-skipped
	}
	return nil
}

func (r *tupleReader) nextRow() (line, error) {
	r.number++
	if err := r.readCount(); err != nil {
		return line{}, r.format.unlessEnd(err, r.number)
	}
	size := 0
	for i := range r.format.columns {
		var err error
		if size, err = r.passField(size); err != nil {
			return line{}, r.format.errorAt(err, r.number, ", column "+r.format.columns[i].Name)
		}
	}
	l := line{text: r.rest[:size], number: r.number}
	r.rest = r.rest[size:]
	return l, nil
}

// readCount begins a row, or returns io.EOF.
func (r *tupleReader) readCount() error {
	if err := r.require(countSize); err != nil {
		return err
	}
	if strings.HasPrefix(r.rest, trailer) {
		return cmp.Or[error](r.require(countSize+1), errFormat("received copy data after EOF marker"))
	}
	if count := int(int16(r.rest[0])<<8 | int16(r.rest[1])); count != len(r.format.columns) {
		return errFormat("row field count is %d, expected %d", count, len(r.format.columns))
	}
	r.rest = r.rest[countSize:]
	return nil
}

// passField returns the end of the field that begins at an offset in rest.
func (r *tupleReader) passField(start int) (end int, err error) {
	const cutShort = "unexpected EOF in COPY data"
	if err := r.need(start+lengthSize, cutShort); err != nil {
		return 0, err
	}
	switch length := int(int32At(r.rest[start:])); {
	case length < nullLength:
		return 0, errFormat("invalid field size")
	case length > types.MaxValueSize-start:
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "row is longer than %d bytes", types.MaxValueSize)
	default:
		end = start + lengthSize + max(length, 0)
	}
	return end, r.need(end, cutShort)
}

// splitTuple stores the fields of a row that a tupleReader has cut.
func (b *batch) splitTuple(row int, fields string) {
	for at := row; fields != ""; at += b.stride {
		length := int(int32At(fields))
		end := lengthSize + max(length, 0)
		b.texts[at], b.nulls[at], fields = fields[lengthSize:end], length == nullLength, fields[end:]
	}
}

func appendBinaryHeader(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(append(dst, signature...), 0)
}

// recodes reports whether a type's values are binary, and yet text that must be converted.
func (o *Options) recodes(t *types.Type) (bool, error) {
	if !o.Binary || !o.client.Encoding.Converts() {
		return false, nil
	}
	return o.client.ConvertsBinary(t, o.client.Encoding)
}

// receiveColumn is types.ReceiveColumn for forms as the client sends them.
func (f *rowFormat) receiveColumn(style *types.Style, t *types.Type, typmod int32, forms []string, nulls []bool, out *types.Vector) (bad int, err error) {
	recodes, err := f.recodes(t)
	if err != nil {
		return 0, err
	}
	if recodes {
		forms = slices.Clone(forms) // After a fault, those before it are read again.
		for row, form := range forms {
			if forms[row], err = f.client.Encoding.Decode(form); err != nil {
				return row, err
			}
		}
	}
	return types.ReceiveColumn(style, t, typmod, forms, nulls, out)
}

func (e *Encoder) appendTuple(dst []byte, columns []*types.Vector, row int32) (_ []byte, err error) {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.columns)))
	for i, column := range e.columns {
		start := len(dst)
		if dst = binary.BigEndian.AppendUint32(dst, math.MaxUint32); !columns[i].IsNull(row) {
			dst = types.AppendBinary(dst, e.style, column.Typ, columns[i], row)
			if value := start + lengthSize; e.recoded[i] {
				if dst, err = e.opts.client.Encoding.AppendEncoded(dst[:value], string(dst[value:])); err != nil {
					return nil, err
				}
			}
			binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-lengthSize))
		}
	}
	return dst, nil
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) }
