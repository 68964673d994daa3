package vm

import "errors"

// reflink is for the Virtualization framework.
func reflink(string, stack, bool) (stack, error) { return nil, errors.ErrUnsupported }
