; What JavaScript and TypeScript share.

; Definitions

[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @def.function
(class_declaration name: (_) @name) @def.class
(class_body (method_definition name: (_) @name) @def.method)
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @def.field
(program [
  (lexical_declaration "const" (variable_declarator name: (identifier) @name value: (_) @body) @def.constant)
  (lexical_declaration "let" (variable_declarator name: (identifier) @name) @def.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @def.variable)])
(export_statement [
  (lexical_declaration "const" (variable_declarator name: (identifier) @name) @def.constant)
  (lexical_declaration "let" (variable_declarator name: (identifier) @name) @def.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @def.variable)])
(variable_declarator name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @def.function
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @def.class
(variable_declarator value: (object (method_definition name: (_) @name) @def.method))
(export_statement "default" @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.function
(export_statement "default" @name value: (class body: (_) @body)) @def.class
(program (expression_statement (assignment_expression left: (member_expression property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @def.function)
(expression_statement (call_expression
  function: [(identifier) @test (member_expression object: (identifier) @test)]
  arguments: (arguments . (string) @name [(arrow_function body: (_) @body) (function_expression body: (_) @body)] .))
  (#any-of? @test "describe" "it" "test" "suite")) @def.test

; Form

[(export_statement) (lexical_declaration) (variable_declaration)] @form.wrapper
(decorator) @form.attribute
[(regex) (glimmer_template) (string_fragment) (escape_sequence)] @form.verbatim
(string) @form.quoted
(number) @form.number
(template_string) @form.woven
[(arguments) (formal_parameters) (array) (array_pattern) (object) (object_pattern) (named_imports) (export_clause)] @form.list
";" @form.optional
(empty_statement ";" @form.opaque)
(new_expression arguments: (arguments) @form.optional (#any-of? @form.optional "()"))
[(call_expression function: (new_expression arguments: (_) @form.opaque)) (member_expression object: (new_expression arguments: (_) @form.opaque))
 (subscript_expression object: (new_expression arguments: (_) @form.opaque))]

; A line break after any of these ends the statement, whatever the grammar makes of it.
["return" "throw" "yield" "break" "continue" "async" "await"] @form.tight
[(update_expression argument: (_) @form.tight) (arrow_function [(identifier) (formal_parameters)] @form.tight . "=>")]
[(program) (statement_block) (class_body) (switch_body) (switch_case) (switch_default)] @form.statements

; Parentheses go where they hold a whole expression, and between operators whose precedence the tree shows.
[(variable_declarator value: (parenthesized_expression) @form.transparent)
 (assignment_expression right: (parenthesized_expression) @form.transparent)
 (augmented_assignment_expression right: (parenthesized_expression) @form.transparent)
 (return_statement (parenthesized_expression) @form.transparent)
 (throw_statement (parenthesized_expression) @form.transparent)
 (arrow_function body: (parenthesized_expression) @form.transparent)
 (arguments (parenthesized_expression) @form.transparent)
 (array (parenthesized_expression) @form.transparent)
 (pair value: (parenthesized_expression) @form.transparent)
 (spread_element (parenthesized_expression) @form.transparent)
 (ternary_expression (parenthesized_expression) @form.transparent)
 (parenthesized_expression (parenthesized_expression) @form.transparent)
 (binary_expression (parenthesized_expression [(binary_expression) (await_expression) (call_expression) (identifier)]) @form.transparent)]
[(arrow_function body: (parenthesized_expression (object)) @form.opaque)
 (ternary_expression condition: (parenthesized_expression [(arrow_function) (yield_expression) (assignment_expression)]) @form.opaque)]

((comment) @form.directive (#contains? @form.directive
  "@ts-" "@jsx" "@flow" "__PURE__" "__NO_SIDE_EFFECTS__" "eslint" "prettier-ignore" "biome-ignore" "deno-lint" "tslint:" "istanbul ignore"
  "c8 ignore" "v8 ignore" "webpack" "@vite" "sourceMappingURL" "sourceURL" "/// <" "///<" "@jest-environment" "@ngInject" "$Flow" "/*:" "/* GraphQL"))
[(html_comment) (hash_bang_line)] @form.directive
; The grammar reads these without their parentheses or with their comma, and the language does not.
[(binary_expression (parenthesized_expression (binary_expression operator: "??")) @form.opaque)
 (binary_expression left: (parenthesized_expression (binary_expression)) @form.opaque operator: "??")
 (binary_expression operator: "??" right: (parenthesized_expression (binary_expression)) @form.opaque)
 (binary_expression left: (parenthesized_expression) @form.opaque operator: "**")
 (parenthesized_expression (binary_expression operator: "in")) @form.opaque]
[(array_pattern (rest_pattern) . "," @form.opaque) (object_pattern (rest_pattern) . "," @form.opaque)]
(formal_parameters (_) @rest . "," @form.opaque (#match? @rest "^\\.\\.\\."))

; Names

[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @use.word
(member_expression object: (_) @from property: (_) @use.member)
[(pair key: (_) @use.member) (pair_pattern key: (_) @use.member)]
[(function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function) (method_definition)
 (for_statement) (for_in_statement) (catch_clause) (statement_block)] @use.scope
[(variable_declarator name: (identifier) @use.binding)
 (variable_declarator name: (identifier) @use.binding value: (new_expression constructor: (_) @type))
 (arrow_function parameter: (_) @use.binding) (catch_clause parameter: (identifier) @use.binding)
 (for_in_statement kind: _ left: (identifier) @use.binding)
 (array_pattern (identifier) @use.binding) (rest_pattern (identifier) @use.binding) (pair_pattern value: (identifier) @use.binding)
 (assignment_pattern left: (identifier) @use.binding) (shorthand_property_identifier_pattern) @use.binding]
(import_statement (import_clause [
  (identifier) @alias
  (namespace_import (identifier) @alias)
  (named_imports [(import_specifier name: (_) @name !alias) (import_specifier name: (_) @name alias: (_) @alias)])]) source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @name)) source: (_) @import.module)
(variable_declarator name: [(identifier) @alias (object_pattern (shorthand_property_identifier_pattern) @name)]
  value: (call_expression function: (identifier) @require arguments: (_ (string) @import.module)) (#any-of? @require "require"))

; Colours

[(string) (template_string) (regex)] @colour.string
(template_substitution) @colour.plain
(template_substitution ["${" "}"] @colour.escape)
(escape_sequence) @colour.escape
(number) @colour.number
[(true) (false) (null) (undefined)] @colour.constant
[(this) (super)] @colour.builtin
(hash_bang_line) @colour.comment
[(function_declaration name: (_) @colour.function) (generator_function_declaration name: (_) @colour.function)
 (function_expression name: (_) @colour.function) (method_definition name: (_) @colour.function)
 (variable_declarator name: (identifier) @colour.function value: [(arrow_function) (function_expression)])]
(call_expression function: [(identifier) @colour.function (member_expression property: (_) @colour.function)])
[(class_declaration name: (_) @colour.type) (new_expression constructor: (identifier) @colour.type)]
(decorator "@" @colour.attribute [(identifier) @colour.attribute (call_expression function: (_) @colour.attribute)])
