; Definitions

[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @def.class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @def.interface
(enum_declaration name: (_) @name) @def.enum
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name) (compact_constructor_declaration name: (_) @name)
 (annotation_type_element_declaration name: (_) @name)] @def.method
[(field_declaration declarator: (_) @name) (constant_declaration declarator: (_) @name) (enum_constant name: (_) @name)] @def.field

; Form

[(annotation) (marker_annotation)] @form.attribute
(enum_body_declarations) @form.group
[(string_literal) (character_literal)] @form.verbatim
[(array_initializer) (element_value_array_initializer) (enum_body)] @form.list
; The compiler reads a Unicode escape even in a comment, which one for a line break then ends.
([(line_comment) (block_comment)] @form.directive
  (#contains? @form.directive "\\u" "NOSONAR" "NOPMD" "CHECKSTYLE" "noinspection" "@formatter:" "@deprecated"))

; Names

[(identifier) (type_identifier)] @use.word
[(method_invocation object: (_) @from name: (_) @use.member) (field_access object: (_) @from field: (_) @use.member)
 (scoped_type_identifier . (_) @from (_) @use.member .) (method_reference . (_) @from (identifier) @use.member .)]
[(method_declaration) (constructor_declaration) (lambda_expression) (block) (for_statement) (enhanced_for_statement)
 (catch_clause) (try_with_resources_statement)] @use.scope
[(formal_parameter type: (_) @type name: (_) @use.binding) (enhanced_for_statement type: (_) @type name: (_) @use.binding)
 (resource type: (_) @type name: (_) @use.binding) (catch_formal_parameter name: (_) @use.binding)
 (local_variable_declaration type: (_) @type declarator: (_ name: (_) @use.binding))
 (lambda_expression parameters: (identifier) @use.binding) (inferred_parameters (identifier) @use.binding)]
(import_declaration [(scoped_identifier scope: (_) @import.module name: (_) @name)] .)
(import_declaration (_) @import.module (asterisk) @name)

; Colours

[(type_identifier) (integral_type) (floating_point_type) (boolean_type) (void_type)] @colour.type
[(string_literal) (character_literal)] @colour.string
(escape_sequence) @colour.escape
[(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)
 (decimal_floating_point_literal) (hex_floating_point_literal)] @colour.number
[(true) (false) (null_literal)] @colour.constant
[(this) (super)] @colour.builtin
[(marker_annotation) @colour.attribute (annotation "@" @colour.attribute name: (_) @colour.attribute)]
[(class_declaration name: (_) @colour.type) (record_declaration name: (_) @colour.type)
 (interface_declaration name: (_) @colour.type) (enum_declaration name: (_) @colour.type)]
[(method_declaration name: (_) @colour.function) (constructor_declaration name: (_) @colour.function) (method_invocation name: (_) @colour.function)]
