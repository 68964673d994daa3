; Definitions

(function_definition name: (_) @name) @def.function
(class_definition name: (_) @name) @def.class
(type_alias_statement . (type (_) @name)) @def.type
(module (expression_statement . (assignment left: (identifier) @name) .) @def.variable)
(class_definition body: (_ (expression_statement (assignment left: (identifier) @name) @def.field)))
(assignment left: (attribute object: (identifier) @self attribute: (_) @name) (#any-of? @self "self")) @def.field

; Form

(decorated_definition) @form.wrapper @form.statements
(decorator) @form.attribute
(generic_type) @form.shell
(module) @form.statements
(block) @form.statements @form.block
(string) @form.quoted
[(integer) (float)] @form.number
[(line_continuation) ";"] @form.optional

[(argument_list) (parameters) (lambda_parameters) (list) (set) (dictionary) (list_pattern) (dict_pattern) (class_pattern)
 (import_from_statement "(") (future_import_statement "(")] @form.list
[(tuple) (tuple_pattern) (expression_list) (pattern_list) (subscript) (type_parameter) (with_clause "(")] @form.tuple
[(import_from_statement ["(" ")"] @form.optional) (future_import_statement ["(" ")"] @form.optional) (with_clause ["(" ")"] @form.optional)]
(class_definition superclasses: (argument_list) @form.optional (#any-of? @form.optional "()"))

; Parentheses go only where they hold a whole expression, so that nothing rests on the grammar's idea of precedence.
[(assignment right: (parenthesized_expression) @form.transparent)
 (augmented_assignment right: (parenthesized_expression) @form.transparent)
 (return_statement (parenthesized_expression) @form.transparent)
 (assert_statement (parenthesized_expression) @form.transparent)
 (expression_statement (parenthesized_expression) @form.transparent)
 (if_statement (parenthesized_expression) @form.transparent)
 (elif_clause (parenthesized_expression) @form.transparent)
 (while_statement (parenthesized_expression) @form.transparent)
 (for_statement right: (parenthesized_expression) @form.transparent)
 (except_clause (parenthesized_expression) @form.transparent)
 (with_item (parenthesized_expression) @form.transparent)
 (type (parenthesized_expression) @form.transparent)
 (argument_list (parenthesized_expression) @form.transparent)
 (keyword_argument (parenthesized_expression) @form.transparent)
 (default_parameter (parenthesized_expression) @form.transparent)
 (typed_default_parameter (parenthesized_expression) @form.transparent)
 (pair value: (parenthesized_expression) @form.transparent)
 (list (parenthesized_expression) @form.transparent)
 (tuple (parenthesized_expression) @form.transparent)
 (list_comprehension body: (parenthesized_expression) @form.transparent)
 (generator_expression body: (parenthesized_expression) @form.transparent)
 (parenthesized_expression (parenthesized_expression) @form.transparent)]
(parenthesized_expression [(named_expression) (yield) (list_splat)]) @form.opaque
[(assignment right: [(tuple (_)) (expression_list)] @form.sequence)
 (return_statement [(tuple (_)) (expression_list)] @form.sequence)
 (assignment left: [(tuple_pattern ",") (pattern_list)] @form.sequence)
 (for_statement left: [(tuple_pattern ",") (pattern_list)] @form.sequence)
 (for_in_clause left: [(tuple_pattern ",") (pattern_list)] @form.sequence)]

((comment) @form.directive
  (#match? @form.directive "^#(!|\\s*(type|pyright|mypy|pylint|ruff|flake8|isort|fmt|pragma|cython|distutils)\\s*:|\\s*///)"))
((comment) @form.directive (#contains? @form.directive "coding:" "coding=" "noqa" "NOQA" "nosec" "type: ignore"))

; Names

(identifier) @use.word
(attribute object: (_) @from attribute: (_) @use.member)
(keyword_argument name: (_) @use.member)
[(function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @use.scope
[(parameters (identifier) @use.assigned) (lambda_parameters (identifier) @use.assigned)
 (default_parameter name: (_) @use.assigned)
 (typed_parameter . (identifier) @use.assigned type: (_) @type)
 (typed_default_parameter name: (_) @use.assigned type: (_) @type)
 (list_splat_pattern (identifier) @use.assigned) (dictionary_splat_pattern (identifier) @use.assigned)
 (assignment left: (identifier) @use.assigned)
 (assignment left: (identifier) @use.assigned right: (call function: (_) @type))
 (pattern_list (identifier) @use.assigned) (tuple_pattern (identifier) @use.assigned)
 (for_statement left: (identifier) @use.assigned) (for_in_clause left: (identifier) @use.assigned)
 (as_pattern_target (identifier) @use.assigned) (named_expression name: (_) @use.assigned)]
(import_statement name: [(dotted_name) @import.module (aliased_import name: (_) @import.module alias: (_) @alias)])
(import_from_statement module_name: (_) @import.module
  [(dotted_name) @name (aliased_import name: (_) @name alias: (_) @alias) (wildcard_import) @name])

; Colours

(string) @colour.string
(interpolation) @colour.plain
(interpolation ["{" "}"] @colour.escape)
[(escape_sequence) (escape_interpolation) (type_conversion) (format_specifier)] @colour.escape
[(integer) (float)] @colour.number
[(true) (false) (none) (ellipsis)] @colour.constant
((identifier) @colour.builtin (#any-of? @colour.builtin "self" "cls"))
(function_definition name: (_) @colour.function)
(class_definition name: (_) @colour.type)
[(type (identifier) @colour.type) (generic_type (identifier) @colour.type)]
(call function: [(identifier) @colour.function (attribute attribute: (_) @colour.function)])
(decorator "@" @colour.attribute [(identifier) @colour.attribute (attribute) @colour.attribute (call function: (_) @colour.attribute)])
