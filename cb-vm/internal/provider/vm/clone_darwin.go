package vm

import "golang.org/x/sys/unix"

// reflink is the cloner for a hypervisor that reads only raw disks. Its templates therefore have one layer.
func reflink(dir string, template stack, _ bool) (stack, error) {
	made := layerPath(dir, 0)
	return stack{made}, unix.Clonefile(template[0], made, unix.CLONE_NOFOLLOW)
}
