definitions:
  function_declaration: &function {kind: function, type: ":user_type | :optional_type"}
  protocol_function_declaration: *function
  init_declaration: {kind: function, name: ":init"}
  class_declaration: &class {kind: class, bases: ":inheritance_specifier/0"}
  protocol_declaration: *class
  typealias_declaration: {kind: type, type: ":user_type"}
  enum_entry: {kind: constant}
  property_declaration: {kind: variable, type: ":type_annotation/0", value: value}
  protocol_property_declaration: {kind: variable, type: ":type_annotation/0"}
decorations: [property_declaration]
local_places: [lambda_literal, statements, for_statement]
bodies: [function_body, class_body, enum_class_body, computed_property]
constructors: [init]
strings: [raw_string_literal, multi_line_string_literal]
comments: [comment, multiline_comment]
blocks: [source_file, statements, class_body]

scopes: [function_declaration, protocol_function_declaration, init_declaration, class_body, lambda_literal,
         for_statement, if_statement, while_statement, switch_entry, catch_block, computed_property]
bindings:
  parameter: {name: name/=simple_identifier, type: ":user_type | :optional_type"}
  lambda_parameter: {name: name/=simple_identifier}
  property_declaration: {name: name/only | name, type: ":type_annotation/0", value: value}
  for_statement: {name: ":pattern"}
  switch_pattern: {name: ":pattern/:pattern"}
  if_statement: {name: bound_identifier}
  guard_statement: {name: bound_identifier}
  while_statement: {name: bound_identifier}
patterns: {pattern: "*"}
assignments: {assignment: target/0}

names: [simple_identifier, type_identifier, self_expression, super_expression]
own: [self, Self]
base: [super]
implicit_self: true
members:
  navigation_expression: {of: target, name: suffix/suffix}
calls: {call_expression: "0"}
labels: {value_argument: name, parameter: external_name, import_declaration: "*", prefix_expression: ":./../target"}
same_as: {try_expression: "-1", await_expression: "-1", postfix_expression: "0", optional_type: "0",
          user_type: ":type_identifier"}
modules: global
open_types: true
declared_by: "(class|struct|enum|protocol|actor|typealias|func|^(public )?(let|var)) +(NAMES)"
