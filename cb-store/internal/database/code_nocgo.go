//go:build !cgo

package database

// Without cgo the driver has no error type and refuses to open anything. Such a build is still how the code is
// type-checked for another system.
func resultCode(err error) (code int, cause error) { return 0, err }
