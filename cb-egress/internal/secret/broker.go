package secret

import (
	"context"
	"errors"
	"fmt"
	"net"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Ask is Value for a credential that has a broker. Nothing is reused, since the answer depends on the request.
func (k *Key) Ask(ctx context.Context, access api.GitAccess) (header string, hide Mask, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	value, err := api.BrokerSecret.Call(ctx, &wire.Client{Dial: k.dialBroker}, access)
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil {
		err = k.remember(value)
	}
	switch {
	case wire.CodeOf(err) == wire.Denied:
		return "", k.mask(), err
	case err != nil:
		return "", k.mask(), fmt.Errorf("the credential %q has no secret: %w", k.Name, err)
	}
	return k.header(), k.mask(), nil
}

func (k *Key) dialBroker(ctx context.Context, _ string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", k.Broker)
	if err != nil {
		return nil, errors.New("its broker is not running") // the client reads this, so it holds no path
	}
	return conn, nil
}
