definitions:
  method_declaration: {kind: function, type: type}
  constructor_declaration: {kind: function}
  class_declaration: &class
    kind: class
    bases: "superclass/0 + interfaces/0/* + :extends_interfaces/0/*"
  interface_declaration: *class
  enum_declaration: *class
  record_declaration: *class
  annotation_type_declaration: {kind: class}
  enum_constant: {kind: constant}
  variable_declarator: {kind: variable, type: ../type}
decorations: [field_declaration, constant_declaration]
local_places: [local_variable_declaration, for_statement, formal_parameters]
strings: [string_literal]
comments: [line_comment, block_comment]
blocks: [program, block, class_body, constructor_body, switch_block_statement_group]
imports: [import_declaration]
namespace: ":package_declaration/-1"

scopes: [method_declaration, constructor_declaration, class_declaration, interface_declaration, record_declaration,
         lambda_expression, block, for_statement, enhanced_for_statement, catch_clause, try_with_resources_statement]
bindings:
  formal_parameter: {name: name, type: type, field_if: ../../=record_declaration}
  catch_formal_parameter: {name: name, type: ":catch_type/only"}
  variable_declarator: {name: name, type: ../type, value: value}
  enhanced_for_statement: {name: name, type: type, each: value}
  resource: {name: name, type: type, value: value}
  lambda_expression: {name: parameters}
  instanceof_expression: {name: name, type: right}
  type_pattern: {name: "-1", type: "0"}
  type_parameter: {name: ":type_identifier", type: ":type_bound/0"}
patterns: {inferred_parameters: "*"}
assignments: {assignment_expression: left, update_expression: "0"}

names: [identifier, type_identifier, this, super]
own: [this]
base: [super]
implicit_self: true
calls_skip_variables: true
members:
  field_access: {of: object, name: field}
  method_invocation: {of: object, name: name}
  method_reference: {of: "0", name: "1"}
  scoped_type_identifier: {of: "0", name: "-1"}
calls: {method_invocation: ., method_reference: ., explicit_constructor_invocation: constructor}
creations: {object_creation_expression: type}
labels: {package_declaration: "*", element_value_pair: key}
indexes: {array_access: array}
casts: {cast_expression: type}
same_as: {parenthesized_expression: "0"}
arrays: {array_type: element}
generics:
  generic_type: {of: "0", name: ":type_arguments/0"}
collections: [List, ArrayList, Set, Collection, Iterable]
modules: namespace
