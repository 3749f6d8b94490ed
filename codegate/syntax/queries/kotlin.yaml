definitions:
  function_declaration: {kind: function, type: ":user_type | :nullable_type"}
  class_declaration: &class {kind: class, bases: ":delegation_specifier/0"}
  object_declaration: *class
  type_alias: {kind: type, type: ":user_type"}
  enum_entry: {kind: constant}
  property_declaration: {kind: variable, type: ":variable_declaration/1", value: ":call_expression"}
  class_parameter: {kind: variable, type: ":user_type | :nullable_type"}
decorations: [property_declaration]
local_places: [lambda_literal, statements, for_statement]
bodies: [function_body, class_body, enum_class_body]
strings: [string_literal]
comments: [line_comment, multiline_comment]
blocks: [source_file, statements, class_body]
imports: [import_header]
namespace: ":package_header/:identifier"

scopes: [function_declaration, secondary_constructor, anonymous_function, class_body, lambda_literal, for_statement,
         catch_block, control_structure_body]
bindings:
  parameter: {name: ":simple_identifier", type: ":user_type | :nullable_type"}
  variable_declaration: {name: "0", type: "1", value: "../=property_declaration/:call_expression"}
  catch_block: {name: ":simple_identifier", type: ":user_type"}
assignments: {assignment: "0"}

names: [simple_identifier, type_identifier, interpolated_identifier, this_expression, super_expression]
own: [this]
base: [super]
implicit_self: true
members:
  navigation_expression: {of: "0", name: "-1/0"}
  directly_assignable_expression: {of: ":navigation_suffix/../0", name: ":navigation_suffix/0 | only"}
calls: {call_expression: "0", constructor_invocation: "0"}
labels: {package_header: "*"}
same_as: {parenthesized_expression: "0", postfix_expression: "0", nullable_type: "0", user_type: ":type_identifier"}
modules: namespace
open_types: true
declared_by: "(class|interface|object|typealias|fun|^(const )?va[lr]) +(<[^(]*> )?([A-Za-z0-9_<>?]+\\.)?(NAMES)"
