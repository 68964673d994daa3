; What C and C++ share.

; Definitions

(function_definition declarator: (_) @name) @def.function
[(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))] @def.struct
(enum_specifier name: (_) @name body: (_)) @def.enum
(type_definition declarator: (_) @name) @def.type
[(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @def.macro
(translation_unit (declaration declarator: [(identifier) (init_declarator) (array_declarator) (pointer_declarator declarator: (identifier))] @name) @def.variable)
[(field_declaration declarator: (_) @name) (enumerator name: (_) @name)] @def.field
(declaration declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))] @name) @def.field

; Form

[(parenthesized_declarator) (attributed_declarator)] @form.shell
[(preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif) (preproc_elifdef)] @form.group
[(string_literal) (char_literal) (system_lib_string) (preproc_arg)] @form.verbatim
[(initializer_list) (enumerator_list)] @form.list
; A directive ends with its line, which the grammar does not always insist on.
["#if" "#ifdef" "#ifndef" "#elif" "#elifdef" "#elifndef" "#else" "#endif" "#define" "#include" (preproc_directive)] @form.line @form.tight
(preproc_params) @form.tight
[(preproc_ifdef name: (_) @form.tight) (preproc_elifdef name: (_) @form.tight) (preproc_def name: (_) @form.tight)]
; The grammar may take a comment for the end of a macro, or miss a backslash that carries one on to the next line.
[(preproc_def (comment) @form.directive) (preproc_function_def (comment) @form.directive) (preproc_call (comment) @form.directive)]
((comment) @form.directive (#contains? @form.directive "\\" "??/" "NOLINT" "IWYU" "clang-format" "cppcheck-" "LCOV_" "through" "THROUGH" "thru" "THRU"))

; Names

[(identifier) (field_identifier) (type_identifier)] @use.word
(field_expression argument: (_) @from field: (_) @use.member)
(field_designator (_) @use.member)
[(function_definition) (compound_statement) (for_statement) (declaration declarator: (function_declarator))] @use.scope
[(parameter_declaration type: (_) @type declarator: [(identifier) @use.binding (_ declarator: (identifier) @use.binding)
   (pointer_declarator declarator: (_ declarator: (identifier) @use.binding))])
 (declaration type: (_) @type declarator: [(identifier) @use.binding
   (pointer_declarator declarator: (identifier) @use.binding) (array_declarator declarator: (identifier) @use.binding)
   (init_declarator declarator: [(identifier) @use.binding (_ declarator: (identifier) @use.binding)])])]
(preproc_include path: (_) @import.module)

; Colours

[(type_identifier) (primitive_type) (sized_type_specifier)] @colour.type
[(string_literal) (char_literal) (system_lib_string)] @colour.string
(escape_sequence) @colour.escape
(number_literal) @colour.number
[(true) (false) (null)] @colour.constant
(preproc_directive) @colour.attribute
[(function_declarator declarator: [(identifier) (field_identifier)] @colour.function) (preproc_function_def name: (_) @colour.function)]
(preproc_def name: (_) @colour.constant)
(call_expression function: [(identifier) @colour.function (field_expression field: (_) @colour.function)])
