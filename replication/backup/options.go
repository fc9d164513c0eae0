package backup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/types"
)

// request is the options of BASE_BACKUP.
type request struct {
	label                                      string
	progress, wait, log, tablespaceMap, verify bool
	rate                                       int64 // bytes a second, or 0
	discard                                    bool  // the archives
	manifest                                   *manifest
	compression                                compression
}

const (
	minRate, maxRate = 32, 1 << 20 // kB a second
	maxLabel         = 1024
)

// given are options by name. Reading one takes it out.
type given struct {
	values map[string]*string
	err    error
}

func (g *given) fail(code pgerr.Code, format string, args ...any) {
	if g.err == nil {
		g.err = pgerr.New(code, format, args...)
	}
}

func (g *given) has(name string) bool {
	_, ok := g.values[name]
	return ok
}

func (g *given) text(name, otherwise string) string {
	value, ok := g.values[name]
	if delete(g.values, name); value != nil {
		return *value
	} else if ok {
		g.fail(pgerr.SyntaxError, "%s requires a parameter", name)
	}
	return otherwise
}

func (g *given) flag(name string, otherwise bool) bool {
	if g.has(name) && g.values[name] == nil {
		g.values[name] = new("true")
	}
	on, ok := types.ParseBool(g.text(name, strconv.FormatBool(otherwise)))
	if !ok {
		g.fail(pgerr.SyntaxError, "%s requires a Boolean value", name)
	}
	return on
}

func parseRequest(options []protocol.Option) (r request, err error) {
	g := &given{values: map[string]*string{}}
	for _, o := range options {
		if g.has(o.Name) {
			g.fail(pgerr.SyntaxError, `duplicate option "%s"`, o.Name)
		}
		g.values[o.Name] = o.Value
	}
	if r.label = g.text("label", "base backup"); len(r.label) > maxLabel {
		g.fail(pgerr.InvalidParameterValue, "backup label too long (max %d bytes)", maxLabel)
	}
	r.progress, r.wait, r.log = g.flag("progress", false), g.flag("wait", true), g.flag("wal", false)
	r.tablespaceMap, r.verify = g.flag("tablespace_map", false), g.flag("verify_checksums", true)
	// No checkpoint of ours is spread out.
	if kind := g.text("checkpoint", "fast"); !slices.Contains([]string{"fast", "spread"}, strings.ToLower(kind)) {
		g.fail(pgerr.SyntaxError, `unrecognized checkpoint type: "%s"`, kind)
	}
	r.rate, r.discard, r.manifest, r.compression = g.rate(), g.discard(), g.manifest(), g.compression()
	for _, o := range options {
		if g.has(o.Name) {
			g.fail(pgerr.SyntaxError, `unrecognized base backup option: "%s"`, o.Name)
		}
	}
	return r, g.err
}

func (g *given) rate() int64 {
	if !g.has("max_rate") {
		return 0
	}
	rate, err := strconv.ParseInt(g.text("max_rate", ""), 10, 64)
	if err != nil {
		g.fail(pgerr.SyntaxError, "max_rate requires a numeric value")
	} else if rate < minRate || rate > maxRate {
		g.fail(pgerr.NumericValueOutOfRange, `%d is outside the valid range for parameter "MAX_RATE" (%d .. %d)`, rate, minRate, maxRate)
	}
	return rate << 10
}

func (g *given) discard() bool {
	named, detailed := g.has("target"), g.has("target_detail")
	target := g.text("target", "client")
	switch g.text("target_detail", ""); {
	case detailed && !named:
		g.fail(pgerr.SyntaxError, "target detail cannot be used without target")
	case target == "server":
		g.fail(pgerr.FeatureNotSupported, `the backup target "server" is not supported`)
	case target != "client" && target != "blackhole":
		g.fail(pgerr.FeatureNotSupported, `unrecognized target: "%s"`, target)
	case detailed:
		g.fail(pgerr.SyntaxError, `target "%s" does not accept a target detail`, target)
	}
	return target == "blackhole"
}

func (g *given) manifest() *manifest {
	if g.has("manifest") && g.values["manifest"] == nil {
		g.values["manifest"] = new("yes")
	}
	option, chosen := g.text("manifest", "no"), g.has("manifest_checksums")
	algorithm := g.text("manifest_checksums", "CRC32C")
	m := &manifest{algorithm: strings.ToUpper(algorithm), encodeNames: strings.EqualFold(option, "force-encode")}
	switch wanted, ok := types.ParseBool(option); {
	case m.newHash() == nil && m.algorithm != "NONE":
		g.fail(pgerr.SyntaxError, `unrecognized checksum algorithm: "%s"`, algorithm)
	case wanted || m.encodeNames:
		return m
	case !ok:
		g.fail(pgerr.SyntaxError, `unrecognized manifest option: "%s"`, option)
	case chosen:
		g.fail(pgerr.SyntaxError, "manifest checksums require a backup manifest")
	}
	return nil
}
