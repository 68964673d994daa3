package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"os/exec"
	"path"
	"reflect"
	"slices"
	"strings"
)

// An opinion is what a language's own parser makes of a file.
type opinion struct {
	Valid       bool         `json:"valid"`
	Definitions []definition `json:"definitions"`
	// Top is the tree of what lies outside the definitions.
	Top string `json:"top"`
}

type definition struct {
	Name    string `json:"name"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Tree is its syntax without positions or comments.
	Tree string `json:"tree"`
}

// tree returns that of the definition with a name among some lines, or of the top level for no name.
func (o opinion) tree(name string, first, last int) string {
	if name == "" {
		return o.Top
	}
	for _, d := range o.Definitions {
		if d.Name == name && first <= d.Line && d.Line <= last {
			return d.Tree
		}
	}
	return ""
}

func hasOracle(file string) bool { return path.Ext(file) == ".go" || path.Ext(file) == ".py" }

func (r *run) consult(rev, file string) (opinion, error) {
	source, err := r.output("git", "cat-file", "blob", rev+":"+file)
	switch {
	case err != nil:
		return opinion{}, err
	case path.Ext(file) == ".go":
		return consultGo(source), nil
	}
	return r.python.consult(source)
}

// consultGo takes for definitions all functions and types, and the constants and variables of the package.
func consultGo(source []byte) opinion {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return opinion{}
	}
	g := goOracle{positions: positions}
	g.search("", file)
	return opinion{Valid: true, Definitions: g.found, Top: file.Name.Name + dump(reflect.ValueOf(file.Imports))}
}

type goOracle struct {
	positions *token.FileSet
	found     []definition
}

// search finds the definitions under a node. Holder is the qualified name of the one that they are in, and a dot.
func (g *goOracle) search(holder string, root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node == root {
				return true
			}
			g.search(g.define(receiver(node), node.Name, node, node.End()), node)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				end := spec.End()
				if len(node.Specs) == 1 {
					end = node.End()
				}
				g.spec(holder, spec, end)
			}
		default:
			return true
		}
		return false
	})
}

func (g *goOracle) spec(holder string, spec ast.Spec, end token.Pos) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		holder = g.define(holder, spec.Name, spec, end)
	case *ast.ValueSpec:
		if holder == "" {
			for _, name := range slices.Backward(spec.Names) {
				holder = g.define("", name, spec, end)
			}
		}
	}
	g.search(holder, spec)
}

// define records a definition, and returns it as a holder.
func (g *goOracle) define(holder string, name *ast.Ident, node ast.Node, end token.Pos) string {
	line := func(p token.Pos) int { return g.positions.PositionFor(p, false).Line }
	g.found = append(g.found, definition{holder + name.Name, line(name.Pos()), line(end - 1), dump(reflect.ValueOf(node))})
	return holder + name.Name + "."
}

// receiver returns a method's type and a dot.
func receiver(f *ast.FuncDecl) (name string) {
	if f.Recv != nil && len(f.Recv.List) > 0 {
		ast.Inspect(f.Recv.List[0].Type, func(node ast.Node) bool {
			if ident, ok := node.(*ast.Ident); ok && name == "" {
				name = ident.Name + "."
			}
			return true
		})
	}
	return name
}

// dump writes out a tree. Of a position it keeps whether there is one, which is how go/ast records some tokens.
func dump(v reflect.Value) string {
	var parts []string
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[token.Pos]():
		return fmt.Sprint(v.Int() != 0)
	case kind == reflect.Pointer || kind == reflect.Interface:
		if v.IsNil() {
			return "nil"
		}
		return dump(v.Elem())
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			parts = append(parts, dump(field))
		}
	case kind == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	return v.Type().Name() + "(" + strings.Join(parts, ",") + ")"
}

//go:embed oracle.py
var pythonOracle string

// A python is the helper process, which is started when it is first needed.
type python struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
}

func (p *python) consult(source []byte) (o opinion, err error) {
	if p.cmd == nil {
		if err := p.start(); err != nil {
			return o, fmt.Errorf("cannot start python3: %w", err)
		}
	}
	if err = json.NewEncoder(p.in).Encode(source); err == nil {
		err = p.out.Decode(&o)
	}
	return o, err
}

func (p *python) start() (err error) {
	cmd := exec.Command("python3", "-I", "-W", "ignore", "-c", pythonOracle)
	cmd.Stderr = os.Stderr
	if p.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.out = cmd, json.NewDecoder(out)
	return nil
}

func (p *python) stop() {
	if p.cmd != nil {
		p.in.Close()
		_ = p.cmd.Wait() // a failure has shown in the answers
	}
}
