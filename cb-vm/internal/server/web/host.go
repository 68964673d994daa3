package web

import (
	"io"
	"log/slog"
	"net/http"

	"code-browser/lib/rest"
)

func (s *Server) health(w http.ResponseWriter, _ Call) error {
	if err := s.fleet.Store.Check(); err != nil {
		slog.Error("cannot read the state", "error", err)
		return rest.Unavailable.Errorf("the server cannot read its state; see its log")
	}
	return Reply(w, http.StatusOK, rest.Health{Status: "ok"})
}

func (s *Server) host(w http.ResponseWriter, _ Call) error {
	return Reply(w, http.StatusOK, s.fleet.Host())
}

func describe(w http.ResponseWriter, _ Call) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = io.WriteString(w, rest.OpenAPI) // fails only if the client has gone
	return nil
}
