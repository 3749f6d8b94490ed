definitions:
  function_definition: {kind: function, type: type}
  preproc_function_def: {kind: function}
  # `struct s x;` only uses the name.
  struct_specifier: {kind: class, only_if: body, bases: ":base_class_clause/*"}
  union_specifier: {kind: class, only_if: body}
  enum_specifier: {kind: class, only_if: body}
  type_definition: {kind: type, type: type}
  preproc_def: {kind: constant}
  enumerator: {kind: constant}
  declaration: {kind: variable, type: type}
  field_declaration: {kind: variable, type: type}
local_places: [for_statement]
strings: [string_literal]
blocks: [translation_unit, compound_statement, case_statement, field_declaration_list]
imports: [preproc_include]

scopes: [function_definition, compound_statement, for_statement]
# The parameters of a prototype are seen nowhere else.
prototypes: [declaration, field_declaration, type_definition]
bindings:
  parameter_declaration: {name: declarator, type: type}
  declaration: {name: declarator, type: type, value: declarator/value}
declarators: {init_declarator: declarator, pointer_declarator: declarator, array_declarator: declarator,
              function_declarator: declarator, parenthesized_declarator: "-1"}
assignments: {assignment_expression: left, update_expression: argument}

names: [identifier, type_identifier]
members:
  field_expression: {of: argument, name: field}
calls: {call_expression: function}
indexes: {subscript_expression: argument}
casts: {cast_expression: type/type}
same_as: {parenthesized_expression: "0", pointer_expression: argument, struct_specifier: name, union_specifier: name}
modules: c
