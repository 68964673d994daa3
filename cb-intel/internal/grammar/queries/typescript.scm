; Definitions

(function_signature name: (_) @name) @def.function
(abstract_class_declaration name: (_) @name) @def.class
(interface_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
(type_alias_declaration name: (_) @name value: (_) @body) @def.type
[(internal_module name: (_) @name) (module name: (_) @name)] @def.module
(class_body [(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @def.method)
[(public_field_definition name: (_) @name) (enum_assignment name: (_) @name)] @def.field
(public_field_definition name: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
(enum_body name: (_) @name @def.field)
[(interface_body [(property_signature name: (_) @name) (method_signature name: (_) @name)] @def.field)
 (object_type [(property_signature name: (_) @name) (method_signature name: (_) @name)] @def.field)]

; Form

[(ambient_declaration) (expression_statement (internal_module))] @form.wrapper
(template_literal_type) @form.verbatim
[(type_parameters) (type_arguments) (tuple_type) (enum_body)] @form.list
[(interface_body "," @form.optional) (object_type "," @form.optional)]
[(interface_body) (object_type)] @form.statements
[(interface_body . ["," ";"] @form.opaque) (object_type . ["," ";"] @form.opaque)]
(arrow_function parameters: (formal_parameters . (required_parameter . (identifier) .) @form.transparent .) @form.transparent)
[(union_type . "|" @form.optional . (_) .) (intersection_type . "&" @form.optional . (_) .)] @form.transparent
[(type_alias_declaration value: (parenthesized_type) @form.transparent) (type_annotation (parenthesized_type) @form.transparent)
 (conditional_type consequence: (parenthesized_type) @form.transparent) (conditional_type alternative: (parenthesized_type) @form.transparent)
 (union_type (parenthesized_type (intersection_type)) @form.transparent)
 (as_expression . (parenthesized_expression (await_expression)) @form.transparent)
 (public_field_definition value: (parenthesized_expression) @form.transparent)]
["type" "namespace" "module" "declare" "abstract" "interface" "readonly" "static" "asserts" "using" "accessor" (override_modifier)] @form.tight
[(non_null_expression (_) @form.tight) (as_expression . (_) @form.tight) (satisfies_expression . (_) @form.tight)
 (type_predicate name: (_) @form.tight) (array_type (_) @form.tight) (lookup_type . (_) @form.tight) (accessibility_modifier) @form.tight]
(class_body (public_field_definition) @field . ";" @form.opaque (#match? @field "\\b(get|set|static|async)$"))
([(interface_body (property_signature) @field . ["," ";"] @form.opaque) (object_type (property_signature) @field . ["," ";"] @form.opaque)]
  (#any-of? @field "get" "set"))
(generic_type name: (_) @form.tight)
; These may be read as type arguments, as the parameters of an arrow function, or as a tag.
[(binary_expression (parenthesized_expression (binary_expression operator: "<")) @form.opaque)
 (ternary_expression consequence: (parenthesized_expression) @form.opaque alternative: (arrow_function))
 (arrow_function type_parameters: (type_parameters . (_) . "," @form.opaque .))]

; Names

(type_identifier) @use.word
(nested_type_identifier module: (_) @from name: (_) @use.member)
[(function_signature) (method_signature) (abstract_method_signature) (function_type) (call_signature) (construct_signature)] @use.scope
[(required_parameter pattern: (identifier) @use.binding) (required_parameter pattern: (identifier) @use.binding type: (_) @type)
 (optional_parameter pattern: (identifier) @use.binding) (optional_parameter pattern: (identifier) @use.binding type: (_) @type)
 (variable_declarator name: (identifier) @use.binding type: (_) @type)]

; Colours

[(type_identifier) (predefined_type)] @colour.type
(template_literal_type) @colour.string
[(function_signature name: (_) @colour.function) (method_signature name: (_) @colour.function)]
