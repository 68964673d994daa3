package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
)

const (
	// recheck is how often the token of a request that goes on is looked up again.
	recheck = time.Second
	// maxCalls bounds what one token has open. More are refused.
	maxCalls = 512
	// maxUploads bounds those of one token that are being unpacked. More wait for their turn.
	maxUploads = 2
)

// A share is what one token may have in progress.
type share struct{ calls, uploads *semaphore.Weighted }

func (s *Server) shareOf(owner state.Owner) share {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.shares[owner]; !known {
		s.shares[owner] = share{semaphore.NewWeighted(maxCalls), semaphore.NewWeighted(maxUploads)}
	}
	return s.shares[owner]
}

// guard also ends a call when its token is revoked.
func (s *Server) guard(h Handler) Handler {
	return func(w http.ResponseWriter, c Call) error {
		scheme, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
		secret = strings.TrimSpace(secret)
		token, known, err := s.fleet.Store.Authenticate(secret)
		if err != nil {
			return err
		}
		if !known || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", `Bearer realm="cb-vm"`)
			return rest.Unauthenticated.Errorf("the bearer token is missing, wrong or revoked; get one with cb-vm serve token create")
		}
		calls := s.shareOf(token.Owner).calls
		if !calls.TryAcquire(1) {
			return rest.OverLimit.Errorf("this token has %d requests and WebSockets open, which is the limit; close some", maxCalls)
		}
		defer calls.Release(1)
		ctx, cancel := context.WithCancelCause(c.Context())
		defer cancel(nil)
		defer time.AfterFunc(recheck, func() { s.watchToken(ctx, secret, cancel) }).Stop()
		return h(w, Call{c.WithContext(ctx), token.Owner})
	}
}

func (s *Server) watchToken(ctx context.Context, secret string, cancel context.CancelCauseFunc) {
	for tick := time.Tick(recheck); ctx.Err() == nil; <-tick {
		if _, known, err := s.fleet.Store.Authenticate(secret); !known && err == nil {
			cancel(rest.Unauthenticated.Errorf("the token has been revoked or rotated"))
		}
	}
}
