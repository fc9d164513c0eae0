package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
)

// optionsOf reads "name value;name".
func optionsOf(text string) (options []protocol.Option) {
	for item := range strings.SplitSeq(text, ";") {
		name, value, valued := strings.Cut(item, " ")
		if options = append(options, protocol.Option{Name: name}); valued {
			options[len(options)-1].Value = &value
		}
	}
	return options
}

func TestWrongOptionsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"wal;wal":                                       `duplicate option "wal"`,
		"incremental":                                   `unrecognized base backup option: "incremental"`,
		"label":                                         "label requires a parameter",
		"wait maybe":                                    "wait requires a Boolean value",
		"max_rate 1":                                    "outside the valid range",
		"target server;target_detail /b":                `"server" is not supported`,
		"manifest_checksums sha256":                     "require a backup manifest",
		"manifest yes;manifest_checksums md5":           `unrecognized checksum algorithm: "md5"`,
		"compression gzip;compression_detail 10":        "between 1 and 9",
		"compression lz4;compression_detail long":       `does not accept the option "long"`,
		"compression zstd;compression_detail workers=2": "several workers",
	} {
		if _, err := parseRequest(optionsOf(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("label x;progress;manifest force-encode;compression zstd;compression_detail level=-5,long")
	f.Add("compression lz4;compression_detail 12;max_rate 32;target blackhole")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseRequest(optionsOf(text))
		if err != nil {
			return
		}
		if _, err := r.compression.writer(io.Discard); err != nil {
			t.Error(err)
		}
	})
}

func TestEachCompressionReadsBack(t *testing.T) {
	data := bytes.Repeat([]byte("moo "), 100_000)
	for text, reader := range map[string]func(io.Reader) (io.Reader, error){
		"gzip;compression_detail 9":            func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		"lz4":                                  func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil },
		"lz4;compression_detail 12":            func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil },
		"zstd;compression_detail level=9,long": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
	} {
		must := func(err error) {
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
		}
		var packed bytes.Buffer
		request, err := parseRequest(optionsOf("compression " + text))
		must(err)
		w, err := request.compression.writer(&packed)
		must(err)
		_, err = w.Write(data)
		must(errors.Join(err, w.Close()))
		size := packed.Len()
		r, err := reader(&packed)
		must(err)
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data) || size > len(data)/10 {
			t.Errorf("%s: %d bytes gave %d, %v", text, size, len(got), err)
		}
	}
}

func TestAnArchiveStaysInItsDirectory(t *testing.T) {
	for _, entry := range []tar.Header{{Name: "../out"}, {Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."}} {
		var archive bytes.Buffer
		if err := tar.NewWriter(&archive).WriteHeader(&entry); err != nil {
			t.Fatal(err)
		}
		d := &destination{ctx: t.Context(), dir: t.TempDir() + "/copy"}
		if err := d.unpack(tar.NewReader(&archive), ""); !pgerr.Is(err, pgerr.ProtocolViolation) {
			t.Errorf("%s: %v", entry.Name, err)
		}
	}
}
