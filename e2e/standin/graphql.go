package standin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// An object holds its fields by name: values, objects, lists of objects, or resolvers. Under isA it lists its types.
type object map[string]any

const isA = "__types"

// A resolver is a field that takes arguments. It fails by returning a problem.
type resolver = func(args) any

type args map[string]any

func (a args) text(name string) string { s, _ := a[name].(string); return s }

func (a args) number(name string) int {
	n, _ := strconv.Atoi(fmt.Sprint(a[name])) // a literal is an int64, and a variable a float64
	return n
}

// A problem is an entry of a reply's errors.
type problem struct {
	Type       string            `json:"type,omitempty"`
	Message    string            `json:"message"`
	Extensions map[string]string `json:"extensions,omitempty"`
}

func unprocessable(message string) problem { return problem{Type: "UNPROCESSABLE", Message: message} }

func notFound(id string) problem {
	return problem{Type: "NOT_FOUND", Message: "Could not resolve to a node with the global id of '" + id + "'"}
}

type reply struct {
	Data   any       `json:"data,omitempty"`
	Errors []problem `json:"errors,omitempty"`
}

type execution struct {
	*Server
	document  *ast.QueryDocument
	variables map[string]any
	problems  []problem
}

func (s *Server) execute(query string, variables map[string]any) reply {
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	if err == nil && s.Schema != nil {
		err = s.validate(query, variables)
	}
	if err != nil {
		s.wrong = append(s.wrong, fmt.Sprintf("%v, in %s with %v", err, query, variables))
		return reply{Errors: []problem{{Message: err.Error()}}}
	}
	if input, _ := variables["input"].(map[string]any); s.Old && input["subjectType"] != nil {
		return reply{Errors: []problem{{Message: "Variable $input of type AddPullRequestReviewThreadInput! was provided invalid value for subjectType"}}}
	} else if s.Old && strings.Contains(query, "subjectType") {
		return reply{Errors: []problem{{
			Message: "Field 'subjectType' doesn't exist on type 'PullRequestReviewThread'", Extensions: map[string]string{"code": "undefinedField"},
		}}}
	}
	e, operation, root := &execution{Server: s, document: document, variables: variables}, document.Operations[0], s.query()
	if operation.Operation == ast.Mutation {
		root = s.mutation()
	}
	data := e.complete(root, operation.SelectionSet)
	return reply{data, e.problems}
}

func (s *Server) validate(query string, variables map[string]any) error {
	document, problems := gqlparser.LoadQueryWithRules(s.Schema, query, nil)
	if problems != nil {
		return problems
	}
	// The validator takes whole numbers only in this form, and changes what it is given.
	encoded, _ := json.Marshal(variables)
	decoder, copied := json.NewDecoder(strings.NewReader(string(encoded))), map[string]any{}
	if decoder.UseNumber(); decoder.Decode(&copied) != nil {
		return fmt.Errorf("unreadable variables")
	}
	for name := range copied {
		if document.Operations[0].VariableDefinitions.ForName(name) == nil {
			return fmt.Errorf("the variable %s is not declared", name)
		}
	}
	_, err := validator.VariableValues(s.Schema, document.Operations[0], copied)
	return err
}

func (e *execution) complete(value any, selections ast.SelectionSet) any {
	switch value := value.(type) {
	case problem:
		e.problems = append(e.problems, value)
		return nil
	case []object:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = e.complete(item, selections)
		}
		return list
	case object:
		if value == nil {
			return nil
		}
		fields := map[string]any{}
		e.collect(fields, value, selections)
		return fields
	}
	return value
}

func (e *execution) collect(into map[string]any, from object, selections ast.SelectionSet) {
	spread := func(condition string, inner ast.SelectionSet) {
		if types, typed := from[isA].([]string); !typed || slices.Contains(types, condition) {
			e.collect(into, from, inner)
		}
	}
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			spread(selection.TypeCondition, selection.SelectionSet)
		case *ast.FragmentSpread:
			fragment := e.document.Fragments.ForName(selection.Name)
			spread(fragment.TypeCondition, fragment.SelectionSet)
		case *ast.Field:
			value, known := from[selection.Name]
			if !known {
				e.wrong = append(e.wrong, fmt.Sprintf("%v has no field %s", from[isA], selection.Name))
			}
			if resolve, ok := value.(resolver); ok {
				given := args{}
				for _, argument := range selection.Arguments {
					given[argument.Name], _ = argument.Value.Value(e.variables) // it has been parsed
				}
				value = resolve(given)
			}
			into[selection.Alias] = e.complete(value, selection.SelectionSet)
		}
	}
}

// paged returns a connection over some items.
func paged[T any](items []T, node func(T) object) resolver {
	return func(a args) any {
		first, start := a.number("first"), min(a.number("after"), len(items))
		if first < 1 || first > 100 {
			return problem{Type: "EXCESSIVE_PAGINATION", Message: "A page holds 1 to 100 records."}
		}
		end, nodes := min(start+first, len(items)), []object{}
		for _, item := range items[start:end] {
			nodes = append(nodes, node(item))
		}
		return object{"nodes": nodes, "pageInfo": object{"hasNextPage": end < len(items), "endCursor": strconv.Itoa(end)}}
	}
}

// orNull returns nil for a zero value.
func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}
