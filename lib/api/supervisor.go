package api

import (
	"time"

	"code-browser/lib/wire"
)

// The supervisor's methods.
var (
	// Status describes the supervisor, its services and its leases.
	Status = wire.Unary[wire.None, SupervisorStatus]{Name: "cb.status", Retry: true, AnyBuild: true}
	// Stop ends the supervisor and its services.
	Stop = wire.Unary[StopParams, wire.None]{Name: "cb.stop", AnyBuild: true}
	// TakeLease keeps the supervisor running until the call is cancelled. Its one item says that the lease is held.
	TakeLease = wire.Stream[Lease, wire.None, wire.None]{Name: "cb.lease"}
)

// SupervisorStatus is the state of one profile's processes.
type SupervisorStatus struct {
	Profile  string          `json:"profile"`
	PID      int             `json:"pid"`
	Build    string          `json:"build"`
	Started  time.Time       `json:"started"`
	Services []ServiceStatus `json:"services"`
	Leases   []Lease         `json:"leases"`
}

// ServiceStatus is the state of one service.
type ServiceStatus struct {
	Name     string       `json:"name"`
	State    ServiceState `json:"state"`
	PID      int          `json:"pid,omitempty"`
	Restarts int          `json:"restarts"`
	Log      Path         `json:"log"`
}

// ServiceState says what a call to a service would meet.
type ServiceState string

// The states of a service.
const (
	ServiceIdle    ServiceState = "idle"    // starts on the next call
	ServiceRunning ServiceState = "running" // has a process
	ServiceFailed  ServiceState = "failed"  // crashed repeatedly; its socket answers unavailable
)

// A Lease says who needs the supervisor.
type Lease struct {
	Kind  string `json:"kind"` // "window" or "command"
	PID   int    `json:"pid"`
	Title string `json:"title"`
}

// StopParams are the parameters of Stop.
type StopParams struct {
	// IfIdle refuses, with a conflict that names the holders, while any lease is held.
	IfIdle bool `json:"if_idle,omitempty"`
}
