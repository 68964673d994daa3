// Package api declares every method that cb's programs offer each other, once, for client and server alike.
//
// Method names and JSON field names are a contract: add to them, rename none. Lines and columns count from 1.
package api

// The services, by the names of their sockets. The program behind each but the supervisor is "cb-" and the name.
const (
	ServiceSupervisor = "cb"
	ServiceGit        = "git"
	ServiceIntel      = "intel"
	ServiceStore      = "store"
)

// Services lists what the supervisor starts on demand.
func Services() []string {
	return []string{ServiceGit, ServiceIntel, ServiceStore, ServiceEgress, ServiceVM, ServiceRegcache}
}
