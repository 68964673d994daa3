; Definitions

(function_declaration name: (_) @name) @def.function
(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name) @def.method
[(type_spec name: (_) @name type: (_) @body) (type_alias name: (_) @name type: (_) @body)] @def.type
(type_spec name: (_) @name type: (struct_type) @body) @def.struct
(type_spec name: (_) @name type: (interface_type) @body) @def.interface
(source_file (const_declaration (const_spec name: (identifier) @name) @def.constant))
(source_file (var_declaration [
  (var_spec name: (identifier) @name) @def.variable
  (var_spec_list (var_spec name: (identifier) @name) @def.variable)]))
[(field_declaration name: (field_identifier) @name) (method_elem name: (_) @name)] @def.field

; Form

[(type_declaration) (const_declaration) (var_declaration) (var_spec_list)] @form.wrapper @form.group @form.statements
[(pointer_type) (parenthesized_type)] @form.shell
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @form.verbatim
[(argument_list) (parameter_list) (type_parameter_list) (type_arguments) (literal_value)] @form.list

; Go ends a statement at a line break after any of these, wherever that falls.
[(identifier) (field_identifier) (type_identifier) (package_identifier) (label_name) (blank_identifier)
 (int_literal) (float_literal) (imaginary_literal) (rune_literal) (interpreted_string_literal) (raw_string_literal)
 (nil) (true) (false) (iota) "break" "continue" "fallthrough" "return" "++" "--" ")" "]" "}"] @form.tight
[(source_file) (block) (field_declaration_list) (interface_type) (import_spec_list)] @form.statements
[(expression_case) (default_case) (type_case) (communication_case)] @form.statements @form.block
";" @form.optional
[(for_clause ";" @form.opaque) (if_statement ";" @form.opaque)
 (expression_switch_statement ";" @form.opaque) (type_switch_statement ";" @form.opaque)]

((comment) @form.directive
  (#match? @form.directive "^(//[a-z0-9]+:[a-z0-9]|/[/*]line |//(export|extern|sys|sysnb)\\s|//\\s*(\\+\\w|nolint|#nosec|Code generated|import \"))"))
((comment) @form.leading (#match? @form.leading "^//line "))
; An example runs only if this starts its last group of comments.
((comment) @form.sticky @form.preamble (#match? @form.sticky "^/[/*]\\s*(?i:(unordered )?output:)"))
((import_declaration) @form.preamble (#contains? @form.preamble "\"C\"" "`C`"))

; Names

[(identifier) (field_identifier) (type_identifier) (package_identifier) (label_name)] @use.word
(selector_expression operand: (_) @from field: (_) @use.member)
(qualified_type package: (_) @from name: (_) @use.member)
(composite_literal type: [(type_identifier) (qualified_type)] @from
  body: (_ (keyed_element . (literal_element (identifier) @use.member))))
[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (type_spec) (block)
 (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (default_case) (type_case) (communication_case)] @use.scope
[(parameter_declaration name: (identifier) @use.binding type: (_) @type)
 (variadic_parameter_declaration name: (_) @use.binding)
 (type_parameter_declaration name: (identifier) @use.binding)
 (type_switch_statement alias: (_ (identifier) @use.binding))]
[(short_var_declaration left: (_ (identifier) @use.assigned))
 (range_clause left: (_ (identifier) @use.binding) ":=")
 (receive_statement left: (_ (identifier) @use.binding) ":=")
 (var_spec name: (identifier) @use.binding)
 (var_spec name: (identifier) @use.binding type: (_) @type)
 (const_spec name: (identifier) @use.binding)] @declaration
(short_var_declaration left: (_ . (identifier) @use.assigned) right: (_ . [
  (composite_literal type: (_) @type)
  (unary_expression operand: (composite_literal type: (_) @type))
  (call_expression function: (_) @type)]))
[(import_spec !name path: (_) @import.module) (import_spec name: (_) @alias path: (_) @import.module)]

; Colours

(type_identifier) @colour.type
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @colour.string
(escape_sequence) @colour.escape
[(int_literal) (float_literal) (imaginary_literal)] @colour.number
[(nil) (true) (false) (iota)] @colour.constant
[(function_declaration name: (_) @colour.function) (method_declaration name: (_) @colour.function) (method_elem name: (_) @colour.function)]
(call_expression function: [(identifier) @colour.function (selector_expression field: (_) @colour.function)])
(call_expression function: (identifier) @colour.builtin
  (#any-of? @colour.builtin "append" "cap" "clear" "close" "copy" "delete" "len" "make" "max" "min" "new" "panic" "recover"))
((comment) @colour.attribute (#match? @colour.attribute "^//go:"))
