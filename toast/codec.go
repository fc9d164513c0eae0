package toast

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Codec is a compression method. A program gives one to Open under a handler name, and
//
//	CREATE ACCESS METHOD name TYPE COMPRESSION HANDLER handler
//
// makes it available to columns. Stored values record the handler name, so every later Open of the
// database must register a codec under that name that can read them.
//
// Its methods are called from many goroutines at once.
type Codec interface {
	// CheckOptions returns an error if a column may not have these options.
	CheckOptions(options Options) error
	// Compress appends the compressed form of src to dst. The options have passed CheckOptions.
	// They are not stored with the value: what Decompress needs of them belongs in the output.
	Compress(dst, src []byte, options Options) ([]byte, error)
	// Decompress fills dst, which has the size of the original, from src, which may be damaged.
	Decompress(dst, src []byte) error
}

// Options are a column's settings for its codec, as in COMPRESSION zlib WITH (level '4').
type Options map[string]string

// Allow returns an error if there is an option with another name than these.
func (o Options) Allow(names ...string) error {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unrecognized parameter %q", name)
		}
	}
	return nil
}

// Int returns an option that must be an integer from least to most, or fallback if it is not set.
func (o Options) Int(name string, least, most, fallback int) (int, error) {
	text, ok := o[name]
	if !ok {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%q must be an integer between %d and %d, not %q", name, least, most, text)
	}
	return n, nil
}

// maxHandlerName is the longest identifier.
const maxHandlerName = 63

// Registry holds the codecs of one instance, by handler name. Once every codec is registered it is
// safe for concurrent use.
type Registry struct{ codecs map[string]Codec }

// NewRegistry returns a registry of the built-in codecs, whose handlers are named as they are.
func NewRegistry() *Registry {
	return &Registry{map[string]Codec{"pglz": pglzCodec{}, "lz4": &lz4Codec{}, "zlib": &zlibCodec{}, "zstd": &zstdCodec{}}}
}

// Register adds a user's codec.
func (r *Registry) Register(handler string, codec Codec) error {
	switch {
	case codec == nil:
		return fmt.Errorf("compression handler %q has no codec", handler)
	case handler == "" || len(handler) > maxHandlerName:
		return fmt.Errorf("the name of compression handler %q must have 1 to %d bytes", handler, maxHandlerName)
	case r.Has(handler):
		return fmt.Errorf("compression handler %q is already registered", handler)
	}
	r.codecs[handler] = guarded{codec}
	return nil
}

// Has reports whether a codec is registered under the handler name.
func (r *Registry) Has(handler string) bool { return r.codecs[handler] != nil }

func (r *Registry) codec(handler string) (Codec, error) {
	if codec := r.codecs[handler]; codec != nil {
		return codec, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, "compression handler %q is not registered", handler).
		WithHint("The program that opens the database must register a codec under that name.")
}

// Method is a codec with options that it accepts. The zero Method leaves values as they are.
type Method struct {
	handler string
	codec   Codec
	options Options
}

// Method looks a codec up and checks its options.
func (r *Registry) Method(handler string, options Options) (Method, error) {
	codec, err := r.codec(handler)
	if err != nil {
		return Method{}, err
	}
	if err := codec.CheckOptions(options); err != nil {
		return Method{}, pgerr.New(pgerr.InvalidParameterValue, "invalid options for compression method %q: %v", handler, err)
	}
	return Method{handler, codec, options}, nil
}

// guarded keeps a user's codec from doing harm. The codec sees only copies, which it may change or
// keep; its panics become errors; and what it compresses is read back before it is stored.
type guarded struct{ codec Codec }

func (g guarded) CheckOptions(options Options) (err error) {
	defer recoverInto(&err)
	return g.codec.CheckOptions(maps.Clone(options))
}

func (g guarded) Compress(dst, src []byte, options Options) (_ []byte, err error) {
	defer recoverInto(&err)
	compressed, err := g.codec.Compress(nil, slices.Clone(src), maps.Clone(options))
	if err != nil {
		return nil, err
	}
	start, again := len(dst), make([]byte, len(src))
	dst = append(dst, compressed...)
	if err := g.Decompress(again, dst[start:]); err != nil {
		return nil, fmt.Errorf("its output does not decompress: %w", err)
	}
	if string(again) != string(src) {
		return nil, errors.New("its output does not decompress to its input")
	}
	return dst, nil
}

func (g guarded) Decompress(dst, src []byte) (err error) {
	defer recoverInto(&err)
	out := make([]byte, len(dst))
	err = g.codec.Decompress(out, slices.Clone(src))
	copy(dst, out)
	return err
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}
