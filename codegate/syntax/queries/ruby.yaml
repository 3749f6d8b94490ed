definitions:
  method: {kind: function}
  singleton_method: {kind: function}
  class: {kind: class, bases: superclass/0}
  module: {kind: module}
  assignment: {kind: constant, only_if: left/=constant, value: right}
constructors: [initialize]
strings: [string, heredoc_body, regex]
blocks: [program, body_statement, block_body, then, else, do, begin, ensure]
# Calls in a class's body that declare something.
field_macros: [attr_reader, attr_writer, attr_accessor]
base_macros: [include, extend, prepend]

scopes: [method, singleton_method, class, module, block, do_block, lambda]
bindings:
  method_parameters: {name: "*"}
  block_parameters: {name: "*"}
  lambda_parameters: {name: "*"}
  assignment: {name: left/=identifier | left/=left_assignment_list, value: right}
  operator_assignment: {name: left/=identifier, value: right}
  for: {name: pattern}
  exception_variable: {name: "0"}
  in_clause: {name: pattern}
patterns: {optional_parameter: name, splat_parameter: name, keyword_parameter: name, hash_splat_parameter: name,
           block_parameter: name, destructured_parameter: "*", left_assignment_list: "*", rest_assignment: "0",
           array_pattern: "*"}
assignments: {assignment: left, operator_assignment: left}

names: [identifier, constant, self, super]
own: [self]
base: [super]
own_fields: [instance_variable, class_variable]
implicit_self: true
members:
  call: {of: receiver, name: method}
  scope_resolution: {of: scope, name: name}
calls: {call: .}
creating_method: new
indexes: {element_reference: object}
same_as: {parenthesized_statements: "-1"}
passes_on: [freeze, dup]
nothing: [nil]
modules: global
open_types: true
built_in: [attr_accessor, attr_reader, attr_writer, include, extend, private, raise, require, require_relative]
declared_by: "def (self\\.)?(NAMES)"
capitalised_declared_by: "(class|module) ([A-Za-z0-9:]*::)?(NAMES)|(NAMES) = [^ ]+"
