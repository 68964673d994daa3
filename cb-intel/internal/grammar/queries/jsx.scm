(jsx_element) @form.markup
[(jsx_text) (html_character_reference)] @form.prose
(jsx_attribute (string) @form.raw)
(parenthesized_expression [(jsx_element) (jsx_self_closing_element)]) @form.transparent
(jsx_expression (parenthesized_expression) @form.transparent)

[(jsx_opening_element name: (_) @colour.tag) (jsx_closing_element name: (_) @colour.tag) (jsx_self_closing_element name: (_) @colour.tag)]
(jsx_attribute . (_) @colour.attribute)
["</" "/>"] @colour.plain
(html_character_reference) @colour.escape
