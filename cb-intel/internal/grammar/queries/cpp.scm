(class_specifier name: (_) @name body: (_)) @def.class
(namespace_definition name: (_) @name) @def.module
[(alias_declaration name: (_) @name) (concept_definition name: (_) @name)] @def.type

(template_declaration) @form.wrapper
(reference_declarator) @form.shell
(raw_string_literal) @form.verbatim
(user_defined_literal) @form.verbatim

(namespace_identifier) @use.word
(qualified_identifier scope: (_) @from name: (_) @use.member)
[(lambda_expression) (for_range_loop) (catch_clause)] @use.scope
[(parameter_declaration type: (_) @type declarator: (reference_declarator (identifier) @use.binding))
 (for_range_loop declarator: [(identifier) @use.binding (reference_declarator (identifier) @use.binding)])]

(raw_string_literal) @colour.string
(auto) @colour.type
(this) @colour.builtin
[(function_declarator declarator: (qualified_identifier name: (identifier) @colour.function))
 (call_expression function: (qualified_identifier name: (identifier) @colour.function))]
