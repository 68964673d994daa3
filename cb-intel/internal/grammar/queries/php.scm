; Definitions

(function_definition name: (_) @name) @def.function
(method_declaration name: (_) @name) @def.method
(class_declaration name: (_) @name) @def.class
(interface_declaration name: (_) @name) @def.interface
(trait_declaration name: (_) @name) @def.trait
(enum_declaration name: (_) @name) @def.enum
(namespace_definition name: (_) @name body: (_)) @def.module
(const_element . (name) @name) @def.constant
[(property_element (variable_name (name) @name)) (property_promotion_parameter name: (_ (name) @name)) (enum_case name: (_) @name)] @def.field

; Form

(const_declaration) @form.wrapper
(attribute_list) @form.attribute
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (text_interpolation) (text) (qualified_name)] @form.verbatim
[(arguments) (formal_parameters) (array_creation_expression) (match_block)] @form.list
; Frameworks act on annotations in doc comments.
((comment) @form.directive (#match? @form.directive "\\?>|@[A-Z]|@(phpstan|psalm|test|dataProvider|depends|before|after)|phpcs:"))
; White space outside the tags is output, and what follows __halt_compiler is data.
[(php_tag) (text)] @form.leading
[(text_interpolation) (text)] @form.trailing
((program) @form.verbatim (#contains? @form.verbatim "__halt_compiler" "__HALT_COMPILER"))
((cast_expression) @form.verbatim (#match? @form.verbatim "^\\([^)]*\\n"))

; Names

(name) @use.word
[(member_call_expression object: (_) @from name: (_) @use.member) (member_access_expression object: (_) @from name: (_) @use.member)
 (nullsafe_member_call_expression object: (_) @from name: (_) @use.member) (scoped_call_expression scope: (_) @from name: (_) @use.member)
 (class_constant_access_expression . (_) @from (name) @use.member .)]
[(function_definition) (method_declaration)] @use.scope
[(simple_parameter name: (_ (name) @use.assigned)) (variadic_parameter name: (_ (name) @use.assigned))
 (assignment_expression left: (variable_name (name) @use.assigned))]
(namespace_use_clause (qualified_name (namespace_name_as_prefix) @import.module (name) @name))

; Colours

[(named_type) (primitive_type) (cast_type)] @colour.type
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression)] @colour.string
(escape_sequence) @colour.escape
(variable_name) @colour.tag
[(integer) (float)] @colour.number
[(boolean) (null)] @colour.constant
[(php_tag) "?>" (attribute_list)] @colour.attribute
[(class_declaration name: (_) @colour.type) (interface_declaration name: (_) @colour.type) (trait_declaration name: (_) @colour.type)
 (enum_declaration name: (_) @colour.type) (base_clause (name) @colour.type) (object_creation_expression (name) @colour.type)]
[(function_definition name: (_) @colour.function) (method_declaration name: (_) @colour.function)
 (function_call_expression function: (name) @colour.function) (member_call_expression name: (name) @colour.function)
 (scoped_call_expression name: (name) @colour.function)]
