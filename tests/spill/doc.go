// Package spill checks that queries give the same answers past work_mem as within it, and that
// their temporary files go away.
package spill
