package settings

import "time"

// Connections are the settings of who gets in, and where.
type Connections struct {
	ListenAddresses, UnixSocketDirectories string
	Port                                   int
	SuperuserReservedConnections           int
	AuthenticationTimeout                  time.Duration
	SCRAMIterations                        int
	SSL                                    bool
	SSLCertFile, SSLKeyFile                string
}

// maxSCRAMIterations is about a second of hashing, which cannot be cancelled.
const maxSCRAMIterations = 5_000_000

func connections() []*Setting {
	atStartup := func(name, value, description string, f field[string]) *Setting {
		return kept(name, value, description, f).in(AtStartup)
	}
	return []*Setting{
		atStartup("listen_addresses", "localhost", "The hosts on which the server listens, or * for all.",
			func(v *Values) *string { return &v.ListenAddresses }).with(List),
		atStartup("unix_socket_directories", "", "The directories in which the server makes a socket.",
			func(v *Values) *string { return &v.UnixSocketDirectories }).with(List),
		integer("port", bounds{5432, 0, 65535, ""}, "The port on which the server listens; 0 picks a free one.",
			func(v *Values) *int { return &v.Port }).in(AtStartup),
		integer("superuser_reserved_connections", bounds{3, 0, 262143, ""}, "How many of max_connections only superusers may use.",
			func(v *Values) *int { return &v.SuperuserReservedConnections }).in(AtStartup),
		integer("authentication_timeout", bounds{60, 1, 600, "s"}, "The longest that connecting may take.",
			func(v *Values) *time.Duration { return &v.AuthenticationTimeout }).in(AtStartup),
		enum("password_encryption", "scram-sha-256", []string{"md5", "scram-sha-256"}, "How passwords are stored.", nil).fixed(),
		integer("scram_iterations", bounds{4096, 1, maxSCRAMIterations, ""}, "How many times a new password is hashed.",
			func(v *Values) *int { return &v.SCRAMIterations }).with(Reported),
		boolean("ssl", false, "Whether clients may use TLS.", func(v *Values) *bool { return &v.SSL }).in(AtStartup),
		atStartup("ssl_cert_file", "server.crt", "The server's certificate, followed by any that vouch for it.",
			func(v *Values) *string { return &v.SSLCertFile }),
		atStartup("ssl_key_file", "server.key", "The server's private key.", func(v *Values) *string { return &v.SSLKeyFile }),
	}
}
