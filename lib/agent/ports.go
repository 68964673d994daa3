package agent

import "code-browser/lib/wire"

// Ports lists the TCP ports on which Dial would find a listener, in order of number, without the proxy's.
var Ports = wire.Unary[wire.None, []Port]{Name: "agent.ports"}

// A Port is one that something listens on.
type Port struct {
	Port uint16 `json:"port"`
	// Process is the name of the program, if that can be found.
	Process string `json:"process,omitempty"`
}
