package provider

// Disks says what a machine writes on. The zero value is a blank scratch disk that dies with the machine.
type Disks struct {
	// Template holds the layers that a new scratch disk starts from, oldest first. Each was once the Machine.Top of the
	// same provider, and none is ever written.
	Template []string
	// Scratch is a folder that keeps the scratch disk from one machine to the next. Only the first needs the Template.
	Scratch string
	// Volume is a folder that keeps the home and the workspace. They start as copies of the Template's.
	Volume string
}

// A Top is the layer of a scratch disk that a machine writes.
type Top struct {
	// Path is a file or a directory.
	Path string
	// Whole is set if it does not need the template's layers under it.
	Whole bool
}
