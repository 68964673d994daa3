; Definitions

[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @def.function
[(struct_item name: (_) @name) (union_item name: (_) @name)] @def.struct
(enum_item name: (_) @name) @def.enum
(trait_item name: (_) @name) @def.trait
(impl_item type: (_) @name) @def.impl
[(type_item name: (_) @name) (associated_type name: (_) @name)] @def.type
(mod_item name: (_) @name) @def.module
(macro_definition name: (_) @name) @def.macro
(const_item name: (_) @name) @def.constant
(static_item name: (_) @name) @def.variable
[(field_declaration name: (_) @name) (enum_variant name: (_) @name)] @def.field

; Form

(attribute_item) @form.attribute
[(line_comment inner: (_)) (block_comment inner: (_))] @form.heading
[(string_literal) (raw_string_literal) (char_literal) (lifetime) (label)] @form.verbatim
[(arguments) (parameters) (closure_parameters) (type_arguments) (type_parameters) (where_clause) (use_list) (array_expression)
 (field_declaration_list) (ordered_field_declaration_list) (field_initializer_list) (enum_variant_list)
 (struct_pattern) (tuple_struct_pattern) (slice_pattern)] @form.list
[(tuple_expression) (tuple_type) (tuple_pattern)] @form.tuple
; Any other macro may tell a trailing comma from none.
(macro_invocation macro: (_) @macro (token_tree) @form.list
  (#any-of? @macro "vec" "format" "print" "println" "eprint" "eprintln" "write" "writeln" "panic" "assert" "assert_eq" "assert_ne"))
(attribute (identifier) @attribute (token_tree) @form.list (#any-of? @attribute "derive"))
(match_arm "," @form.optional)
(or_pattern . "|" @form.optional . (_) .) @form.transparent

; Braces around the one expression of an arm or a closure come and go with the width of the line.
[(match_arm value: (block . (_) .) @form.transparent) (closure_expression !return_type body: (block . (_) .) @form.transparent)]
[(match_arm value: (block . (expression_statement) @form.transparent .))
 (closure_expression body: (block . (expression_statement) @form.transparent .))]
(block (expression_statement [(return_expression) (break_expression) (continue_expression)] ";" @form.optional) @form.transparent .)

(shebang) @form.directive
([(line_comment) (block_comment)] @form.directive (#contains? @form.directive "@generated" "cbindgen:" "//~" "//@"))
; An example in a doc comment is a test, whether it is fenced or indented.
([(line_comment) (block_comment)] @form.sticky @form.preamble (#match? @form.sticky "^/[/*][/*!](?s:.*(```|~~~| {4}|\\t))"))
; A macro is given doc comments, and this one the spaces too.
(token_tree [(line_comment) (block_comment)] @form.directive (#match? @form.directive "^/[/*][/*!]"))
(macro_invocation macro: (_) @macro (token_tree) @form.verbatim (#any-of? @macro "stringify"))

; Names

[(identifier) (field_identifier) (type_identifier) (shorthand_field_identifier)] @use.word
(field_expression value: (_) @from field: (_) @use.member)
[(scoped_identifier path: (_) @from name: (_) @use.member) (scoped_type_identifier path: (_) @from name: (_) @use.member)]
(struct_expression name: (_) @from body: (_ (field_initializer field: (_) @use.member)))
(token_tree (_) @from . ["." "::"] . (identifier) @use.member)
[(function_item) (function_signature_item) (closure_expression) (block) (match_arm) (for_expression) (if_expression) (while_expression)] @use.scope
([(parameter pattern: (identifier) @use.binding type: (_) @type) (closure_parameters (identifier) @use.binding)
 (for_expression pattern: (identifier) @use.binding) (tuple_pattern (identifier) @use.binding)
 (tuple_struct_pattern type: (_) (identifier) @use.binding) (field_pattern (shorthand_field_identifier) @use.binding)
 (ref_pattern (identifier) @use.binding) (mut_pattern (identifier) @use.binding) (reference_pattern (identifier) @use.binding)]
 (#match? @use.binding "^[a-z_]"))
[(let_declaration pattern: (identifier) @use.binding)
 (let_declaration pattern: (identifier) @use.binding type: (_) @type)
 (let_declaration pattern: (identifier) @use.binding !type value: [(call_expression function: (_) @type) (struct_expression name: (_) @type)])] @declaration
(use_declaration argument: (scoped_identifier path: (_) @import.module name: (_) @name))
(use_declaration argument: (use_as_clause path: (scoped_identifier path: (_) @import.module name: (_) @name) alias: (_) @alias))
(scoped_use_list path: (_) @import.module list: (_ [(identifier) @name (use_as_clause path: (identifier) @name alias: (_) @alias)]))
(use_list (scoped_identifier path: (_) @import.module name: (_) @name))
(use_wildcard (_) @import.module "*" @name)

; Colours

[(type_identifier) (primitive_type)] @colour.type
[(string_literal) (raw_string_literal) (char_literal)] @colour.string
(escape_sequence) @colour.escape
[(integer_literal) (float_literal)] @colour.number
(boolean_literal) @colour.constant
[(mutable_specifier) (crate) (super) "macro_rules!"] @colour.keyword
(self) @colour.builtin
[(attribute_item) (inner_attribute_item) (lifetime) (label) (metavariable)] @colour.attribute
(shebang) @colour.comment
[(function_item name: (_) @colour.function) (function_signature_item name: (_) @colour.function) (macro_definition name: (_) @colour.function)]
(call_expression function: [(identifier) @colour.function (field_expression field: (_) @colour.function) (scoped_identifier name: (_) @colour.function)])
(macro_invocation macro: (_) @colour.function "!" @colour.function)
