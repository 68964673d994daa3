package web

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"code-browser/lib/rest"
)

func (s *Server) list(w http.ResponseWriter, c Call) error {
	mode := rest.Mode(c.URL.Query().Get("mode"))
	if mode != "" && mode != rest.ModeSandbox && mode != rest.ModeBox {
		return rest.Invalid.Errorf("%.40q is no mode; give %s or %s", mode, rest.ModeSandbox, rest.ModeBox)
	}
	found := []rest.Sandbox{}
	for _, r := range s.fleet.Records() {
		if r.Owner == c.Owner && (mode == "" || r.Mode == mode) {
			found = append(found, r.Sandbox)
		}
	}
	return Reply(w, http.StatusOK, found)
}

func (s *Server) create(w http.ResponseWriter, c Call) error {
	request, err := Decode[rest.CreateSandbox](w, c)
	if err != nil {
		return err
	}
	r, err := s.fleet.Create(c.Context(), c.Owner, request)
	if err != nil {
		return err
	}
	w.Header().Set("Location", rest.SandboxPath(r.ID))
	return Reply(w, http.StatusCreated, r.Sandbox)
}

// Patience returns a context that ends after the seconds that the query's wait gives, and so at once without that.
func Patience(c Call) (context.Context, context.CancelFunc, error) {
	seconds, err := strconv.Atoi(cmp.Or(c.URL.Query().Get("wait"), "0"))
	if most := int(rest.MaxWait.Seconds()); err != nil || seconds < 0 || seconds > most {
		return nil, nil, rest.Invalid.Errorf("wait takes a number of seconds from 0 to %d", most)
	}
	ctx, cancel := context.WithTimeout(c.Context(), time.Duration(seconds)*time.Second)
	return ctx, cancel, nil
}

func (s *Server) get(w http.ResponseWriter, c Call) error {
	ctx, cancel, err := Patience(c)
	if err != nil {
		return err
	}
	defer cancel()
	r, err := s.fleet.Await(ctx, c.Owner, c.PathValue("sandbox"))
	if err = cmp.Or(err, c.Context().Err()); err != nil {
		return err
	}
	return Reply(w, http.StatusOK, r.Sandbox)
}

func (s *Server) change(w http.ResponseWriter, c Call) error {
	change, err := Decode[rest.ChangeSandbox](w, c)
	if err != nil {
		return err
	}
	r, err := s.fleet.Change(c.Owner, c.PathValue("sandbox"), change)
	if err != nil {
		return err
	}
	return Reply(w, http.StatusAccepted, r.Sandbox)
}
