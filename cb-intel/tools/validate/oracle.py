"""Answers each line of input, a source file as base64 in JSON, with what Python's parser makes of it."""

import ast
import base64
import json
import sys
from collections.abc import Iterator
from typing import TypedDict


class Definition(TypedDict):
    name: str
    line: int
    end_line: int
    tree: str


class Opinion(TypedDict):
    valid: bool
    definitions: list[Definition]
    top: str


def defined_name(node: ast.AST, in_module: bool) -> str | None:
    """Functions and classes are definitions anywhere, and assignments to a name directly in the module."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.Assign(targets=[ast.Name(id=name), *_]) | ast.AnnAssign(target=ast.Name(id=name)) if in_module:
            return name
    return None


def definitions(parent: ast.AST, holder: str) -> Iterator[Definition]:
    for node in ast.iter_child_nodes(parent):
        name = defined_name(node, isinstance(parent, ast.Module))
        if name is not None and isinstance(node, ast.stmt):
            yield Definition(name=holder + name, line=node.lineno, end_line=node.end_lineno or 0, tree=ast.dump(node))
        yield from definitions(node, holder if name is None else f"{holder}{name}.")


class WithoutDefinitions(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        return self.generic_visit(node) if defined_name(node, False) is None else ast.Pass()


def consult(source: bytes) -> Opinion:
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError):
        return Opinion(valid=False, definitions=[], top="")
    found = list(definitions(module, ""))
    module.body = [node for node in module.body if defined_name(node, True) is None]
    return Opinion(valid=True, definitions=found, top=ast.dump(WithoutDefinitions().visit(module)))


for line in sys.stdin:
    print(json.dumps(consult(base64.b64decode(json.loads(line)))), flush=True)
