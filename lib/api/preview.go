package api

import "code-browser/lib/wire"

// MaxPorts is how many listening ports of one sandbox are listed, and how many of its ports can have previews.
const MaxPorts = 64

// The methods of cb-vm that show a sandbox's web pages in the user's browser.
var (
	// VMPorts sends a sandbox's ports at once, and again when they change, until it stops. Watching does not keep it
	// from being idle.
	VMPorts = wire.Stream[SandboxParams, SandboxPorts, wire.None]{Name: "vm.ports"}
	// VMPreview returns the address of a port's preview, which is the same for as long as the sandbox lasts.
	VMPreview = wire.Unary[VMDialParams, Preview]{Name: "vm.preview", Retry: true}

	// VMOfferPreviews lets the next two methods, which take no token, find the lease's sandboxes. It gives away
	// nothing else, and the holder sees each preview in VMPorts.
	VMOfferPreviews = wire.Unary[VMOfferPreviewsParams, wire.None]{Name: "vm.offer-previews", Retry: true}
	// VMOffers lists a repository's ready sandboxes whose previews are on offer, in order of ID.
	VMOffers = wire.Stream[VMOffersParams, PreviewOffer, wire.None]{Name: "vm.offers", Retry: true}
	// VMPreviewOffered is VMPreview for one of those.
	VMPreviewOffered = wire.Unary[VMPreviewOfferedParams, Preview]{Name: "vm.preview-offered", Retry: true}
)

// SandboxPorts are those that listen, have a preview or are forwarded by the devcontainer, in order of number.
type SandboxPorts struct {
	Ports []SandboxPort `json:"ports"`
	// Cut is set if more than MaxPorts listen.
	Cut bool `json:"cut,omitempty"`
}

// A SandboxPort is a TCP port on a sandbox's loopback.
type SandboxPort struct {
	Port      uint16 `json:"port"`
	Listening bool   `json:"listening"`
	// Process names the program that listens, if that is known. It is foreign text.
	Process string `json:"process,omitempty"`
	// Forwarded is set if the devcontainer's forwardPorts names it.
	Forwarded bool `json:"forwarded,omitempty"`
	// URL is empty until a preview has been asked for.
	URL string `json:"url,omitempty"`
}

// A Preview leads a browser to one port of one sandbox.
type Preview struct {
	Port uint16 `json:"port"`
	// URL has the path "/". Whoever knows it, on this machine, can use the preview.
	URL     string `json:"url"`
	Sandbox string `json:"sandbox"`
	Commit  string `json:"commit"`
}

// VMOfferPreviewsParams are the parameters of VMOfferPreviews.
type VMOfferPreviewsParams struct {
	Token string `json:"token"`
	// Holder tells the user whose the sandboxes are, such as "a window".
	Holder string `json:"holder"`
}

// VMOffersParams are the parameters of VMOffers.
type VMOffersParams struct {
	Repo Path `json:"repo"`
	// Rev, if it is set, leaves out the sandboxes of other commits.
	Rev string `json:"rev,omitempty"`
}

// A PreviewOffer is a sandbox that can be previewed without its lease's token.
type PreviewOffer struct {
	Sandbox string `json:"sandbox"`
	Commit  string `json:"commit"`
	Holder  string `json:"holder"`
	SandboxPorts
}

// VMPreviewOfferedParams are the parameters of VMPreviewOffered.
type VMPreviewOfferedParams struct {
	Sandbox string `json:"sandbox"`
	Port    uint16 `json:"port"`
}
