package toast

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/pgcalf/pgcalf/toast/pglz"
)

var errWrongSize = errors.New("the data does not have its recorded size")

// pool keeps encoders and decoders, which cost far more to make than to run on a small value.
type pool[T any] struct{ idle sync.Pool }

// get returns an idle T, or a new zero one.
func (p *pool[T]) get() *T {
	if x, ok := p.idle.Get().(*T); ok {
		return x
	}
	return new(T)
}

func (p *pool[T]) put(x *T) { p.idle.Put(x) }

// levels is the range of a codec's only option.
type levels struct{ least, most, fallback int }

func (l levels) of(options Options) (int, error) {
	return options.Int("level", l.least, l.most, l.fallback)
}

func (l levels) check(options Options) error {
	_, err := l.of(options)
	return cmp.Or(options.Allow("level"), err)
}

var (
	lz4Levels  = levels{1, 12, 1}
	zlibLevels = levels{1, zlib.BestCompression, 6}
	zstdLevels = levels{1, 22, 3}
)

type pglzCodec struct{}

func (pglzCodec) CheckOptions(options Options) error { return options.Allow() }
func (pglzCodec) Decompress(dst, src []byte) error   { return pglz.Decompress(dst, src) }

func (pglzCodec) Compress(dst, src []byte, _ Options) ([]byte, error) {
	return pglz.Compress(dst, src), nil
}

// lz4Codec writes LZ4 blocks. Levels above 1 are those of LZ4 HC.
type lz4Codec struct {
	fast pool[lz4.Compressor]
	high pool[lz4.CompressorCCompatHC]
}

func (*lz4Codec) CheckOptions(options Options) error { return lz4Levels.check(options) }

func (c *lz4Codec) Compress(dst, src []byte, options Options) ([]byte, error) {
	level, err := lz4Levels.of(options)
	if err != nil {
		return nil, err
	}
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	room, n := dst[len(dst):cap(dst)], 0
	if level == 1 {
		encoder := c.fast.get()
		n, err = encoder.CompressBlock(src, room)
		c.fast.put(encoder)
	} else {
		encoder := c.high.get()
		encoder.Level = lz4.CompressionLevel(level)
		n, err = encoder.CompressBlock(src, room)
		c.high.put(encoder)
	}
	return dst[:len(dst)+n], err
}

func (*lz4Codec) Decompress(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errWrongSize
	}
	return err
}

type zlibCodec struct {
	encoders [zlib.BestCompression + 1]pool[zlibEncoder]
	decoders pool[zlibDecoder]
}

type zlibEncoder struct{ *zlib.Writer }
type zlibDecoder struct{ io.ReadCloser }

func (*zlibCodec) CheckOptions(options Options) error { return zlibLevels.check(options) }

func (c *zlibCodec) Compress(dst, src []byte, options Options) ([]byte, error) {
	level, err := zlibLevels.of(options)
	if err != nil {
		return nil, err
	}
	encoder, out := c.encoders[level].get(), bytes.NewBuffer(dst)
	if encoder.Writer != nil {
		encoder.Reset(out)
	} else if encoder.Writer, err = zlib.NewWriterLevel(out, level); err != nil {
		return nil, err
	}
	defer c.encoders[level].put(encoder)
	_, err = encoder.Write(src)
	err = cmp.Or(err, encoder.Close())
	return out.Bytes(), err
}

func (c *zlibCodec) Decompress(dst, src []byte) (err error) {
	decoder := c.decoders.get()
	if used, ok := decoder.ReadCloser.(zlib.Resetter); ok {
		err = used.Reset(bytes.NewReader(src), nil)
	} else {
		decoder.ReadCloser, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		return err
	}
	defer c.decoders.put(decoder)
	_, err = io.ReadFull(decoder, dst)
	return err
}

// zstdCodec maps Zstandard's levels to four speeds of its encoder. With a concurrency of one,
// neither encoders nor decoders start goroutines, so they need no closing.
type zstdCodec struct {
	encoders [zstd.SpeedBestCompression + 1]pool[zstdEncoder]
	decoders pool[zstdDecoder]
}

type zstdEncoder struct{ *zstd.Encoder }
type zstdDecoder struct{ *zstd.Decoder }

func (*zstdCodec) CheckOptions(options Options) error { return zstdLevels.check(options) }

func (c *zstdCodec) Compress(dst, src []byte, options Options) ([]byte, error) {
	level, err := zstdLevels.of(options)
	if err != nil {
		return nil, err
	}
	speed := min(zstd.EncoderLevelFromZstd(level), zstd.SpeedBestCompression) // the next takes 100 MB
	encoder := c.encoders[speed].get()
	if encoder.Encoder == nil {
		encoder.Encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		if err != nil {
			return nil, err
		}
	}
	defer c.encoders[speed].put(encoder)
	return encoder.EncodeAll(src, dst), nil
}

func (c *zstdCodec) Decompress(dst, src []byte) (err error) {
	decoder := c.decoders.get()
	if decoder.Decoder == nil {
		decoder.Decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return err
		}
	}
	defer c.decoders.put(decoder)
	out, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	if err == nil && len(out) != len(dst) {
		return errWrongSize
	}
	copy(dst, out) // free if it decoded in place, as it nearly always does
	return err
}
