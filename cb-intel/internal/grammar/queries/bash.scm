; Definitions

(function_definition name: (_) @name) @def.function
(program [(variable_assignment name: (variable_name) @name) @def.field (declaration_command (variable_assignment name: (variable_name) @name) @def.field)])

; Form

[(program) (compound_statement) (do_group)] @form.statements
[(string) (raw_string) (ansi_c_string) (translated_string) (heredoc_redirect) (expansion) (concatenation) (regex)
 (arithmetic_expansion) (command_substitution) (subscript)] @form.verbatim
((comment) @form.directive (#match? @form.directive "^#(!|\\s*shellcheck |SBATCH|PBS|compdef|\\$ )"))
; The grammar may start a comment at a # that is in the middle of a word.
(command (comment) @form.directive)
((comment) @form.sticky (#contains? @form.sticky "BEGIN INIT INFO"))
; The grammar ends a here-document at a word with spaces after it, and finds a brace at the start of a word.
(heredoc_redirect) @form.trailing
((compound_statement) @form.verbatim (#match? @form.verbatim "^\\{\\S"))

; Names

[(word) (variable_name)] @use.word
(function_definition) @use.scope
(declaration_command "local" [(variable_name) @use.assigned (variable_assignment name: (_) @use.assigned)])
(command name: (_) @source . argument: (_) @import.module (#any-of? @source "source" "."))

; Colours

[(string) (raw_string) (ansi_c_string) (translated_string) (heredoc_start) (heredoc_body) (heredoc_end) (regex)] @colour.string
(command_substitution) @colour.plain
[(variable_name) (simple_expansion) (expansion)] @colour.tag
[(number) (file_descriptor)] @colour.number
(test_operator) @colour.operator
[(function_definition name: (_) @colour.function) (command_name (word) @colour.function)]
