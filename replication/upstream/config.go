package upstream

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Config says whom to connect to, and how.
type Config struct {
	ConnInfo string
	// Logical asks for a connection to a database, which runs SQL too, and prints values in a portable style.
	Logical bool
	// ApplicationName is used unless ConnInfo has one.
	ApplicationName string
	// Untrusted keeps the host's own credentials out of reach: its environment, its files, and the
	// trust that a server may have in its address or its user. The server must ask for ConnInfo's password.
	Untrusted bool
	// Direct, unless nil, is a whole configuration, which stands in for ConnInfo and ApplicationName.
	Direct *pgconn.Config
}

// isolated gives a value to each keyword that pgconn would otherwise take from the environment or a file.
const isolated = "host=localhost port=5432 dbname='' passfile='' connect_timeout=0 options='' application_name='' sslmode=prefer " +
	"sslcert='' sslkey='' sslpassword='' sslcertmode=disable sslrootcert='' sslsni=1 target_session_attrs=any channel_binding=prefer"

func (c Config) forPgconn() (*pgconn.Config, error) {
	if c.Direct != nil {
		return c.Direct, nil
	}
	info, err := ParseConnInfo(c.ConnInfo)
	if err != nil {
		return nil, err
	}
	given := ConnInfo{}
	if c.Untrusted {
		if err := cmp.Or(info.CheckUntrusted(), given.readPairs(isolated)); err != nil {
			return nil, err
		}
		given["user"] = "postgres"
	}
	maps.Copy(given, info)
	maps.DeleteFunc(given, func(keyword, _ string) bool { return listed(ownKeywords, keyword) })
	if info["host"] == "" && info["hostaddr"] != "" {
		given["host"] = info["hostaddr"]
	}
	if c.Untrusted {
		given["user"] = cmp.Or(given["user"], "postgres")
		if given["require_auth"] = passwordMethods(info["require_auth"]); given["require_auth"] == "" {
			return nil, errNoPasswordAsked()
		}
	}
	config, err := pgconn.ParseConfig(given.text())
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		failure.ConnString = ""
		return nil, errors.New(strings.TrimPrefix(failure.Error(), "cannot parse ``: "))
	} else if err != nil {
		return nil, err
	}
	params := map[string]string{
		"application_name": cmp.Or(config.RuntimeParams["application_name"], c.ApplicationName),
		"options":          config.RuntimeParams["options"],
		"replication":      "true",
	}
	if c.Logical {
		params["replication"], params["client_encoding"] = "database", "UTF8"
		params["options"] += " -c datestyle=ISO -c intervalstyle=postgres -c extra_float_digits=3"
	}
	maps.DeleteFunc(params, func(_, value string) bool { return value == "" })
	config.RuntimeParams, config.MaxProtocolMessageBodyLen = params, 1<<20
	return config, info.applyOwnKeywords(config, given["host"])
}

// passwordMethods narrows a value of require_auth to the methods that prove a password.
func passwordMethods(required string) string {
	named := strings.Split(strings.ReplaceAll(required, " ", ""), ",")
	return strings.Join(slices.DeleteFunc([]string{"password", "md5", "scram-sha-256"}, func(method string) bool {
		if required == "" || strings.HasPrefix(named[0], "!") {
			return slices.Contains(named, "!"+method)
		}
		return !slices.Contains(named, method)
	}), ",")
}

func errNoPasswordAsked() error {
	return errPasswordRequired().WithDetail("Non-superuser cannot connect if the server does not request a password.").
		WithHint("Target server's authentication method must be changed, or set password_required=false in the subscription parameters.")
}

func (info ConnInfo) applyOwnKeywords(config *pgconn.Config, hosts string) error {
	for _, keyword := range []string{"sslcrl", "sslcrldir", "requirepeer"} {
		if info[keyword] != "" {
			return pgerr.Unsupported(`connection option "%s"`, keyword)
		}
	}
	if info["gssencmode"] == "require" {
		return pgerr.Unsupported("GSSAPI encryption")
	}
	if info["hostaddr"] != "" {
		names, addresses := strings.Split(hosts, ","), strings.Split(info["hostaddr"], ",")
		if len(names) != len(addresses) {
			return errors.New("could not match the host names to the hostaddr values")
		}
		lookUp := config.LookupFunc
		config.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
			if i := slices.Index(names, host); i >= 0 {
				host = cmp.Or(addresses[i], host)
			}
			return lookUp(ctx, host)
		}
	}
	targets := append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}}, config.Fallbacks...)
	if info["load_balance_hosts"] == "random" {
		first := targets[rand.IntN(len(targets))]
		at := slices.IndexFunc(targets, func(t *pgconn.FallbackConfig) bool { return t.Host == first.Host && t.Port == first.Port })
		targets = slices.Concat(targets[at:], targets[:at])
		config.Host, config.Port, config.TLSConfig, config.Fallbacks = targets[0].Host, targets[0].Port, targets[0].TLSConfig, targets[1:]
	}
	versions := map[string]uint16{"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}
	for _, target := range targets {
		if t := target.TLSConfig; t != nil {
			t.MinVersion, t.MaxVersion = versions[info["ssl_min_protocol_version"]], versions[info["ssl_max_protocol_version"]]
		}
	}
	number := func(keyword string) int { n, _ := strconv.Atoi(info[keyword]); return n } // 0 is the system's default
	dialer := net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: net.KeepAliveConfig{
		Enable: true, Count: number("keepalives_count"),
		Idle: time.Duration(number("keepalives_idle")) * time.Second, Interval: time.Duration(number("keepalives_interval")) * time.Second,
	}}
	if info["keepalives"] == "0" {
		dialer.KeepAlive, dialer.KeepAliveConfig.Enable = -1, false
	}
	config.DialFunc = dialer.DialContext
	return nil
}
