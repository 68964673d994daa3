(field_definition property: (_) @name) @def.field
(field_definition property: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method

(new_expression constructor: (new_expression arguments: (_) @form.opaque))
(arrow_function parameters: (formal_parameters . (identifier) .) @form.transparent)
; Without its semicolon, a field with one of these names is a modifier of the next member.
(class_body (field_definition) @field . ";" @form.opaque (#match? @field "\\b(get|set|static|async)$"))

(formal_parameters (identifier) @use.binding)
