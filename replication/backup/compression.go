package backup

import (
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// compression is that of the archives, on the server.
type compression struct {
	algorithm, suffix string
	level             int
	long              bool
}

func (g *given) compression() compression {
	if g.has("compression_detail") && !g.has("compression") {
		g.fail(pgerr.SyntaxError, "compression detail cannot be specified unless compression is enabled")
	}
	c, least, most := compression{algorithm: g.text("compression", "none")}, 0, 0
	switch c.algorithm {
	case "none":
	case "gzip":
		c.suffix, c.level, least, most = ".gz", gzip.DefaultCompression, 1, 9
	case "lz4":
		c.suffix, least, most = ".lz4", 1, 12
	case "zstd":
		c.suffix, c.level, least, most = ".zst", 3, -131072, 22
	default:
		g.fail(pgerr.SyntaxError, `unrecognized compression algorithm: "%s"`, c.algorithm)
	}
	invalid := func(format string, args ...any) {
		g.fail(pgerr.SyntaxError, "invalid compression specification: "+format, args...)
	}
	usual, detail := c.level, g.text("compression_detail", "")
	if _, err := strconv.Atoi(detail); err == nil {
		detail = "level=" + detail
	}
	for item := range strings.FieldsFuncSeq(detail, func(r rune) bool { return r == ',' }) {
		keyword, value, valued := strings.Cut(item, "=")
		number, err := strconv.Atoi(value)
		switch on, ok := types.ParseBool(value); {
		case keyword != "level" && keyword != "workers" && keyword != "long":
			invalid(`unrecognized compression option: "%s"`, keyword)
		case keyword != "level" && c.algorithm != "zstd":
			invalid(`compression algorithm "%s" does not accept the option "%s"`, c.algorithm, keyword)
		case keyword == "long" && (ok || !valued):
			c.long = on || !valued
		case err != nil || keyword == "long":
			invalid(`invalid value for compression option "%s"`, keyword)
		case keyword == "workers":
			if number > 1 {
				g.fail(pgerr.FeatureNotSupported, "compression by several workers on the server is not supported")
			}
		case number != usual && (number < least || number > most):
			invalid(`compression algorithm "%s" expects a compression level between %d and %d (default at %d)`, c.algorithm, least, most, usual)
		default:
			c.level = number
		}
	}
	return c
}

func (c compression) writer(w io.Writer) (io.WriteCloser, error) {
	switch c.algorithm {
	case "gzip":
		return gzip.NewWriterLevel(w, c.level)
	case "lz4":
		const firstSlow = 3
		packer, level := lz4.NewWriter(w), lz4.Fast
		if c.level >= firstSlow {
			level = lz4.Level1 << (min(c.level, 9) - 1)
		}
		return packer, packer.Apply(lz4.CompressionLevelOption(level), lz4.BlockSizeOption(lz4.Block256Kb))
	case "zstd":
		// With more workers, other goroutines would write to the connection.
		options := []zstd.EOption{zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(c.level)), zstd.WithEncoderConcurrency(1)}
		if c.long {
			options = append(options, zstd.WithWindowSize(32<<20))
		}
		return zstd.NewWriter(w, options...)
	}
	return uncompressed{w}, nil
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }
