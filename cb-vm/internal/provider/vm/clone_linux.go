package vm

import "errors"

// reflink is for the Virtualization framework.
func reflink(string, stack) (stack, error) { return nil, errors.ErrUnsupported }
