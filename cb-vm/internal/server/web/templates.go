package web

import (
	"cmp"
	"net/http"
	"strconv"

	"code-browser/cb-vm/internal/server/templates"
	"code-browser/lib/rest"
)

type templateRoutes struct{ *templates.Catalogue }

// HandleTemplates adds the routes of a catalogue.
func (s *Server) HandleTemplates(catalogue *templates.Catalogue) {
	t := templateRoutes{catalogue}
	s.Handle("GET /v1/templates", t.list)
	s.Handle("GET /v1/templates/{template}", t.get)
	s.Handle("PUT /v1/templates/{template}", t.put)
	s.Handle("DELETE /v1/templates/{template}", t.remove)
	s.Handle("POST /v1/templates/{template}/builds", t.rebuild)
	s.Handle("GET /v1/templates/{template}/log", t.log)
}

func (t templateRoutes) list(w http.ResponseWriter, c Call) error {
	return Reply(w, http.StatusOK, t.List(c.Owner))
}

func (t templateRoutes) get(w http.ResponseWriter, c Call) error {
	ctx, cancel, err := Patience(c)
	if err != nil {
		return err
	}
	defer cancel()
	found, err := t.Await(ctx, c.Owner, c.PathValue("template"))
	if err = cmp.Or(err, c.Context().Err()); err != nil {
		return err
	}
	return Reply(w, http.StatusOK, found)
}

func (t templateRoutes) put(w http.ResponseWriter, c Call) error {
	recipe, err := Decode[*rest.Recipe](w, c)
	if err != nil {
		return err
	} else if recipe == nil {
		return rest.Invalid.Errorf("the body must hold the recipe, which replaces the template's; {} is one that installs nothing")
	}
	made, err := t.Put(c.Owner, c.PathValue("template"), *recipe)
	if err != nil {
		return err
	}
	if made.State == rest.TemplateBuilding {
		return Reply(w, http.StatusAccepted, made)
	}
	return Reply(w, http.StatusOK, made)
}

func (t templateRoutes) rebuild(w http.ResponseWriter, c Call) error {
	made, err := t.Rebuild(c.Owner, c.PathValue("template"))
	if err != nil {
		return err
	}
	return Reply(w, http.StatusAccepted, made)
}

func (t templateRoutes) remove(w http.ResponseWriter, c Call) error {
	was, err := t.Remove(c.Owner, c.PathValue("template"))
	if err != nil {
		return err
	}
	return Reply(w, http.StatusOK, was)
}

func (t templateRoutes) log(w http.ResponseWriter, c Call) error {
	offset, err := strconv.ParseInt(cmp.Or(c.URL.Query().Get("offset"), "0"), 10, 64)
	if err != nil || offset < 0 {
		return rest.Invalid.Errorf("offset takes a number of bytes from 0 up")
	}
	ctx, cancel, err := Patience(c)
	if err != nil {
		return err
	}
	defer cancel()
	part, err := t.Log(ctx, c.Owner, c.PathValue("template"), offset)
	if err = cmp.Or(err, c.Context().Err()); err != nil {
		return err
	}
	return Reply(w, http.StatusOK, part)
}
