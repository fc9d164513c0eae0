package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	mb   = 1 << 20
	tick = 10 * time.Millisecond // the unit of CPU time in /proc
)

// stat returns the fields of /proc/PID/stat that follow the command name.
func stat(pid int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
}

// processTree returns root and its descendants.
func processTree(root int) []int {
	children := map[string][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil {
			if f := stat(pid); len(f) > 1 {
				children[f[1]] = append(children[f[1]], pid)
			}
		}
	}
	tree := []int{root}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[strconv.Itoa(tree[i])]...)
	}
	return tree
}

// cpuTime is the user and system time of root and its descendants, past and present.
func cpuTime(root int) (total time.Duration) {
	for _, pid := range processTree(root) {
		if f := stat(pid); len(f) > 14 {
			for _, field := range f[11:15] { // utime, stime, cutime, cstime
				n, _ := strconv.Atoi(field)
				total += time.Duration(n) * tick
			}
		}
	}
	return total
}

// coresBusy waits, then measures how many cores root and its descendants use.
func coresBusy(root int, wait, window time.Duration) float64 {
	time.Sleep(wait)
	before, begin := cpuTime(root), time.Now()
	time.Sleep(window)
	return max(cpuTime(root)-before, tick).Seconds() / time.Since(begin).Seconds()
}

// foreignCPU is a clock that advances while anything but this process and the
// children it has waited for uses a core.
func foreignCPU() time.Duration {
	data, _ := os.ReadFile("/proc/stat")
	var user, nice, system, idle, iowait, irq, softirq, steal int64
	if _, err := fmt.Sscanf(string(data), "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &iowait, &irq, &softirq, &steal); err != nil {
		return 0
	}
	busy := time.Duration(user+nice+system+irq+softirq+steal) * tick
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) != nil {
			continue
		}
		busy -= time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return busy
}

// procMB reads a "key: N kB" line of a file in /proc/PID.
func procMB(pid int, file, key string) float64 {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), "\n"+key+":")
	var kB float64
	if _, err := fmt.Sscan(rest, &kB); err != nil {
		return 0 // The process has gone.
	}
	return kB / 1024
}

// peakRSS is the high-water mark, in MB, of the largest process under root.
func peakRSS(root int) (peak float64) {
	for _, pid := range processTree(root) {
		peak = max(peak, procMB(pid, "status", "VmHWM"))
	}
	return peak
}

// memoryMB is resident memory with pages that the processes share counted once.
func memoryMB(root int) (total float64) {
	for _, pid := range processTree(root) {
		total += procMB(pid, "smaps_rollup", "Pss")
	}
	return total
}

// watchMemory samples the server until the returned function is called, which
// gives the peak in MB. The peak is exact for a server that is one process.
// Sampling costs CPU: do it often only where nothing is timed.
func (s *server) watchMemory(every time.Duration) (peak func() float64) {
	done, highest := make(chan struct{}), make(chan float64, 1)
	pid := s.cmd.Process.Pid
	go func() {
		for most := 0.0; ; {
			select {
			case <-time.After(every):
				most = max(most, memoryMB(pid))
			case <-done:
				highest <- max(most, memoryMB(pid), peakRSS(pid))
				return
			}
		}
	}()
	return sync.OnceValue(func() float64 { close(done); return <-highest })
}

// diskMB is the space the data directory takes after a checkpoint, without
// the log: a top-level folder named pg_wal or wal.
func (s *server) diskMB() (float64, error) {
	if _, err := s.exec("CHECKPOINT"); err != nil {
		return 0, err
	}
	var bytes int64
	err := filepath.WalkDir(s.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil // It was removed meanwhile.
		}
		if d.IsDir() && (path == filepath.Join(s.dir, "pg_wal") || path == filepath.Join(s.dir, "wal")) {
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil {
			bytes += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return nil
	})
	return float64(bytes) / mb, err
}
