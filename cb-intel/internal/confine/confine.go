// Package confine takes from a process the power to do anything but compute, and use the pipes that it already has.
//
// Each system's Process does so for good, or fails, in which case the caller must not go on to read foreign bytes.
package confine

// MaxMemory is how many bytes a confined process may hold.
const MaxMemory = 768 << 20
