extends: c
definitions:
  class_specifier: {kind: class, only_if: body, bases: ":base_class_clause/*"}
  alias_declaration: {kind: type, type: type/type}
  namespace_definition: {kind: module}
decorations: [template_declaration]
strings: [raw_string_literal]
blocks: [declaration_list]
scopes: [lambda_expression, for_range_loop, catch_clause]
bindings:
  optional_parameter_declaration: {name: declarator, type: type}
  for_range_loop: {name: declarator, type: type, each: right}
declarators: {reference_declarator: "-1"}
patterns: {structured_binding_declarator: "*"}
names: [namespace_identifier, this]
own: [this]
implicit_self: true
members:
  qualified_identifier: {of: scope, name: name}
creations: {new_expression: type}
same_as: {template_function: name}
generics:
  template_type: {of: name, name: arguments/0/type}
wrappers: [unique_ptr, shared_ptr, optional]
