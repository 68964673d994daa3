package api

import "code-browser/lib/wire"

// ServiceRegcache is the registry cache.
const ServiceRegcache = "regcache"

// RegcacheSocket says where the cache serves HTTP. A request there has a registry as its Host, and a RegcacheVia header.
var RegcacheSocket = wire.Unary[wire.None, RegcacheAddress]{Name: "regcache.socket", Retry: true}

// RegcacheAddress is the result of RegcacheSocket.
type RegcacheAddress struct {
	Socket Path `json:"socket"`
}

// RegcacheVia is the header that names the Unix socket of the proxy through which the cache makes every connection for
// that request. The path is escaped as a segment of a URL is.
const RegcacheVia = "Cb-Via"
