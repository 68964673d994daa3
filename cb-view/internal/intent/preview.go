package intent

// Preview opens a port of one of the window's sandboxes in a browser, or copies the address that would.
type Preview struct {
	Sandbox string
	Port    uint16
	// Path is empty, or what follows the first slash of an address.
	Path string
	Copy bool
}

// ShowContainerLog opens a tab on the log of the container of this image, or of the devcontainer if it is empty.
type ShowContainerLog string

func (Preview) intent()          {}
func (ShowContainerLog) intent() {}
