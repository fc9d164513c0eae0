// Package standby tests standbys and promotion, with whole servers in one process, each on a simulated
// disk. cmd/pgcalf has the test that kills real processes.
package standby
