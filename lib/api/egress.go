package api

import (
	"time"

	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// ServiceEgress is the allow-list proxy.
const ServiceEgress = "egress"

// The methods of cb-egress.
var (
	// EgressCheck decides a target under the policy in force, without resolving it.
	EgressCheck = wire.Unary[EgressCheckParams, egress.Decision]{Name: "egress.check", Retry: true}
	// EgressWatch sends the latest events and then each new one. It fails with Limit if its reader falls far behind.
	EgressWatch = wire.Stream[EgressWatchParams, EgressEvent, wire.None]{Name: "egress.watch"}
	// EgressListen serves one client on a Unix socket until the call is cancelled, which also closes that client's
	// connections. Its one item says that the socket is ready.
	EgressListen = wire.Stream[EgressListenParams, wire.None, wire.None]{Name: "egress.listen"}
	// EgressGrant adds a credential until it expires or the call is cancelled. Its one item says that it is in force.
	EgressGrant = wire.Stream[EgressGrantParams, EgressGranted, wire.None]{Name: "egress.grant"}
)

// EgressCheckParams are the parameters of EgressCheck.
type EgressCheckParams struct {
	// Target is HOST or HOST:PORT.
	Target string `json:"target"`
	// Enforce decides by the rules alone, whatever the mode.
	Enforce bool `json:"enforce,omitempty"`
}

// EgressWatchParams are the parameters of EgressWatch.
type EgressWatchParams struct {
	// Client keeps only that client's events, if it is set.
	Client string `json:"client,omitempty"`
	// Once ends the call after the latest events.
	Once bool `json:"once,omitempty"`
}

// EgressListenParams are the parameters of EgressListen.
type EgressListenParams struct {
	// Client names whatever connects to the socket, in events and grants.
	Client string `json:"client"`
	Socket Path   `json:"socket"`
	// Learn names the package manager that the client runs, if it is set. While the packages preset is in use, the client
	// may then reach any public host, and each that it does reach joins that preset for good.
	Learn string `json:"learn,omitempty"`
	// Registries are those whose blobs and manifests the client gets through the registry cache, each NAME or NAME:PORT.
	// The client must trust authority.ForRegistries for them.
	Registries []string `json:"registries,omitempty"`
	// Rules take the place of the proxy's for this client, if they are set.
	Rules *EgressRules `json:"rules,omitempty"`
	// Credentials are this client's alone, and OwnCredentials keeps from it those that are for all clients.
	Credentials    []egress.Credential `json:"credentials,omitempty"`
	OwnCredentials bool                `json:"own_credentials,omitempty"`
}

// EgressRules are one client's. They add no private exception: the client has those of the proxy's that Allow names,
// or all of them with Inherit or in a mode that does not enforce.
type EgressRules struct {
	// Mode is enforce unless it is given, or is inherited.
	Mode egress.Mode `json:"mode,omitempty"`
	// Allow holds rules, and the HOST:PORT of private exceptions.
	Allow []string `json:"allow,omitempty"`
	// Inherit adds the proxy's own rules.
	Inherit bool `json:"inherit,omitempty"`
	// Capped allows only what the proxy's own rules allow too.
	Capped bool `json:"capped,omitempty"`
}

// BrokerSecret is what cb-egress asks on the socket of a credential's broker, for each request that git makes. An error
// is shown to the client, and the request goes no further.
var BrokerSecret = wire.Unary[GitAccess, string]{Name: "broker.secret", AnyBuild: true}

// GitAccess is what a request of git's would do to a repository.
type GitAccess struct {
	// Push is set for each request of a push. The first ones have no updates.
	Push    bool         `json:"push,omitempty"`
	Updates []PushUpdate `json:"updates,omitempty"`
	// Opaque is set if the push may do more than Updates says: it is signed, compressed or huge, or it has options.
	Opaque bool `json:"opaque,omitempty"`
}

// A PushUpdate moves a ref. An id of zeros stands for a ref that does not exist.
type PushUpdate struct {
	Ref string `json:"ref"`
	Old string `json:"old"`
	New string `json:"new"`
}

// EgressGrantParams are the parameters of EgressGrant.
type EgressGrantParams struct {
	// Client is the only one that gets the credential. If it is empty, all do.
	Client     string            `json:"client,omitempty"`
	Credential egress.Credential `json:"credential"`
}

// EgressGranted is the item of EgressGrant.
type EgressGranted struct {
	// CA is the certificate that the client must trust, as PEM. It permits only the hosts of that client's credentials.
	CA string `json:"ca"`
}

// An EgressKind says what an event is about.
type EgressKind string

// The kinds of event. Each decision is one EgressRequest or one EgressConnect.
const (
	EgressRequest EgressKind = "request" // an HTTP request has been answered or refused
	EgressConnect EgressKind = "connect" // a tunnel has been opened or refused
	EgressClose   EgressKind = "close"   // a tunnel has ended; its verdict is blocked if the rules cut it
)

// An EgressEvent is one line of the proxy's log. It never holds a path, a query or a header.
type EgressEvent struct {
	Time time.Time  `json:"time"`
	Kind EgressKind `json:"event"`
	// ID is shared by a tunnel's two events.
	ID      uint64         `json:"id"`
	Client  string         `json:"client"`
	Host    string         `json:"host"`
	Port    uint16         `json:"port"`
	Verdict egress.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	// Needs is the rule that would allow it. Private is set if that rule, or the one that did, is a private exception.
	Needs   string `json:"needs,omitempty"`
	Private bool   `json:"private,omitempty"`
	// Wider is the *.PARENT rule that would allow it too. There is none for a private host, or under a public suffix.
	Wider string `json:"wider,omitempty"`
	// Bytes counts what was relayed both ways, and Sent the client's share. A request's headers are not counted.
	Bytes int64 `json:"bytes"`
	Sent  int64 `json:"sent"`
	// Credential names the one that was added.
	Credential string `json:"credential,omitempty"`
	// Error says why something that was allowed failed.
	Error string `json:"error,omitempty"`
}
