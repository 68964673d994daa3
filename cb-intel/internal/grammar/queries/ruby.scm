; Definitions

[(method name: (_) @name) (singleton_method name: (_) @name)] @def.function
(class name: (_) @name) @def.class
(module name: (_) @name) @def.module
(assignment left: (constant) @name) @def.constant
(call method: (identifier) @macro arguments: (_ (simple_symbol) @name @def.field) (#any-of? @macro "attr_reader" "attr_writer" "attr_accessor"))

; Form

[(program) (body_statement) (block_body) (then) (else) (do) (ensure)] @form.statements
(singleton_class body: (_) @form.group)
[(string) (subshell) (regex) (heredoc_body) (string_array) (symbol_array) (delimited_symbol) (character) (uninterpreted)] @form.verbatim
[(array) (hash)] @form.list
((comment) @form.directive (#match? @form.directive "^#(!|\\s*:no)|-\\*-|(?i:coding|frozen.string.literal|warn.indent|shareable.constant.value|rubocop)\\s*[:=]"))
; The grammar takes =begin and =end anywhere on a line, and a dot after a blank line. Ruby does not.
((comment) @form.directive @form.leading (#match? @form.directive "^=begin"))
[(call ["." "&."] @form.leading) (call (comment) @form.directive @form.leading)]

; Names

[(identifier) (constant) (instance_variable) (class_variable) (global_variable) (simple_symbol)] @use.word
[(call receiver: (_) @from method: (_) @use.member) (scope_resolution scope: (_) @from name: (_) @use.member)]
[(method) (singleton_method)] @use.scope
[(method_parameters (identifier) @use.assigned) (block_parameters (identifier) @use.assigned) (lambda_parameters (identifier) @use.assigned)
 (optional_parameter name: (_) @use.assigned) (keyword_parameter name: (_) @use.assigned) (splat_parameter name: (_) @use.assigned)
 (hash_splat_parameter name: (_) @use.assigned) (block_parameter name: (_) @use.assigned)
 (assignment left: (identifier) @use.assigned) (left_assignment_list (identifier) @use.assigned)]
(call method: (identifier) @require arguments: (_ (string) @import.module) (#any-of? @require "require" "require_relative"))

; Colours

(constant) @colour.type
[(string) (subshell) (regex) (heredoc_beginning) (heredoc_body) (string_array) (character)] @colour.string
(interpolation) @colour.plain
(interpolation ["#{" "}"] @colour.escape)
(escape_sequence) @colour.escape
[(integer) (float)] @colour.number
[(true) (false) (nil) (simple_symbol) (delimited_symbol) (hash_key_symbol) (symbol_array)] @colour.constant
[(self) (super)] @colour.builtin
[(instance_variable) (class_variable) (global_variable)] @colour.tag
[(method name: (_) @colour.function) (singleton_method name: (_) @colour.function) (call method: (identifier) @colour.function)]
